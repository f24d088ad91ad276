"""One direction of a corpus as tokens, made once and mapped into memory by every job."""

import json
from collections.abc import Sequence, Sized
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from termweave.data.columns import Column, Packed, write_blocks
from termweave.data.segment import parse_words, word_lines
from termweave.files import StrPath, atomic_path
from termweave.text.placeholders import find_placeholders
from termweave.text.slots import Slot, plan_slots
from termweave.text.subwords import Vocabulary
from termweave.text.words import CONTENT, PLACEHOLDER, Words
from termweave.workers import map_chunks

# `words` has the tokens in each target word: positive for a content word, negative for others.
COLUMNS = ("source", "target", "words")


class EncodedCorpus:
    def __init__(self, folder: StrPath) -> None:
        self.source, self.target, self.words = (Column(folder, name) for name in COLUMNS)
        languages = json.loads(Path(folder, "languages.json").read_text())
        self.source_lang: str = languages["source"]
        self.target_lang: str = languages["target"]

    def __len__(self) -> int:
        return len(self.source)


def encode_corpus(
    source_words: StrPath,
    target_words: StrPath,
    subwords: StrPath,
    output_dir: StrPath,
    source_lang: str,
    target_lang: str,
) -> None:
    pairs = zip(word_lines(source_words), word_lines(target_words), strict=True)
    blocks = map_chunks(partial(_encode_pairs, Vocabulary.load(subwords)), pairs)
    with atomic_path(output_dir) as folder:
        write_blocks(folder, COLUMNS, blocks)
        languages = {"source": source_lang, "target": target_lang}
        (folder / "languages.json").write_text(json.dumps(languages))


def _encode_pairs(vocabulary: Vocabulary, lines: list[tuple[bytes, bytes]]) -> list[Packed]:
    sources, targets = map(parse_words, zip(*lines, strict=True))
    slots = [
        plan_slots(find_placeholders("".join(words))) if PLACEHOLDER in kinds else []
        for words, kinds in sources
    ]
    source, _ = _encode_side(vocabulary, sources, slots)
    target, lengths = _encode_side(vocabulary, targets, slots)
    kinds = [row.kinds for row in targets]
    is_content = np.frombuffer("".join(kinds).encode(), np.uint8) == ord(CONTENT)
    return [source, target, (np.where(is_content, lengths, -lengths), _lengths(kinds))]


def _encode_side(
    vocabulary: Vocabulary, rows: list[Words], slots: list[list[Slot]]
) -> tuple[Packed, np.ndarray]:
    """Return the tokens of each row, and the number of tokens in each word."""
    words = list(chain.from_iterable(map(vocabulary.encode_words, rows, slots)))
    lengths = _lengths(words)
    tokens = np.fromiter(chain.from_iterable(words), np.int32, lengths.sum())
    ends = np.concatenate([[0], lengths.cumsum()])[_lengths([row.kinds for row in rows]).cumsum()]
    return (tokens, np.diff(ends, prepend=0).astype(np.int32)), lengths


def _lengths(items: Sequence[Sized]) -> np.ndarray:
    return np.fromiter(map(len, items), np.int32, len(items))
