"""Which files a corpus consists of, and reading them whatever their format."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from termweave.config.corpus import CorpusSettings, Source
from termweave.data.pairs import Pair, tidy, write_pairs
from termweave.data.scripts import PAIRS_FOR_SCRIPTS, refuse_swapped
from termweave.errors import InputError
from termweave.files import StrPath, suffix_of
from termweave.formats.corpora import Row, read_aspec, read_parallel, read_table
from termweave.formats.corpora_wheels import read_wheel
from termweave.formats.memories import MEMORY_SUFFIXES, read_memory

WHEEL = "resources/wheels/{package}-{version}.whl"
ASPEC_FILES = {
    "train": ("train/train-1.txt", "train/train-2.txt", "train/train-3.txt"),
    "dev": ("dev/dev.txt",),
    "test": ("test/test.txt",),
}
GZIP_RATIO = 3
# The catalogues of one language are a small part of a wheel, which may not be here yet.
WHEEL_MEGABYTES = 0.5


def corpus_sources(corpus: CorpusSettings, split: str) -> list[Source]:
    """What `split` is read from. None at all means that it is held out of `train`."""
    if corpus.aspec:
        return [_plain_or_gzipped(Path(corpus.aspec, name)) for name in ASPEC_FILES[split]]
    return [*getattr(corpus, split), *(wheel_paths(corpus) if split == "train" else ())]


def wheel_paths(corpus: CorpusSettings) -> list[str]:
    pins = (requirement.split("==") for requirement in corpus.wheels)
    return [WHEEL.format(package=package, version=version) for package, version in pins]


def source_files(sources: Iterable[Source]) -> list[str]:
    return [
        path
        for source in sources
        for path in (source.values() if isinstance(source, dict) else [source])
    ]


def text_megabytes(sources: Iterable[Source]) -> float:
    """Estimate how much text the files hold."""
    return sum(map(_text_megabytes, source_files(sources)))


def read_sources(
    sources: Iterable[Source],
    languages: Sequence[str],
    split: str,
    aspec: bool,
    needs_scores: bool = False,
) -> Iterator[Pair]:
    """With `needs_scores`, a table's `score` that is no number is an error."""
    for source in sources:
        rows = _rows(source, languages, split, aspec, needs_scores)
        pairs = (Pair(tidy(first), tidy(second), score) for first, second, score in rows)
        opening, path = list(islice(pairs, PAIRS_FOR_SCRIPTS)), source_files([source])[0]
        if not opening:
            raise InputError("holds no sentence pair", path)
        refuse_swapped([pair.sides for pair in opening], languages, path)
        yield from chain(opening, pairs)


def read_corpus(
    sources: Iterable[Source], languages: Sequence[str], split: str, aspec: bool, output: StrPath
) -> None:
    write_pairs(output, read_sources(sources, languages, split, aspec))


def _rows(
    source: Source, languages: Sequence[str], split: str, aspec: bool, needs_scores: bool
) -> Iterator[Row]:
    first, second = languages
    if isinstance(source, dict):
        return read_parallel(source[first], source[second])
    if aspec:
        return read_aspec(source, scored=split == "train")
    suffix = suffix_of(source)
    if suffix == ".whl" and first == "en":
        return ((english, other, 0.0) for english, other in read_wheel(source, second))
    if suffix == ".whl":
        return ((other, english, 0.0) for english, other in read_wheel(source, first))
    if suffix in MEMORY_SUFFIXES:
        return ((one, other, 0.0) for one, other in read_memory(source, first, second))
    return read_table(source, languages, needs_scores)


def _plain_or_gzipped(path: Path) -> str:
    return f"{path}.gz" if not path.exists() and Path(f"{path}.gz").exists() else str(path)


def _text_megabytes(path: str) -> float:
    if path.lower().endswith(".whl"):
        return WHEEL_MEGABYTES
    size = Path(path).stat().st_size if Path(path).exists() else 0
    return size / 1e6 * (GZIP_RATIO if path.lower().endswith(".gz") else 1)
