"""One direction of a corpus as tokens, made once and mapped into memory by every job."""

import json
from array import array
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from termweave.data.columns import Column, Packed, packed, write_blocks
from termweave.data.segment import parse_words, word_lines
from termweave.files import StrPath, atomic_path
from termweave.text.placeholders import find_placeholders
from termweave.text.slots import plan_slots
from termweave.text.subwords import Vocabulary
from termweave.text.words import CONTENT, PLACEHOLDER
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


def _encode_pairs(vocabulary: Vocabulary, lines: list[tuple[str, str]]) -> list[Packed]:
    sources, targets, kinds = [], [], []
    for source, target in (map(parse_words, pair) for pair in lines):
        slots = []
        if PLACEHOLDER in source.kinds:
            slots = plan_slots(find_placeholders("".join(source.words)))
        sources.append(vocabulary.encode(source, slots))
        targets.append(vocabulary.encode_words(target, slots))
        kinds.append(target.kinds)
    is_content = np.frombuffer("".join(kinds).encode(), np.uint8) == ord(CONTENT)
    lengths = np.fromiter(map(len, chain.from_iterable(targets)), np.int32)
    words = np.where(is_content, lengths, -lengths), array("i", map(len, kinds))
    return [packed(sources), packed([[*chain.from_iterable(own)] for own in targets]), words]
