from termweave.baselines.decoding import FairseqDecoder
from termweave.baselines.fairseq import Fairseq
from termweave.baselines.translating import Baseline, load_codec, translate_split
from termweave.config.networks import DecodingSettings
from termweave.config.text import TextSettings
from termweave.jobs.running import running

with running(snakemake):
    given, made, params = snakemake.input, snakemake.output, snakemake.params
    fairseq = Fairseq.located_by(given.fairseq, snakemake.threads)
    decoder = FairseqDecoder(
        fairseq, given.data, given.checkpoint, DecodingSettings(**params.decoding)
    )
    codec = load_codec(given.subwords, snakemake.wildcards.direction, TextSettings(**params.text))
    baseline = Baseline(snakemake.wildcards.system, decoder, codec)
    translate_split(baseline, given.source, given.terms, made.translation, made.details, made.meta)
