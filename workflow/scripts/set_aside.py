import logging

from termweave.config.corpus import FilterSettings, HoldOut
from termweave.data.holdout import fitted, hold_out
from termweave.data.pairs import read_pairs, write_sides
from termweave.jobs.running import running

with running(snakemake):
    corpus, split, params = snakemake.input[0], snakemake.wildcards.split, snakemake.params
    if params.settings is None:
        pairs = read_pairs(corpus)
    else:
        size = HoldOut(**params.settings["hold_out"])
        limits = FilterSettings(**params.settings["filter"])
        size = fitted(corpus, params.languages, size, limits)
        pairs = hold_out(corpus, split, params.languages, size, limits)
        logging.getLogger("termweave").info(f"{split} is held out with {size}")
    write_sides(snakemake.output, pairs)
