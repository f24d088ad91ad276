"""From lists of tokens to padded arrays, and from sentences to batches."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from termweave.text.tokens import PAD


def pad_array(rows: Sequence[Sequence[int]], fill: int = PAD) -> np.ndarray:
    lengths = np.fromiter(map(len, rows), dtype=np.int64)
    padded = np.full((len(rows), max(lengths.max(), 1)), fill, dtype=np.int64)
    filled = np.arange(padded.shape[1]) < lengths[:, None]
    padded[filled] = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    return padded


def cut_batches(order: Sequence[int], lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Cut `order` into runs that hold at most `tokens` when padded, or else one sentence."""
    batch: list[int] = []
    longest = 0
    for index in order:
        longest = max(longest, lengths[index])
        if batch and longest * (len(batch) + 1) > tokens:
            yield batch
            batch, longest = [], lengths[index]
        batch.append(index)
    if batch:
        yield batch


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    return cut_batches(sorted(range(len(lengths)), key=lengths.__getitem__), lengths, tokens)
