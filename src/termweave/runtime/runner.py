"""The interface of a network that is ready to decode. `models/steps.py` gives the shapes."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

import numpy as np

# Arrays of the runner's own kind, with a row for each sentence. They index as numpy's do.
Arrays = list[Any]
NO_ENTRY = -1


class StepInputs(NamedTuple):
    tokens: np.ndarray
    positions: np.ndarray
    entries: np.ndarray
    history: np.ndarray
    history_positions: np.ndarray
    visible: np.ndarray
    wanted: np.ndarray  # [B, Q, any]: tokens whose probabilities are asked for


class NextTokens(NamedTuple):
    """Each is [B, Q, any]."""

    top_probs: np.ndarray
    top_tokens: np.ndarray
    wanted_probs: np.ndarray


class DecoderState(ABC):
    """A batch's memory of its inputs, and its cache: [B, heads, entries, head size] arrays."""

    def __init__(self, memory: Arrays, cache: Arrays) -> None:
        self.memory, self.cache = memory, cache

    @abstractmethod
    def step(self, inputs: StepInputs, count: int) -> NextTokens:
        """Write the new tokens to the cache, and find the `count` likeliest after each."""

    @abstractmethod
    def add_entries(self, count: int) -> None:
        """Lengthen the cache with zeros."""

    def select(self, rows: np.ndarray) -> None:
        """Keep these sentences, in this order. Only those that change their row are copied."""
        places = np.flatnonzero(rows != np.arange(len(rows)))
        arrays = [*self.memory, *self.cache]
        for own, moved in zip(arrays, [own[rows[places]] for own in arrays], strict=True):
            own[places] = moved
        self.memory = [own[: len(rows)] for own in self.memory]
        self.cache = [own[: len(rows)] for own in self.cache]


class Runner(Protocol):
    size: int  # of its weights, in bytes

    def prepare_to_fork(self) -> None:
        """Load now what each worker process would otherwise load for itself."""

    def start(self, inputs: np.ndarray, mask: np.ndarray) -> DecoderState:
        """Run the encoder. The cache has no entries yet."""
