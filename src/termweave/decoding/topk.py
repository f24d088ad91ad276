"""Picking the few tokens that beam search weighs for a hypothesis.

Each function returns their probabilities and the tokens, both [sentences, beam, few].
"""

import numpy as np
import torch
from torch import Tensor

from termweave.text.tokens import PAD

TOP_SUGGESTIONS = 3  # of each constraint, besides its first
GROUPS = 160
FEW_PROBABILITIES = 50_000


def top_suggestions(probs: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
    """Keep a constraint's first suggestion, and the most probable of its others."""
    if tokens.shape[2] <= 1 + TOP_SUGGESTIONS:
        return probs, tokens
    priority = probs.masked_fill((tokens == tokens[..., :1]) | (tokens == PAD), -1)
    priority[..., 0] = 2
    picks = priority.topk(1 + TOP_SUGGESTIONS, dim=2).indices
    return probs.gather(2, picks), tokens.gather(2, picks)


def topk(probs: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Find the most probable tokens, faster on a CPU than `torch.topk`.

    They all lie in the groups of tokens that have the largest maxima.
    """
    size = probs.shape[2]
    is_small = probs.numel() < FEW_PROBABILITIES or size < GROUPS or 4 * count > GROUPS
    if is_small or not probs.is_cpu:
        return probs.topk(count, dim=2)
    whole = size - size % GROUPS
    maxima = probs[..., :whole].unflatten(2, (-1, GROUPS)).amax(dim=2)
    tokens = (_best(maxima, count)[..., None] + torch.arange(0, whole, GROUPS)).flatten(2)
    tokens = torch.cat([tokens, torch.arange(whole, size).expand(*tokens.shape[:2], -1)], dim=2)
    tokens = tokens.gather(2, _best(probs.gather(2, tokens), count))
    return probs.gather(2, tokens), tokens


def _best(values: Tensor, count: int) -> Tensor:
    """Return the indices of the largest values, and overwrite them."""
    rows = values.flatten(0, 1).numpy()
    every, places = np.arange(len(rows)), np.empty((len(rows), count), dtype=np.int64)
    for rank in range(count):
        places[:, rank] = rows.argmax(axis=1)  # numpy's is vectorised
        rows[every, places[:, rank]] = -np.inf
    return torch.from_numpy(places).view(*values.shape[:2], count)
