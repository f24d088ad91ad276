"""The interface of a network that is ready to decode. `models/steps.py` gives the shapes."""

from typing import Any, NamedTuple, Protocol

import numpy as np

# Arrays of the runner's own kind, with a row for each sentence. They index as numpy's do.
Arrays = list[Any]


class StepInputs(NamedTuple):
    tokens: np.ndarray
    positions: np.ndarray
    history: np.ndarray
    history_positions: np.ndarray
    visible: np.ndarray
    wanted: np.ndarray  # [B, Q, any]: tokens whose probabilities are asked for


class NextTokens(NamedTuple):
    """Each is [B, Q, any]."""

    top_probs: np.ndarray
    top_tokens: np.ndarray
    wanted_probs: np.ndarray


class Runner(Protocol):
    size: int  # of its weights, in bytes

    def prepare_to_fork(self) -> None:
        """Load now what each worker process would otherwise load for itself."""

    def start(self, inputs: np.ndarray, mask: np.ndarray) -> tuple[Arrays, Arrays]:
        """Run the encoder, and return its memory and an empty cache."""

    def step(
        self, inputs: StepInputs, count: int, memory: Arrays, cache: Arrays
    ) -> tuple[NextTokens, Arrays]:
        """Find the `count` likeliest tokens after each new one, and return the longer cache."""
