from termweave.jobs.models import seq2seq_of
from termweave.jobs.running import running

with running(snakemake):
    seq2seq_of(snakemake).export(snakemake.output[0])
