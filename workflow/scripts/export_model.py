from termweave.jobs.models import best_repair, leca_of
from termweave.jobs.running import running

with running(snakemake):
    model, dev = leca_of(snakemake), snakemake.input
    trials = dict(zip(snakemake.params.repairs, dev.trials, strict=True))
    repair = best_repair(trials, dev.reference, dev.terms, model.manifest.target_lang)
    model.export(snakemake.output[0], repair=repair)
