"""From lists of tokens to padded tensors, and from sentences to batches."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from termweave.text.tokens import PAD


class NextToken(NamedTuple):
    """One step of decoding, for B sentences of K hypotheses."""

    probs: Tensor  # [B, K, vocabulary]; 0 for a token that the model may not choose by itself
    suggested: Tensor  # [B, K, any]: the probabilities of the tokens that constraints suggested


def pad_array(rows: Sequence[Sequence[int]], fill: int = PAD) -> np.ndarray:
    lengths = np.fromiter(map(len, rows), dtype=np.int64)
    padded = np.full((len(rows), max(lengths.max(), 1)), fill, dtype=np.int64)
    filled = np.arange(padded.shape[1]) < lengths[:, None]
    padded[filled] = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    return padded


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def pad(rows: Sequence[Sequence[int]], device: torch.device, fill: int = PAD) -> Tensor:
    return to_device(pad_array(rows, fill), device)


def attention_mask(tokens: Tensor) -> Tensor:
    return (tokens != PAD)[:, None, None, :]


def decoding_tokens(device: torch.device) -> int:
    """Input tokens times beam. On a CPU, larger batches fall out of the processor's cache."""
    return 100_000 if device.type == "cuda" else 20_000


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
