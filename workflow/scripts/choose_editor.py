from termweave.jobs.running import running
from termweave.jobs.triplets import copy_best, scorers_of

with running(snakemake):
    files = snakemake.input
    trials = dict(zip(files.folders, files.translations, strict=True))
    copy_best(trials, files.reference, scorers_of(snakemake)[1], snakemake.output[0])
