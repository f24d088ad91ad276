from termweave.data.triplets import read_columns
from termweave.jobs.running import running
from termweave.metrics.details import write_edited

with running(snakemake):
    texts, drafts = read_columns([snakemake.input.text, snakemake.input.draft])
    write_edited(texts, drafts, None, snakemake.output)
