from termweave.config.networks import TermSampling
from termweave.config.text import TextSettings
from termweave.jobs.running import running
from termweave.stages.distil import distil

with running(snakemake):
    distil(
        snakemake.input.corpus,
        snakemake.input.leca,
        snakemake.input.subwords,
        snakemake.input.vectors,
        TermSampling(**snakemake.params.settings["terms"]),
        snakemake.params.settings["beam"],
        int(snakemake.wildcards.shard),
        int(snakemake.wildcards.shards),
        snakemake.output[0],
        snakemake.params.settings["sentences"],
        TextSettings(**snakemake.config.get("text", {})),
    )
