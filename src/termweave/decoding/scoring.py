"""How beam search compares hypotheses of different lengths."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

if TYPE_CHECKING:
    from termweave.config.networks import SearchSettings

RECOMBINED_TOKENS = 3  # hypotheses that share so many last tokens mostly go on alike


@dataclass(frozen=True)
class Scoring:
    """With all at zero, a hypothesis scores its log-probability.

    A small model leaves out what it cannot translate, and dividing by length then rewards loops.
    A reward that stops at the expected length (Huang et al. 2017) mends the first without the
    second.
    """

    length_penalty: float = 0.0  # the score is divided by the length to this power
    length_reward: float = 0.0  # nats a token, up to the expected length
    repeat_cost: float = 0.0  # nats for each earlier copy of a hypothesis's last three tokens
    forced_tokens: int = 0  # a language code that opens the output counts towards its length
    # Under a length penalty a score may yet rise. So up to this share of the expected length, the
    # search goes on while a hypothesis leads any of a beam of endings, as `transformers` always
    # does. After that, it must lead the best one.
    patience: float = math.inf
    # In nats: what a missing term is expected to cost later, and what each further hypothesis pays
    # for a place in the beam when a better one has as many terms.
    cost_of_work_left: float = 4.0
    cost_of_crowding: float = 1.0
    urgency: float = 0.0  # nats more for a missing term, for each expected length past the middle
    endings: int = 1  # the search goes on until no hypothesis can beat so many finished ones
    # After so many tokens, a hypothesis is dropped for a better one with no more work left: if that
    # ends in the same tokens, or is more probable by a factor of the beam's size.
    prunes_after: float = math.inf

    @classmethod
    def from_settings(cls, settings: SearchSettings) -> Self:
        penalty = 0.0 if settings.length_reward else settings.length_penalty
        return cls(penalty, settings.length_reward, settings.repeat_cost)

    def final(self, scores: np.ndarray, length: int, expected: np.ndarray) -> np.ndarray:
        return self.upper_bound(scores, length, expected.clip(max=length))

    def upper_bound(self, scores: np.ndarray, length: int, expected: np.ndarray) -> np.ndarray:
        """Bound the final scores of unfinished hypotheses. With a length penalty, it estimates."""
        divisor = (length + self.forced_tokens) ** self.length_penalty
        return scores / divisor + self.length_reward * expected

    def cost_of_waiting(self, length: int, expected: np.ndarray) -> np.ndarray:
        """Return the cost of one missing term. It rises, or a term would be put off to the end."""
        return self.cost_of_work_left + self.urgency * (length / expected.clip(1) - 0.5).clip(0)

    def pruned(self, scores: np.ndarray, work_left: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
        """Return the scores of [B, K] hypotheses, with minus infinity for those to drop."""
        if prefixes.shape[2] - 1 <= self.prunes_after:
            return scores
        last = prefixes[..., -RECOMBINED_TOKENS:]
        margins = math.log(scores.shape[1]) * (last[:, None] != last[:, :, None]).any(axis=3)
        is_behind = scores[..., None] + margins < scores[:, None]
        is_dropped = (is_behind & (work_left[..., None] >= work_left[:, None])).any(axis=2)
        return np.where(is_dropped, -np.inf, scores)

    def repeats(self, prefixes: np.ndarray, tokens: np.ndarray) -> np.ndarray | float:
        """Return the cost of adding [B, K, C] tokens to [B, K, length] prefixes."""
        if not self.repeat_cost or prefixes.shape[2] < 3:
            return 0.0
        last, before = prefixes[..., -1:], prefixes[..., -2:-1]
        row, slot, place = np.nonzero(
            (prefixes[..., 1:-1] == last) & (prefixes[..., :-2] == before)
        )
        costs = np.zeros(tokens.shape)
        repeated = tokens[row, slot] == prefixes[row, slot, place + 2, None]
        np.add.at(costs, (row, slot), self.repeat_cost * repeated)
        return costs


# For a beam of one: it stops at the first end mark, and stays out of loops.
GREEDY = Scoring(repeat_cost=2.0)
