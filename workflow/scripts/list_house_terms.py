from termweave.data.house_wordings import write_house_set
from termweave.jobs.running import running

with running(snakemake):
    files, languages = snakemake.input, tuple(snakemake.wildcards.direction.split("-"))
    write_house_set((files.source, files.target), files.aligned, languages, snakemake.output[0])
