"""The two interfaces of beam search: a model's next-token probabilities, and a constraint.

Shapes: B sentences, K hypotheses a sentence, C candidate tokens a hypothesis.
"""

from typing import Protocol

import numpy as np

from termweave.runtime.runner import NextTokens

DROPPED = -1  # in the place of a parent, for a hypothesis whose next tokens are not needed


class Stepper(Protocol):
    """Runs a model's decoder on a batch, one token at a time."""

    def step(
        self, tokens: np.ndarray, parents: np.ndarray, suggested: np.ndarray, count: int
    ) -> NextTokens:
        """Extend the [B, K] hypotheses `parents` by `tokens`.

        Return the `count` likeliest next tokens, with PAD for one that we cannot write, and the
        probabilities of the [B, K, any] `suggested` ones. Where a parent is `DROPPED`, the result
        means nothing.
        """

    def select(self, rows: np.ndarray) -> None:
        """Keep only these sentences, in this order."""


class Constraint:
    """Steers beam search, and keeps a state for each hypothesis.

    `given` holds what is fixed for a sentence, [B, ...], and `state` what a hypothesis has
    reached, [B, K, ...]. `advance` leaves each candidate's state in `ahead`, [B, K, C, ...].
    """

    given: dict[str, np.ndarray]
    state: dict[str, np.ndarray]
    ahead: dict[str, np.ndarray]

    def suggest(self) -> np.ndarray:
        """Return [B, K, any] tokens to try, PAD for none. The first reduces the work left."""
        raise NotImplementedError

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the amended log-probabilities of [B, K, C] candidates, and their work left."""
        raise NotImplementedError

    def start(self, beam: int) -> None:
        """Repeat the first state, [B, 1, ...], for each place in the beam."""
        self.state = {name: array.repeat(beam, axis=1) for name, array in self.state.items()}

    def choose(self, parents: np.ndarray, columns: np.ndarray) -> None:
        """Make these [B, K] candidates the new hypotheses."""
        rows = np.arange(len(parents))[:, None]
        self.state = {name: array[rows, parents, columns] for name, array in self.ahead.items()}

    def select(self, rows: np.ndarray) -> None:
        """Drop every sentence but these."""
        self.given = {name: array[rows] for name, array in self.given.items()}
        self.state = {name: array[rows] for name, array in self.state.items()}
