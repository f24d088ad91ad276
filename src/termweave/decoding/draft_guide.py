"""The constraint that decodes from somebody else's draft, leaving it only to write what it lacks.

Following the draft is free, whatever the model thinks of it. The model is asked only where a
hypothesis leaves the draft and where it comes back: so it decides where a term goes and which few
words it replaces, and cannot rewrite the rest.
"""

from collections.abc import Sequence

import numpy as np

from termweave.arrays import pad_array
from termweave.decoding.constraints import Constraint
from termweave.text.tokens import EOS

LONGEST_DROP = 3  # words
# Costs in nats.
DROPPING_A_WORD = 0.1
MAX_RETURN_COST = 8.0  # a small model finds many a good word impossible
WRITING_NO_TERM = 6.0
LEAVING_INSIDE_A_WORD = 10.0
LEAVING_AT_THE_END = 4.0  # or terms would be dumped after the full stop
DROPPING_WITHOUT_WRITING = 10.0
ENDING_EARLY = 1000.0
UNREACHED = -1e9

Draft = Sequence[Sequence[int]]  # the tokens of each word


class DraftGuide(Constraint):
    """For each place in the draft, a hypothesis has its best score `on` it and `off` it there."""

    def __init__(self, drafts: Sequence[Draft], wanted: Sequence[Sequence[int]]) -> None:
        """`wanted` has, for each sentence, the tokens of its terms and slots."""
        tokens = pad_array(
            [[*(token for word in draft for token in word), EOS] for draft in drafts]
        )
        word_before = pad_array(list(map(_words_before, drafts)), -1)
        inside_word = (word_before < 0) & (np.arange(tokens.shape[1]) > 0)
        leaving = LEAVING_INSIDE_A_WORD * inside_word + LEAVING_AT_THE_END * (tokens == EOS)
        self.given = {
            "draft": tokens[:, None],
            "word_before": word_before[:, None],
            "cost_of_leaving": leaving[:, None],
            "wanted": pad_array(wanted)[:, None, None],
        }
        off = np.full(self.given["draft"].shape, UNREACHED)
        self.state = {"on": np.where(np.arange(tokens.shape[1]) == 0, 0, off), "off": off}
        self.state["returns"] = self._returns()

    def choose(self, parents: np.ndarray, columns: np.ndarray) -> None:
        super().choose(parents, columns)
        self.state["returns"] = self._returns()

    def _returns(self) -> np.ndarray:
        """Score coming back to the draft at each of [B, K, places], after dropping some words."""
        before = self.given["word_before"]
        best = reached = np.maximum(self.state["off"], self.state["on"] - DROPPING_WITHOUT_WRITING)
        for _ in range(LONGEST_DROP):
            reached = np.take_along_axis(reached, before, axis=2) - DROPPING_A_WORD
            reached = np.where(before < 0, UNREACHED, reached)
            best = np.maximum(best, reached)
        return best

    def suggest(self) -> np.ndarray:
        reach = np.maximum(self.state["on"], self.state["returns"])
        best = np.argsort(-reach, axis=2, kind="stable")[..., : LONGEST_DROP + 1]
        return np.take_along_axis(self.given["draft"], best, axis=2)

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        given, on, off = self.given, self.state["on"], self.state["off"]
        model = scores.clip(UNREACHED)[..., None]  # [B, K, C, 1]
        entering = np.maximum(
            on[:, :, None], self.state["returns"][:, :, None] + model.clip(-MAX_RETURN_COST)
        )
        following = np.where(given["draft"][:, None] == tokens[..., None], entering, UNREACHED)
        is_wanted = (given["wanted"] == tokens[..., None]).any(axis=3)
        cost = WRITING_NO_TERM * ~is_wanted + ENDING_EARLY * (tokens == EOS)
        leaving = np.maximum(off, on - given["cost_of_leaving"])[:, :, None]
        leaving = leaving + model - cost[..., None]
        best = np.maximum(following, leaving).max(axis=3, keepdims=True)
        self.ahead = {"on": np.roll(following, 1, axis=3) - best, "off": leaving - best}
        return np.where(scores > -np.inf, best[..., 0], -np.inf), np.zeros(tokens.shape)


def _words_before(draft: Draft) -> list[int]:
    """For each token that begins a word, give the index of the word before; for others, -1."""
    places: list[int] = []
    previous = -1
    for word in [*draft, [EOS]]:
        start = len(places)
        places += [previous, *[-1] * (len(word) - 1)]
        previous = start
    return places
