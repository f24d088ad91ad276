"""The constraint for placeholders: each slot once, in order where it matters, tags nested."""

from collections.abc import Sequence

import numpy as np

from termweave.arrays import pad_array
from termweave.decoding.constraints import Constraint
from termweave.text.slots import Slot
from termweave.text.tokens import FIRST_BYTE, FIRST_SLOT, PAD

ANY_DEPTH = -1


class SlotOrder(Constraint):
    def __init__(self, slots: Sequence[Sequence[Slot]]) -> None:
        tokens = pad_array([[FIRST_SLOT + slot.symbol for slot in row] for row in slots])
        after = np.zeros((*tokens.shape, tokens.shape[1]), dtype=np.float32)
        for sentence, row in enumerate(slots):
            for index, slot in enumerate(row):
                after[sentence, list(slot.after), index] = 1
        depths = [[ANY_DEPTH if s.depth is None else s.depth for s in row] for row in slots]
        self.given = {
            "tokens": tokens[:, None],
            "after": after,  # [B, earlier slot, later slot]
            "nesting": pad_array([[slot.nesting for slot in row] for row in slots], 0)[:, None],
            "depth": pad_array(depths, ANY_DEPTH)[:, None],
        }
        self.state = {"unplaced": (tokens != PAD)[:, None]}

    def _ready(self) -> np.ndarray:
        """Mark the [B, K, slots] that may come next."""
        given, unplaced = self.given, self.state["unplaced"]
        depth = (given["nesting"] * ~unplaced).sum(axis=2, keepdims=True)
        at_depth = (given["depth"] == ANY_DEPTH) | (given["depth"] == depth)
        return unplaced & at_depth & (unplaced @ given["after"] == 0)

    def suggest(self) -> np.ndarray:
        return np.sort(np.where(self._ready(), self.given["tokens"], PAD), axis=2)[..., ::-1]

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        placed = self._ready()[:, :, None] & (self.given["tokens"][:, None] == tokens[..., None])
        out_of_turn = (tokens >= FIRST_SLOT) & (tokens < FIRST_BYTE) & ~placed.any(axis=3)
        unplaced = self.state["unplaced"][:, :, None] & ~placed
        self.ahead = {"unplaced": unplaced}
        return np.where(out_of_turn, -np.inf, scores), unplaced.sum(axis=3)
