"""What beam search asks of a model, and of a rule that steers it.

Shapes: B sentences, K hypotheses a sentence, C candidate tokens a hypothesis.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from torch import Tensor


class Stepper(Protocol):
    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """[B, K, vocabulary] probabilities, once `tokens` have extended the `parents`.

        A negated probability marks a token that may be written only where a rule suggests it.
        """

    def select(self, rows: Tensor) -> None:
        """Go on with these sentences only."""


class Ensemble:
    """The mean of several models' probabilities."""

    def __init__(self, members: Sequence[Stepper]) -> None:
        self._members = members

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        first, *others = (member.step(tokens, parents) for member in self._members)
        return sum(others, first) / len(self._members) if others else first

    def select(self, rows: Tensor) -> None:
        for member in self._members:
            member.select(rows)


class Rule:
    """Follows every hypothesis with arrays of its own.

    `given` holds what is fixed for a sentence, [B, ...], and `state` what a hypothesis has
    reached, [B, K, ...]. `advance` leaves each candidate's state in `ahead`, [B, K, C, ...].
    """

    given: dict[str, np.ndarray]
    state: dict[str, np.ndarray]
    ahead: dict[str, np.ndarray]

    def suggest(self) -> np.ndarray:
        """[B, K, any] tokens to try, PAD for none. The first brings the hypothesis nearer done."""
        raise NotImplementedError

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For [B, K, C] candidates: their log-probabilities, amended, and the work left to do."""
        raise NotImplementedError

    def start(self, beam: int) -> None:
        """Widen the first state, [B, 1, ...], to the beam."""
        self.state = {name: array.repeat(beam, axis=1) for name, array in self.state.items()}

    def choose(self, parents: np.ndarray, columns: np.ndarray) -> None:
        rows = np.arange(len(parents))[:, None]
        self.state = {name: array[rows, parents, columns] for name, array in self.ahead.items()}

    def select(self, rows: np.ndarray) -> None:
        self.given = {name: array[rows] for name, array in self.given.items()}
        self.state = {name: array[rows] for name, array in self.state.items()}
