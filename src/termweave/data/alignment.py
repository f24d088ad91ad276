"""Word alignment: IBM model 1 in both directions, trained to agree (Liang et al. 2006)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termweave.data.columns import Column, write_columns
from termweave.data.segment import read_words
from termweave.files import StrPath, atomic_path
from termweave.text.words import PLACEHOLDER, Words

# `links` has two numbers for each target word: the first source word that it translates, and the
# one after the last. They are equal where it has none. `source_bytes` has each source word's size.
COLUMNS = ("links", "source_bytes")
MOST_CELLS = 25_000_000  # pairs of words that the model is fitted on; this bounds its memory
CHUNK_SENTENCES = 2000
ITERATIONS, INDEPENDENT_ITERATIONS = 8, 3
STEM_LETTERS = 6  # so that the forms of a word mostly share their counts
UNALIGNED, SMOOTHING = 0.01, 0.1
LEAST_AGREEMENT, LEAST_PART = 0.3, 0.5

Pair = tuple[Words, Words]


class Cells(NamedTuple):
    """Every pair of a source word and a target word within some sentences."""

    source: np.ndarray  # for each cell, the place of its source word among all source words
    target: np.ndarray
    keys: np.ndarray  # for each cell, the two words' ids as one number


class Aligner:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        """Fit the translation probabilities of both directions to the pairs."""
        self._ids: dict[str, int] = {}
        chunks = [self._cells(chunk, learns=True) for chunk in _chunks(pairs)]
        self._keys = np.unique(np.concatenate([np.unique(cells.keys) for cells in chunks]))
        chunks = [cells._replace(keys=self._rows(cells.keys)) for cells in chunks]
        # Each has a last row, of zero, for a pair that was never seen.
        self._tables = np.ones((2, len(self._keys) + 1), dtype=np.float32)
        for iteration in range(ITERATIONS):
            self._tables = self._reestimated(chunks, agree=iteration >= INDEPENDENT_ITERATIONS)

    def links(self, pairs: Sequence[Pair]) -> Iterator[list[int]]:
        """Yield each pair's row of the column `links`."""
        cells = self._cells(pairs, learns=False)
        forward, backward = self._posteriors(cells._replace(keys=self._rows(cells.keys)))
        start = 0
        for source, target in pairs:
            shape = len(target.words), len(source.words)
            part = slice(start, start := start + shape[0] * shape[1])
            yield _spans(
                forward[part].reshape(shape), backward[part].reshape(shape), source, target
            )

    def _cells(self, pairs: Sequence[Pair], learns: bool) -> Cells:
        sizes, ids = [], []
        for side in zip(*pairs, strict=True):
            stems = (word.strip().lower()[:STEM_LETTERS] for own in side for word in own.words)
            if learns:
                ids.append([self._ids.setdefault(stem, len(self._ids) + 1) for stem in stems])
            else:
                ids.append([self._ids.get(stem, 0) for stem in stems])
            sizes.append(np.array([len(own.words) for own in side]))
        widths = sizes[0].repeat(sizes[1])  # for each target word, the length of its source
        target = np.arange(len(widths), dtype=np.int32).repeat(widths)
        offsets = (np.cumsum(sizes[0]) - sizes[0]).repeat(sizes[1]) - (np.cumsum(widths) - widths)
        source = (np.arange(len(target)) + offsets[target]).astype(np.int32)
        source_ids, target_ids = (np.array(own, dtype=np.int64) for own in ids)
        return Cells(source, target, source_ids[source] << 32 | target_ids[target])

    def _rows(self, keys: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(keys, return_inverse=True)
        rows = np.searchsorted(self._keys, distinct)
        is_known = np.append(self._keys, -1)[rows] == distinct
        return np.where(is_known, rows, len(self._keys)).astype(np.int32)[inverse]

    def _posteriors(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Share each target word among the source words, and the other way round."""
        forward, backward = self._tables[0][cells.keys], self._tables[1][cells.keys]
        forward /= (np.bincount(cells.target, forward) + UNALIGNED)[cells.target]
        backward /= (np.bincount(cells.source, backward) + UNALIGNED)[cells.source]
        return forward, backward

    def _reestimated(self, chunks: list[Cells], agree: bool) -> np.ndarray:
        counts = np.zeros_like(self._tables)
        for cells in chunks:
            forward, backward = self._posteriors(cells)
            if agree:
                forward = backward = np.sqrt(forward * backward)
            np.add.at(counts[0], cells.keys, forward)
            np.add.at(counts[1], cells.keys, backward)
        for table, words in zip(counts, np.divmod(self._keys, 1 << 32), strict=True):
            table[:-1] /= (np.bincount(words, table[:-1]) + SMOOTHING)[words]
        return counts


def _spans(forward: np.ndarray, backward: np.ndarray, source: Words, target: Words) -> list[int]:
    """Link each target word to its best source word, and to neighbours that mean it too."""
    links = [0, 0] * len(forward)
    if not forward.size:
        return links
    agreement = np.sqrt(forward * backward)
    # A word that recurs shares its probability among its copies.
    copies = [_copies(side.words) for side in (target, source)]
    agreement *= np.sqrt(np.outer(copies[0][0], copies[1][0]))
    for row in np.flatnonzero(agreement.max(axis=1) > LEAST_AGREEMENT).tolist():
        best = np.flatnonzero(agreement[row] == agreement[row].max()).tolist()
        if len(best) != copies[0][0][row]:
            continue
        start = best[copies[0][1][row]]  # the nth copy goes with the nth
        end, part = start + 1, backward[row] > LEAST_PART
        start -= bool(start and part[start - 1])
        end += bool(end < len(part) and part[end])
        links[2 * row : 2 * row + 2] = start, end
    return links


def _copies(words: list[str]) -> tuple[list[int], list[int]]:
    """For each word, count the words with its stem, and those before it."""
    stems = [word.strip().lower()[:STEM_LETTERS] for word in words]
    return list(map(stems.count, stems)), [stems[:i].count(stem) for i, stem in enumerate(stems)]


def _chunks(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    rest = iter(pairs)
    return iter(lambda: list(islice(rest, CHUNK_SENTENCES)), [])


def align_corpus(splits: Sequence[Sequence[StrPath]], outputs: Sequence[StrPath]) -> None:
    """Align each split, given as its two words files, with a model fitted on the first."""

    def pairs(split: Sequence[StrPath]) -> Iterator[Pair]:
        return zip(read_words(split[0]), read_words(split[1]), strict=True)

    cells = sum(len(source.words) * len(target.words) for source, target in pairs(splits[0]))
    share = MOST_CELLS / max(cells, 1)
    aligner = Aligner(p for n, p in enumerate(pairs(splits[0])) if n * share % 1 < share)
    for split, output in zip(splits, outputs, strict=True):
        rows = (
            zip(aligner.links(c), (_sizes(s) for s, _ in c), strict=True)
            for c in _chunks(pairs(split))
        )
        with atomic_path(output) as partial:
            write_columns(partial, COLUMNS, chain.from_iterable(rows))


def _sizes(words: Words) -> list[int]:
    """A placeholder counts as one byte, since it is one token."""
    return [
        1 if kind == PLACEHOLDER else len(word.encode()) for word, kind in zip(*words, strict=True)
    ]


class Alignment:
    def __init__(self, folder: StrPath) -> None:
        self.links, self.source_bytes = (Column(Path(folder), name) for name in COLUMNS)
