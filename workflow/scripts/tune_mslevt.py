from termweave.jobs.models import leca_of
from termweave.jobs.running import drafts_folder, running
from termweave.stages.translate import tune_mslevt

with running(snakemake):
    dev = snakemake.input
    tune_mslevt(
        leca_of(snakemake),
        dev.source,
        dev.reference,
        dev.terms,
        snakemake.output[0],
        drafts_folder(snakemake.config["name"]),
    )
