"""One direction of a corpus as tokens, made once and mapped into memory by every job."""

import json
from collections.abc import Iterator
from itertools import chain
from operator import mul
from pathlib import Path

from termweave.data.columns import Column, write_columns
from termweave.data.segment import read_words
from termweave.files import StrPath, atomic_path
from termweave.text.placeholders import find_placeholders
from termweave.text.slots import plan_slots
from termweave.text.subwords import Vocabulary
from termweave.text.words import CONTENT, OTHER, PLACEHOLDER, Words

# `words` has the tokens in each target word: positive for a content word, negative for others.
COLUMNS = ("source", "target", "words")
_SIGNS = {CONTENT: 1, PLACEHOLDER: -1, OTHER: -1}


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
    pairs = zip(read_words(source_words), read_words(target_words), strict=True)
    with atomic_path(output_dir) as partial:
        write_columns(partial, COLUMNS, _encode_pairs(pairs, Vocabulary.load(subwords)))
        languages = {"source": source_lang, "target": target_lang}
        (partial / "languages.json").write_text(json.dumps(languages))


def _encode_pairs(
    pairs: Iterator[tuple[Words, Words]], vocabulary: Vocabulary
) -> Iterator[list[list[int]]]:
    for source, target in pairs:
        slots = []
        if PLACEHOLDER in source.kinds:
            slots = plan_slots(find_placeholders("".join(source.words)))
        words = vocabulary.encode_words(target, slots)
        signed_lengths = map(mul, map(len, words), map(_SIGNS.__getitem__, target.kinds))
        yield [vocabulary.encode(source, slots), [*chain(*words)], [*signed_lengths]]
