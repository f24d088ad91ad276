from termweave.config.systems import System
from termweave.jobs.models import model_of
from termweave.jobs.running import running
from termweave.stages.translate import translate_split

with running(snakemake):
    translate_split(
        model_of(snakemake),
        System.parse(snakemake.wildcards.system).base,
        snakemake.input.source,
        snakemake.input.terms,
        *snakemake.output,
    )
