"""The stream of training batches. Its state is three numbers, so training can resume anywhere."""

import gc
import pickle
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, count
from random import Random
from typing import Any, NamedTuple, Protocol

import numpy as np

from termweave.arrays import cut_batches
from termweave.workers import can_fork, map_ahead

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


class _Pool(NamedTuple):
    epoch: int
    number: int
    indices: np.ndarray


def stream_batches(
    dataset: Dataset, tokens: int, seed: int, start: IteratorState, workers: int = 0
) -> Generator[Batch, None, None]:
    """Batches without end. Each depends on the seed and the iterator state, and on nothing else.

    With `workers`, so many processes draw them ahead.
    """
    draw, pools = partial(_draw, dataset, tokens, seed), _pools(len(dataset), seed, start)
    drawn = (
        map_ahead(draw, pools, workers, workers, outlasts_sigterm=True)
        if workers and can_fork()
        else (draw(pool) for pool in pools)
    )
    with closing(drawn), _cheap_collections():
        batches = map(pickle.loads, chain.from_iterable(drawn))
        yield from (batch for batch in batches if batch.following > start)


@contextmanager
def _cheap_collections() -> Iterator[None]:
    """Each full garbage collection would otherwise walk all of torch's objects, for 0.2 seconds."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _pools(size: int, seed: int, start: IteratorState) -> Iterator[_Pool]:
    for epoch in count(start.epoch):
        order = np.random.default_rng([seed, epoch]).permutation(size)
        for number, indices in enumerate(np.array_split(order, -(-size // POOL_SENTENCES))):
            if (epoch, number) >= start[:2]:
                yield _Pool(epoch, number, indices)


def _draw(dataset: Dataset, tokens: int, seed: int, pool: _Pool) -> list[bytes]:
    """Pickle each batch apart: a whole pool's lists would keep the garbage collector busy."""
    rng = Random(f"{seed} {pool.epoch} {pool.number}")
    batches = make_batches([dataset.example(i, rng) for i in pool.indices.tolist()], tokens)
    rng.shuffle(batches)
    places = (IteratorState(*pool[:2], done) for done in count(1))
    return [pickle.dumps(batch) for batch in map(Batch, batches, places)]


def make_batches(examples: Sequence[Example], tokens: int) -> list[list[Example]]:
    """Batches whose longer side holds at most `tokens`, padding included."""
    inputs = np.array([len(example.inputs) for example in examples])
    targets = np.array([len(example.target) + 1 for example in examples])
    # Bands of similar input length, sorted by target length up and down in turn.
    band = (np.log(inputs) * 6).astype(int)
    order = np.lexsort((np.where(band % 2, -targets, targets), band)).tolist()
    lengths = np.maximum(inputs, targets).tolist()
    return [[examples[i] for i in batch] for batch in cut_batches(order, lengths, tokens)]
