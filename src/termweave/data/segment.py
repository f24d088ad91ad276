"""Words files: a JSON list a line, with the kinds of the words and then the words."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from termweave.config.text import FastTextSettings, SubwordSettings, TextSettings
from termweave.files import StrPath, atomic_path, read_lines, write_lines
from termweave.terms.vectors import WordVectors, fit_fasttext
from termweave.text.subwords import Vocabulary
from termweave.text.words import PLACEHOLDER, Words, WordSplitter
from termweave.workers import map_chunks


def segment_file(text: StrPath, output: StrPath, language: str, settings: TextSettings) -> None:
    splitter = WordSplitter(language, settings)
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

    def segment(lines: list[str]) -> str:
        tagged = (splitter.tag_sentence(splitter.normalise(line)) for line in lines)
        return "\n".join([encode([kinds, *words]) for words, kinds in tagged])

    write_lines(output, map_chunks(segment, read_lines(text)))


def read_words(path: StrPath) -> Iterator[Words]:
    return map(parse_words, word_lines(path))


def word_lines(path: StrPath) -> Iterator[str]:
    with Path(path).open(encoding="utf-8", newline="\n") as lines:
        yield from lines


def parse_words(line: str) -> Words:
    row = json.loads(line)
    return Words(row[1:], row[0])


def train_subwords(
    words_files: Iterable[StrPath], output: StrPath, settings: SubwordSettings, threads: int = 1
) -> None:
    counts: Counter[str] = Counter()
    for own in map_chunks(_count_words, chain.from_iterable(map(word_lines, words_files))):
        counts.update(own)
    with atomic_path(output) as partial:
        partial.write_bytes(Vocabulary.train(counts, settings, threads).model)


def _count_words(lines: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for words, kinds in map(parse_words, lines):
        if PLACEHOLDER in kinds:
            words = [w for w, kind in zip(words, kinds, strict=True) if kind != PLACEHOLDER]
        counts.update(words)
    return counts


def train_vectors(
    words_file: StrPath, output: StrPath, settings: FastTextSettings, threads: int = 1
) -> None:
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    sentences = (row.words for row in read_words(words_file))
    WordVectors.from_fasttext(fit_fasttext(sentences, settings, threads, Path(output))).save(output)
