"""The stream of training batches. Its state is three numbers, so training can resume anywhere."""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import Any, NamedTuple, Protocol

import numpy as np

from termweave.arrays import cut_batches

POOL_SENTENCES = 16_384  # drawn together and sorted by length, so that batches need little padding


class Example(Protocol):
    @property
    def inputs(self) -> Sequence[int]: ...
    @property
    def target(self) -> Sequence[int]: ...


class Dataset(Protocol):
    def __len__(self) -> int: ...
    def example(self, index: int, rng: Random) -> Any:
        """An `Example`, drawn afresh on each call."""


class IteratorState(NamedTuple):
    epoch: int = 0
    pool: int = 0
    batch: int = 0


class Batch(NamedTuple):
    examples: list[Example]
    following: IteratorState  # where the stream goes on

    @property
    def tokens(self) -> int:
        return sum(len(example.target) + 1 for example in self.examples)


def stream_batches(
    dataset: Dataset, tokens: int, seed: int, start: IteratorState
) -> Iterator[Batch]:
    """Batches without end. Each depends on the seed and the iterator state, and on nothing else."""
    for epoch in count(start.epoch):
        order = np.random.default_rng([seed, epoch]).permutation(len(dataset))
        for pool, indices in enumerate(np.array_split(order, -(-len(order) // POOL_SENTENCES))):
            if (epoch, pool) < start[:2]:
                continue
            rng = Random(f"{seed} {epoch} {pool}")
            batches = make_batches([dataset.example(i, rng) for i in indices.tolist()], tokens)
            rng.shuffle(batches)
            for number, examples in enumerate(batches):
                if (epoch, pool, number) >= start:
                    yield Batch(examples, IteratorState(epoch, pool, number + 1))


def make_batches(examples: Sequence[Example], tokens: int) -> list[list[Example]]:
    """Batches whose longer side holds at most `tokens`, padding included."""
    inputs = np.array([len(example.inputs) for example in examples])
    targets = np.array([len(example.target) + 1 for example in examples])
    # Bands of similar input length, sorted by target length up and down in turn.
    band = (np.log(inputs) * 6).astype(int)
    order = np.lexsort((np.where(band % 2, -targets, targets), band)).tolist()
    lengths = np.maximum(inputs, targets).tolist()
    return [[examples[i] for i in batch] for batch in cut_batches(order, lengths, tokens)]
