from termweave.config.systems import System
from termweave.jobs.models import seq2seq_of
from termweave.jobs.running import drafts_folder, running
from termweave.stages.translate import translate_split

with running(snakemake):
    translate_split(
        seq2seq_of(snakemake),
        System.parse(snakemake.wildcards.system).base,
        snakemake.input.source,
        snakemake.input.terms,
        *snakemake.output,
        drafts_folder(snakemake.config["name"]),
    )
