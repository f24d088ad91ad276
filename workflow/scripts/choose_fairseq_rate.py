from termweave.baselines.decoding import FairseqDecoder
from termweave.baselines.fairseq import Fairseq
from termweave.baselines.rates import choose_rate
from termweave.baselines.translating import Baseline, load_codec
from termweave.config.networks import DecodingSettings
from termweave.config.text import TextSettings
from termweave.jobs.running import running

with running(snakemake):
    given, made, params = snakemake.input, snakemake.output, snakemake.params
    fairseq = Fairseq.located_by(given.fairseq, snakemake.threads)
    codec = load_codec(given.subwords, snakemake.wildcards.direction, TextSettings(**params.text))
    # The default beam, so that a new one in the config never retrains the terms model.
    trials = {
        rate: Baseline(
            "fairseq", FairseqDecoder(fairseq, given.data, model, DecodingSettings()), codec
        )
        for rate, model in zip(params.rates, given.trials, strict=True)
    }
    choose_rate(trials, given.source, given.reference, made.ranking, made.checkpoint)
