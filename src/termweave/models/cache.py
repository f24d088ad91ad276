"""The key-value cache of beam search. It is never reordered.

All hypotheses of a sentence share one list of keys, with an entry for each step and beam slot.
A mask tells each hypothesis which entries are its ancestors, and only that mask is reordered.
"""

import torch
from torch import Tensor

INITIAL_STEPS = 32


class LayerCache:
    def __init__(self) -> None:
        self._store = torch.empty(0)  # [2, sentences, heads, capacity, head size]
        self._used = 0

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Add one step's [sentences, heads, beam, head size], and return all so far."""
        start, end = self._used, self._used + keys.shape[2]
        if start == 0:
            self._store = keys.new_empty(2, *keys.shape[:2], INITIAL_STEPS * end, keys.shape[3])
        elif end > self._store.shape[3]:
            self._store = torch.cat([self._store, torch.empty_like(self._store)], dim=3)
        self._store[0, :, :, start:end] = keys
        self._store[1, :, :, start:end] = values
        self._used = end
        return self._store[0, :, :, :end], self._store[1, :, :, :end]

    def select(self, rows: Tensor) -> None:
        used = self._store[:, rows, :, : self._used]
        self._store = self._store[:, : len(rows)]
        self._store[:, :, :, : self._used] = used


class BeamCache:
    def __init__(self, layers: int) -> None:
        self.layers = [LayerCache() for _ in range(layers)]
        self.steps = 0
        self._ancestors = torch.empty(0)  # [sentences, beam, steps * beam]

    def next_mask(self, parents: Tensor) -> Tensor:
        """Begin a step in which each hypothesis continues the one that `parents` names."""
        sentences, beam = parents.shape
        own = torch.eye(beam, dtype=torch.bool, device=parents.device).expand(sentences, -1, -1)
        if self.steps:
            rows = torch.arange(sentences, device=parents.device)[:, None]
            own = torch.cat([self._ancestors[rows, parents], own], dim=2)
        self._ancestors = own
        self.steps += 1
        return own[:, None]

    def select(self, rows: Tensor) -> None:
        self._ancestors = self._ancestors[rows]
        for layer in self.layers:
            layer.select(rows)
