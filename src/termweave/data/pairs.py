"""Sentence pairs, and the files in which the data rules hand them on."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from termweave.files import StrPath, atomic_text, read_lines, write_lines

# The full-width and no-break spaces are text, and stay.
_BREAKS_AND_SPACES = re.compile("[\x00-\x20\x85\u2028\u2029]+")


class Pair(NamedTuple):
    """The sides stand in the alphabetical order of their languages, whatever the direction."""

    first: str
    second: str
    score: float = 0.0

    @property
    def sides(self) -> tuple[str, str]:
        return self.first, self.second


def tidy(text: str) -> str:
    """One line in NFC, with single spaces."""
    if "  " in text or not text.isprintable():  # rare, and far quicker to tell than to replace
        text = _BREAKS_AND_SPACES.sub(" ", text)
    return unicodedata.normalize("NFC", text.strip())


def fingerprint(text: str) -> int:
    """Stands for a text in a set, so that millions fit in memory. The same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def write_pairs(path: StrPath, pairs: Iterable[Pair]) -> None:
    write_lines(path, (f"{pair.score}\t{pair.first}\t{pair.second}" for pair in pairs))


def read_pairs(path: StrPath) -> Iterator[Pair]:
    for line in read_lines(path):
        score, first, second = line.split("\t")
        yield Pair(first, second, float(score))


def write_sides(paths: Sequence[StrPath], pairs: Iterable[Pair]) -> None:
    """Write plain parallel text, a file for each language."""
    with atomic_text(paths[0]) as first, atomic_text(paths[1]) as second:
        for pair in pairs:
            first.write(f"{pair.first}\n")
            second.write(f"{pair.second}\n")
