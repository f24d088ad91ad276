"""The size of a training corpus, before any job has read it."""

from itertools import islice
from pathlib import Path

from termweave.config.base import Section
from termweave.config.experiment import Experiment
from termweave.data.sources import corpus_sources, read_sources, text_megabytes, wheel_paths

PAIRS_READ = 500_000  # the size of a longer corpus is told from its files
PAIRS_FOR_CHARACTERS = 100_000
BYTES_PER_TOKEN = 5.3  # of both sides, to one padded token of a batch
# A wheel that is not downloaded yet counts as an average one of the demo's.
WHEEL_PAIRS, WHEEL_BYTES = 3_000, 300_000


class CorpusSize(Section):
    pairs: int
    tokens: int  # in the batches of one epoch
    characters: int  # distinct ones


def measure_corpus(experiment: Experiment) -> CorpusSize:
    corpus = experiment.corpus
    absent = [path for path in wheel_paths(corpus) if not Path(path).exists()]
    sources = [source for source in corpus_sources(corpus, "train") if source not in absent]
    read = read_sources(sources, experiment.languages, "train", bool(corpus.aspec))
    pairs, size, characters = 0, 0, set[str]()
    for pairs, pair in enumerate(islice(read, PAIRS_READ), 1):
        text = pair.first + pair.second
        size += len(text.encode())
        characters.update(text if pairs <= PAIRS_FOR_CHARACTERS else ())
    growth = max(1, 1e6 * text_megabytes(sources) / size) if pairs == PAIRS_READ else 1
    total = pairs * growth + WHEEL_PAIRS * len(absent)
    kept = min(total, experiment.filter.best or total)
    tokens = (size * growth + WHEEL_BYTES * len(absent)) / BYTES_PER_TOKEN * kept / total
    return CorpusSize(pairs=round(kept), tokens=round(tokens) + 1, characters=len(characters))
