"""What MSLevT edits, and the edits that its training asks of it."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from termweave.text.tokens import BOS, EOS

# A token is free, or protected. Nothing may be inserted in front of one that is `INSIDE`.
FREE, OPENS, INSIDE = range(3)
MAX_INSERTED = 255


class Canvas(NamedTuple):
    """A sentence being edited, and the protection of each of its tokens."""

    tokens: list[int]
    mask: list[int]

    def framed(self) -> "Canvas":
        return Canvas([BOS, *self.tokens, EOS], [OPENS, *self.mask, OPENS])

    def select(self, indices: Sequence[int]) -> "Canvas":
        return Canvas([self.tokens[i] for i in indices], [self.mask[i] for i in indices])


def protected(*runs: Sequence[int]) -> Canvas:
    """The runs in a row, each protected as a whole."""
    tokens = [token for run in runs for token in run]
    return Canvas(tokens, [INSIDE if i else OPENS for run in runs for i in range(len(run))])


def common_subsequence(tokens: Sequence[int], target: Sequence[int]) -> list[tuple[int, int]]:
    """The oracle: the index pairs of a longest common subsequence."""
    blocks = LCSseq.editops(tokens, target).as_matching_blocks()
    return [(block.a + i, block.b + i) for block in blocks for i in range(block.size)]


def deletions(tokens: Sequence[int], target: Sequence[int]) -> list[int]:
    """The indices of the tokens that the oracle's common subsequence leaves out."""
    return [edit.src_pos for edit in LCSseq.editops(tokens, target) if edit.tag == "delete"]


def thin_out(target: Canvas, rng: Random) -> list[int]:
    """The indices left after deleting a random share of the free tokens."""
    share = rng.random()
    return [i for i, flag in enumerate(target.mask) if flag != FREE or rng.random() >= share]
