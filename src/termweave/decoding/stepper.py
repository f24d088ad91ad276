"""Running a network one token at a time, for a batch of beams.

All hypotheses of a sentence share its encoder's memory and one cache, which has an entry for each
step and place in the beam. A mask tells each hypothesis which entries are its ancestors, so only
that mask is reordered. Now and then, the entries that no hypothesis sees are dropped.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from termweave.arrays import pad_array
from termweave.runtime.runner import Arrays, NextTokens, Runner, StepInputs

WINDOW = 512  # tokens that an output looks back, so that a very long one takes linear time
WASTE, LEAST_WASTE = 0.5, 24  # the share and the number of unseen entries that are worth dropping


def encode(runner: Runner, inputs: Sequence[Sequence[int]]) -> tuple[Arrays, Arrays]:
    tokens = pad_array(inputs)
    return runner.start(tokens, np.arange(tokens.shape[1]) < np.array([*map(len, inputs)])[:, None])


class NetworkStepper:
    """Tokens are the network's own. `start` is what its decoder reads before the first choice."""

    def __init__(self, runner: Runner, inputs: Sequence[Sequence[int]], start: Sequence[int]):
        self._runner, self._start, self._position = runner, start, 0
        self._memory, self._cache = encode(runner, inputs)
        self._history = self._positions = np.zeros((len(inputs), 0), dtype=np.int64)
        self._visible = np.zeros((len(inputs), 0, 0), dtype=bool)  # [sentences, beam, entries]

    def step(
        self, tokens: np.ndarray, parents: np.ndarray, suggested: np.ndarray, count: int
    ) -> NextTokens:
        if not self._position:
            return self._first_step(suggested, count)
        sentences, beam = tokens.shape
        self._visible = self._visible[np.arange(sentences)[:, None], parents]
        self._drop_unseen()
        own = np.eye(beam, dtype=bool)[None].repeat(sentences, axis=0)
        self._visible = np.concatenate([self._visible, own], axis=2)
        return self._run(tokens, np.full(tokens.shape, self._position), suggested, count)

    def select(self, rows: np.ndarray) -> None:
        self._memory, self._cache = ([a[rows] for a in own] for own in (self._memory, self._cache))
        self._history, self._positions = self._history[rows], self._positions[rows]
        self._visible = self._visible[rows]

    def _first_step(self, suggested: np.ndarray, count: int) -> NextTokens:
        """All hypotheses begin alike, so this step is made once for each sentence."""
        (sentences, beam, _), size = suggested.shape, len(self._start)
        tokens, positions = (np.tile(own, (sentences, 1)) for own in (self._start, range(size)))
        self._visible = np.tile(np.tri(size, dtype=bool), (sentences, 1, 1))
        found = self._run(tokens, positions, suggested[:, :1].repeat(size, axis=1), count)
        self._visible = np.ones((sentences, beam, size), dtype=bool)
        return NextTokens(*(own[:, -1:].repeat(beam, axis=1) for own in found))

    def _run(
        self, tokens: np.ndarray, positions: np.ndarray, wanted: np.ndarray, count: int
    ) -> NextTokens:
        self._history = np.concatenate([self._history, tokens], axis=1)
        self._positions = np.concatenate([self._positions, positions], axis=1)
        self._position = positions[0, -1] + 1
        inputs = StepInputs(
            tokens, positions, self._history, self._positions, self._visible, wanted
        )
        found, self._cache = self._runner.step(inputs, count, self._memory, self._cache)
        return found

    def _drop_unseen(self) -> None:
        entries = self._history.shape[1]
        if entries < min(self._position, WINDOW) * (1 + WASTE) + LEAST_WASTE:
            return
        if self._position > WINDOW:
            self._visible &= (self._positions >= self._position - WINDOW)[:, None]
        is_seen = self._visible.any(axis=1)
        needed = is_seen.sum(axis=1).max()
        if entries - needed < max(WASTE * needed, LEAST_WASTE):
            return
        kept = np.argsort(~is_seen, axis=1, kind="stable")[:, :needed]
        self._cache = [_entries(own, kept) for own in self._cache]
        self._history = np.take_along_axis(self._history, kept, axis=1)
        self._positions = np.take_along_axis(self._positions, kept, axis=1)
        self._visible = np.take_along_axis(self._visible, kept[:, None], axis=2)


def _entries(cache: Any, kept: np.ndarray) -> Any:
    """Take [sentences, any] entries from a [sentences, heads, entries, head size] array."""
    sentences, heads, entries, size = cache.shape
    starts = np.arange(sentences * heads).reshape(sentences, heads, 1) * entries
    return cache.reshape(-1, size)[starts + kept[:, None]]
