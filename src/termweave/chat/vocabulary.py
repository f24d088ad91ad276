"""A chat model's vocabulary, whose pieces are bytes and may hold half a character."""

import json
import re
from functools import lru_cache
from typing import Any

import numpy as np

from termweave.pretrained.pieces import Pieces
from termweave.pretrained.vocabulary import PretrainedVocabulary
from termweave.text.subwords import SPACE_MARK
from termweave.text.tokens import EOS, FIRST_BYTE, FIRST_PIECE, FIXED_SPELLINGS

_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
# Byte-level BPE shows a printable Latin-1 byte as itself, and the others as letters from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + n): b for n, b in enumerate(_OTHERS)
}


class ChatVocabulary(PretrainedVocabulary):
    has_bytes = True

    def __init__(self, tokenizer: Any, size: int, end: int) -> None:
        self.tokenizer, self.size = tokenizer, size
        spelt = _spellings(tokenizer, size)
        shape = 1, len(spelt)
        self.pieces = Pieces([], list(spelt), np.ones(shape, bool), np.zeros(shape, int))
        self.spellings = [*FIXED_SPELLINGS, *spelt.values()]
        self._ours = {number: token for token, number in enumerate(spelt, FIRST_PIECE)}
        self._by_spelling = {own: token for token, own in enumerate(self.spellings) if own}
        self.token_of = {own.decode(errors="replace"): n for own, n in self._by_spelling.items()}
        numbers = {own: number for number, own in spelt.items()}
        unknown = numbers.get(b"?", end)
        bytes_ = (numbers.get(bytes([byte]), unknown) for byte in range(256))
        self.model_ids = np.array([*[unknown] * FIRST_BYTE, *bytes_, *spelt])
        self.model_ids[EOS] = end
        self.line_breaks = [number for number, own in spelt.items() if own.startswith(b"\n")]
        self.encode_word = lru_cache(200_000)(self._encode_word)

    def can_spell(self, character: str) -> bool:
        return True

    def _encode_word(self, word: str) -> tuple[int, ...]:
        """Take the tokenizer's own pieces, unless it rewrites the word, as NFC or a prefix does."""
        numbers = self.tokenizer.encode(word, add_special_tokens=False, split_special_tokens=True)
        tokens = tuple(self._ours.get(number, EOS) for number in numbers)
        if (
            b"".join(self.spellings[token] for token in tokens) == word.encode()
            and EOS not in tokens
        ):
            return tokens
        return tuple(self._by_spelling[bytes([byte])] for byte in word.encode())


def _spellings(tokenizer: Any, size: int) -> dict[int, bytes]:
    """Map the id of each piece that is text to its bytes."""
    decoder = json.loads(tokenizer.backend_tokenizer.to_str())["decoder"]
    spell = _byte_level if "ByteLevel" in json.dumps(decoder) else _sentencepiece
    special = set(tokenizer.get_added_vocab().values())
    pieces = sorted((number, name) for name, number in tokenizer.get_vocab().items())
    return {
        number: spell(name) for number, name in pieces if number < size and number not in special
    }


def _byte_level(name: str) -> bytes:
    return bytes(_BYTE_OF[character] for character in name)


def _sentencepiece(name: str) -> bytes:
    byte = _BYTE.fullmatch(name)
    return bytes.fromhex(byte[1]) if byte else name.replace(SPACE_MARK, " ").encode()
