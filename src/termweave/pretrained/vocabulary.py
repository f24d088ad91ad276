"""A model's target vocabulary, laid out as ours is, so that every rule of the search applies."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np

from termweave.pretrained.pieces import target_pieces
from termweave.text.subwords import BaseVocabulary
from termweave.text.tokens import EOS, FIRST_PIECE, FIXED_SPELLINGS, as_bytes

_WORD = re.compile(r"\s?\S+|\s")


class PretrainedVocabulary(BaseVocabulary):
    """Text that the model cannot spell takes bytes, which the model reads as its unknown token."""

    has_bytes = False  # whether the model has a token for each byte

    def __init__(self, tokenizer: Any, size: int, end: int) -> None:
        """`size` is the number of the model's outputs, and `end` its end mark."""
        self.size = size
        self.tokenizer, self.pieces = tokenizer, target_pieces(tokenizer, size)
        self.spellings = [*FIXED_SPELLINGS, *(text.encode() for text in self.pieces.texts)]
        self.model_ids = np.array([tokenizer.unk_token_id] * FIRST_PIECE + self.pieces.model_ids)
        self.model_ids[EOS] = end
        self.token_of = {text: FIRST_PIECE + n for n, text in enumerate(self.pieces.texts)}
        self._longest = max(map(len, self.token_of))
        self._named = defaultdict(list)
        names = tokenizer.convert_ids_to_tokens(self.pieces.model_ids)
        for token, name in enumerate(names, FIRST_PIECE):
            self._named[name].append(token)
        self.encode_word = lru_cache(200_000)(self._encode_word)

    def encode_text(self, text: str) -> list[int]:
        return [token for word in _WORD.findall(text) for token in self.encode_word(word)]

    def can_spell(self, character: str) -> bool:
        return character in self.token_of or character == " "

    def _encode_word(self, word: str) -> tuple[int, ...]:
        """The tokenizer's own pieces for as long as they spell the word, then the longest ones."""
        tokens, rest = [], word.encode()
        for name in self._target_names(word.strip()):
            fitting = [t for t in self._named.get(name, ()) if rest.startswith(self.spellings[t])]
            if not fitting:
                break
            tokens.append(fitting[0])
            rest = rest[len(self.spellings[fitting[0]]) :]
        return (*tokens, *self._longest_pieces(rest.decode()))

    def _target_names(self, word: str) -> list[str]:
        # Marian alone has a second SentencePiece model for its target side.
        if target_side := getattr(self.tokenizer, "spm_target", None):
            return target_side.encode(word, out_type=str)
        return self.tokenizer.tokenize(word)

    def _longest_pieces(self, text: str) -> list[int]:
        tokens: list[int] = []
        start = 0
        while start < len(text):
            ends = range(min(len(text), start + self._longest), start, -1)
            end = next((end for end in ends if text[start:end] in self.token_of), None)
            tokens += [self.token_of[text[start:end]]] if end else as_bytes(text[start])
            start = end or start + 1
        return tokens
