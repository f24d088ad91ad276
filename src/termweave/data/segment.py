"""Words files: a JSON list a line, with the kinds of the words and then the words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from pydantic_core import from_json, to_json

from termweave.config.text import FastTextSettings, SubwordSettings, TextSettings
from termweave.files import StrPath, atomic_path, read_lines
from termweave.terms.vectors import WordVectors, fit_fasttext
from termweave.text.subwords import Vocabulary
from termweave.text.words import PLACEHOLDER, Words, WordSplitter
from termweave.workers import map_chunks


def segment_file(text: StrPath, output: StrPath, language: str, settings: TextSettings) -> None:
    splitter = WordSplitter(language, settings)

    def segment(lines: list[str]) -> bytes:
        tagged = (splitter.tag_sentence(splitter.normalise(line)) for line in lines)
        return b"".join([to_json([kinds, *words]) + b"\n" for words, kinds in tagged])

    with atomic_path(output) as partial, partial.open("wb") as stream:
        stream.writelines(map_chunks(segment, read_lines(text)))


def read_words(path: StrPath) -> Iterator[Words]:
    return (parse_words([line])[0] for line in word_lines(path))


def word_lines(path: StrPath) -> Iterator[bytes]:
    with Path(path).open("rb") as lines:
        yield from lines


def parse_words(lines: Iterable[bytes]) -> list[Words]:
    return [Words(row[1:], row[0]) for row in from_json(b"[%b]" % b",".join(lines))]


def train_subwords(
    words_files: Iterable[StrPath], output: StrPath, settings: SubwordSettings, threads: int = 1
) -> None:
    counts: Counter[str] = Counter()
    for own in map_chunks(_count_words, chain.from_iterable(map(word_lines, words_files))):
        counts.update(own)
    with atomic_path(output) as partial:
        partial.write_bytes(Vocabulary.train(counts, settings, threads).model)


def _count_words(lines: list[bytes]) -> Counter[str]:
    return Counter(chain.from_iterable(map(_prose, parse_words(lines))))


def _prose(row: Words) -> list[str]:
    if PLACEHOLDER not in row.kinds:
        return row.words
    return [word for word, kind in zip(*row, strict=True) if kind != PLACEHOLDER]


def train_vectors(
    words_file: StrPath, output: StrPath, settings: FastTextSettings, threads: int = 1
) -> None:
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    sentences = (row.words for row in read_words(words_file))
    WordVectors.from_fasttext(fit_fasttext(sentences, settings, threads, Path(output))).save(output)
