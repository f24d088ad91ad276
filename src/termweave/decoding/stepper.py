"""Running a network one token at a time, for a batch of beams.

All hypotheses of a sentence share its encoder's memory and one cache. A mask tells each hypothesis
which entries are its ancestors, so only that mask is reordered. A new token takes an entry that no
hypothesis sees any more.
"""

from collections.abc import Sequence

import numpy as np

from termweave.arrays import pad_array
from termweave.decoding.constraints import DROPPED
from termweave.runtime.runner import NO_ENTRY, DecoderState, NextTokens, Runner, StepInputs

WINDOW = 512  # tokens that an output looks back, so that a very long one takes linear time
GROWTH = 16  # entries; fewer would copy the cache more often, and more would be attended to in vain


def encode(runner: Runner, inputs: Sequence[Sequence[int]]) -> DecoderState:
    tokens = pad_array(inputs)
    return runner.start(tokens, np.arange(tokens.shape[1]) < np.array([*map(len, inputs)])[:, None])


class NetworkStepper:
    """Tokens are the network's own. `start` is what its decoder reads before the first choice."""

    def __init__(self, runner: Runner, inputs: Sequence[Sequence[int]], start: Sequence[int]):
        self._state, self._start, self._position = encode(runner, inputs), start, 0
        self._rows = np.arange(len(inputs))[:, None]
        self._history = np.zeros((len(inputs), 0), dtype=np.int64)
        self._positions = self._history.copy()
        self._visible = np.zeros((len(inputs), 1, 0), dtype=bool)  # [sentences, beam, entries]

    def step(
        self, tokens: np.ndarray, parents: np.ndarray, suggested: np.ndarray, count: int
    ) -> NextTokens:
        if not self._position:
            return self._first_step(suggested, count)
        rows, beam, is_alive = self._rows, tokens.shape[1], parents != DROPPED
        self._visible = self._visible[rows, parents] & is_alive[..., None]
        if self._position > WINDOW:
            self._visible &= (self._positions >= self._position - WINDOW)[:, None]
        entries, positions = self._free_entries(beam), np.full(tokens.shape, self._position)
        self._visible[rows, np.arange(beam), entries] = True
        self._history[rows, entries], self._positions[rows, entries] = tokens, positions
        self._position += 1
        return self._run(tokens, positions, np.where(is_alive, entries, NO_ENTRY), suggested, count)

    def select(self, rows: np.ndarray) -> None:
        self._state.select(rows)
        self._history, self._positions = self._history[rows], self._positions[rows]
        self._visible, self._rows = self._visible[rows], self._rows[: len(rows)]

    def _first_step(self, suggested: np.ndarray, count: int) -> NextTokens:
        """All hypotheses begin alike, so this step is made once for each sentence."""
        (sentences, beam, _), size = suggested.shape, len(self._start)
        self._add_entries(size)
        tokens, positions = (np.tile(own, (sentences, 1)) for own in (self._start, range(size)))
        self._history[:, :size], self._positions[:, :size], self._position = tokens, positions, size
        self._visible = np.tile(np.tri(size, self._history.shape[1], dtype=bool), (sentences, 1, 1))
        found = self._run(tokens, positions, positions, suggested[:, :1].repeat(size, 1), count)
        self._visible = self._visible[:, -1:].repeat(beam, axis=1)
        return NextTokens(*(own[:, -1:].repeat(beam, axis=1) for own in found))

    def _run(
        self,
        tokens: np.ndarray,
        positions: np.ndarray,
        entries: np.ndarray,
        wanted: np.ndarray,
        count: int,
    ) -> NextTokens:
        history = self._history, self._positions, self._visible
        return self._state.step(StepInputs(tokens, positions, entries, *history, wanted), count)

    def _free_entries(self, count: int) -> np.ndarray:
        """Return [sentences, count] entries that no hypothesis sees."""
        is_seen = self._visible.any(axis=1)
        lacking = count + is_seen.sum(axis=1).max() - is_seen.shape[1]
        if lacking > 0:
            self._add_entries(lacking)
            is_seen = self._visible.any(axis=1)
        return is_seen.argsort(axis=1, kind="stable")[:, :count]

    def _add_entries(self, least: int) -> None:
        count = -(-least // GROWTH) * GROWTH
        self._state.add_entries(count)
        self._history, self._positions, self._visible = (
            np.concatenate([own, np.zeros((*own.shape[:-1], count), own.dtype)], axis=-1)
            for own in (self._history, self._positions, self._visible)
        )
