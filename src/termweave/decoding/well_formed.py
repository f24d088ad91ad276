"""The constraint that holds in every search: whole UTF-8, and no control symbol or line break."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from termweave.arrays import pad_array
from termweave.decoding.constraints import Constraint
from termweave.text.tokens import EOS, FIRST_BYTE, FIRST_SLOT

if TYPE_CHECKING:
    from termweave.text.slots import Slot

# Where a hypothesis stands within a character. The named states narrow the next byte.
WHOLE, ONE_MORE, TWO_MORE, THREE_MORE, C2, E0, E2, E2_80, ED, F0, F4, BROKEN = range(12)
BYTES_LEFT = np.array([0, 1, 2, 3, 1, 2, 2, 1, 2, 3, 3, 0])
# The end mark, or inside a character, a byte that may come next.
_WAYS_TO_END = np.array(
    [
        EOS,
        *(
            FIRST_BYTE + (0x90 if state in (E2_80, ED) else 0x80 if state == F4 else 0xA0)
            for state in range(1, BROKEN + 1)
        ),
    ]
)
WORK_PER_BYTE = 1e-6  # far less than any step through a term

# (state, first byte, last byte, next state), after table 3-7 of the Unicode standard.
_TRANSITIONS = (
    (WHOLE, 0x00, 0x7F, WHOLE),
    (WHOLE, 0xC2, 0xC2, C2),
    (WHOLE, 0xC3, 0xDF, ONE_MORE),
    (WHOLE, 0xE1, 0xEF, TWO_MORE),
    (WHOLE, 0xE0, 0xE0, E0),
    (WHOLE, 0xE2, 0xE2, E2),
    (WHOLE, 0xED, 0xED, ED),
    (WHOLE, 0xF0, 0xF0, F0),
    (WHOLE, 0xF1, 0xF3, THREE_MORE),
    (WHOLE, 0xF4, 0xF4, F4),
    (ONE_MORE, 0x80, 0xBF, WHOLE),
    (TWO_MORE, 0x80, 0xBF, ONE_MORE),
    (THREE_MORE, 0x80, 0xBF, TWO_MORE),
    (C2, 0x80, 0xBF, WHOLE),
    (E0, 0xA0, 0xBF, ONE_MORE),
    (E2, 0x80, 0xBF, ONE_MORE),
    (E2, 0x80, 0x80, E2_80),
    (E2_80, 0x80, 0xBF, WHOLE),
    (ED, 0x80, 0x9F, ONE_MORE),
    (F0, 0x90, 0xBF, TWO_MORE),
    (F4, 0x80, 0x8F, TWO_MORE),
)
# Control characters, U+2028 and U+2029: written only where a term or a draft holds them.
_UNWANTED = ((WHOLE, 0x00, 0x1F), (WHOLE, 0x7F, 0x7F), (C2, 0x80, 0x9F), (E2_80, 0xA8, 0xA9))


class Utf8Tables:
    """What each token of a vocabulary does to the position within a character, [state, token]."""

    def __init__(self, spellings: Sequence[bytes]) -> None:
        next_state = np.full((BROKEN + 1, 256), BROKEN, dtype=np.int8)
        for state, first, last, target in _TRANSITIONS:
            next_state[state, first : last + 1] = target
        unwanted = next_state == BROKEN
        for state, first, last in _UNWANTED:
            unwanted[state, first : last + 1] = True
        self.following = np.arange(BROKEN + 1, dtype=np.int8)[:, None].repeat(len(spellings), 1)
        self.disallowed = np.zeros(self.following.shape, dtype=bool)  # as the model's own choice
        for column in pad_array(spellings, -1).T:
            tokens = np.flatnonzero(column >= 0)
            move = self.following[:, tokens], column[tokens]
            self.disallowed[:, tokens] |= unwanted[move]
            self.following[:, tokens] = next_state[move]
        self.following[:, :FIRST_BYTE] = BROKEN
        self.following[WHOLE, [EOS, *range(FIRST_SLOT, FIRST_BYTE)]] = WHOLE
        self.disallowed |= self.following == BROKEN


class WellFormed(Constraint):
    def __init__(self, tables: Utf8Tables, slots: Sequence[Sequence[Slot]]) -> None:
        self._tables = tables
        is_absent = np.zeros((len(slots), FIRST_BYTE + 1), dtype=bool)  # of a slot's token
        is_absent[:, FIRST_SLOT:FIRST_BYTE] = True
        for row, own in enumerate(slots):
            is_absent[row, [FIRST_SLOT + slot.symbol for slot in own]] = False
        self.given = {"is_absent": is_absent}
        self.state = {"utf8": np.full((len(slots), 1), WHOLE, dtype=np.int8)}

    def allows(self, tokens: np.ndarray) -> np.ndarray:
        """Mark the [B, K, C] tokens that a model may choose by itself."""
        rows = np.arange(len(tokens))[:, None, None]
        is_absent = self.given["is_absent"][rows, np.minimum(tokens, FIRST_BYTE)]
        return ~(self._tables.disallowed[self.state["utf8"][..., None], tokens] | is_absent)

    def suggest(self) -> np.ndarray:
        return _WAYS_TO_END[self.state["utf8"]][..., None]

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        state = self._tables.following[self.state["utf8"][..., None], tokens]
        self.ahead = {"utf8": state}
        return np.where(state == BROKEN, -np.inf, scores), BYTES_LEFT[state] * WORK_PER_BYTE
