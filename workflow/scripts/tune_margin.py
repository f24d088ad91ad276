from termweave.jobs.running import running
from termweave.jobs.triplets import checker_of, scorers_of
from termweave.stages.margin import tune_margin

with running(snakemake):
    tune_margin(
        snakemake.input.proposals,
        snakemake.input.reference,
        checker_of(snakemake),
        scorers_of(snakemake)[1],
        snakemake.output[0],
    )
