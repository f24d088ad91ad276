from termweave.config.networks import LecaSettings
from termweave.jobs.running import running
from termweave.stages.leca import train_leca

with running(snakemake, distributed=True):
    train_leca(
        snakemake.input.train,
        snakemake.input.dev,
        snakemake.input.subwords,
        LecaSettings(**snakemake.config.get("leca", {})),
        int(snakemake.wildcards.member),
        snakemake.output[0],
        snakemake.params.workdir,
        snakemake.input.get("aligned", ()),
    )
