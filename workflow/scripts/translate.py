from termweave.config.systems import System
from termweave.jobs.models import leca_of
from termweave.jobs.running import drafts_folder, running
from termweave.stages.translate import translate_split

with running(snakemake):
    translate_split(
        leca_of(snakemake),
        System.parse(snakemake.wildcards.system).base,
        snakemake.input.source,
        snakemake.input.terms,
        snakemake.output.translation,
        snakemake.output.details,
        snakemake.output.meta,
        drafts_folder(snakemake.config["name"]),
    )
