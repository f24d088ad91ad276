from termweave.jobs.running import running
from termweave.metrics.house_table import gather_house_scores

with running(snakemake):
    gather_house_scores(snakemake.input, snakemake.output[0])
