from termweave.data.alignment import align_corpus
from termweave.jobs.running import running

with running(snakemake):
    splits = zip(snakemake.input.source, snakemake.input.target, strict=True)
    align_corpus(list(splits), snakemake.output)
