from termweave.config.pretrained import AdapterTuning, FineTuning
from termweave.jobs.models import seq2seq_of
from termweave.jobs.running import running
from termweave.stages.fine_tune import fine_tune

with running(snakemake, distributed=True):
    kind = AdapterTuning if "bottleneck" in snakemake.params.training else FineTuning
    fine_tune(
        seq2seq_of(snakemake).manifest,
        snakemake.input.train,
        snakemake.input.dev,
        kind(**snakemake.params.training),
        int(snakemake.wildcards.get("member", 0)),
        snakemake.output[0],
        snakemake.params.workdir,
        next(iter(snakemake.input.get("aligned", ())), None),
    )
