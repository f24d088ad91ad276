"""The few tokens that beam search weighs for a hypothesis, out of the whole vocabulary.

Each function returns their probabilities and the tokens, both [sentences, beam, few].
"""

import numpy as np
import torch
from torch import Tensor

from termweave.text.tokens import PAD

LIKELIEST_SUGGESTIONS = 3  # of each rule, besides its first
GROUPS = 160
FEW_PROBABILITIES = 50_000


def likeliest_of(suggested: np.ndarray, probabilities: Tensor) -> tuple[Tensor, Tensor]:
    """A rule's first suggestion and the likeliest of its others."""
    tokens = torch.from_numpy(suggested.copy()).to(probabilities.device)
    chances = probabilities.gather(2, tokens).abs_().masked_fill_(tokens == PAD, -1)
    if tokens.shape[2] <= 1 + LIKELIEST_SUGGESTIONS:
        return chances, tokens
    priority = chances.masked_fill(tokens == tokens[..., :1], -1)
    priority[..., 0] = 2
    picks = priority.topk(1 + LIKELIEST_SUGGESTIONS, dim=2).indices
    return chances.gather(2, picks), tokens.gather(2, picks)


def likeliest(probabilities: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk`, which is slow on a CPU: the best tokens lie in the groups with the best maxima."""
    size = probabilities.shape[2]
    is_small = probabilities.numel() < FEW_PROBABILITIES or size < GROUPS or 4 * count > GROUPS
    if is_small or not probabilities.is_cpu:
        return probabilities.topk(count, dim=2)
    whole = size - size % GROUPS
    maxima = probabilities[..., :whole].unflatten(2, (-1, GROUPS)).amax(dim=2)
    tokens = (_best(maxima, count)[..., None] + torch.arange(0, whole, GROUPS)).flatten(2)
    tokens = torch.cat([tokens, torch.arange(whole, size).expand(*tokens.shape[:2], -1)], dim=2)
    tokens = tokens.gather(2, _best(probabilities.gather(2, tokens), count))
    return probabilities.gather(2, tokens), tokens


def _best(values: Tensor, count: int) -> Tensor:
    """The places of the largest values, which it overwrites. numpy's argmax is vectorised."""
    rows = values.flatten(0, 1).numpy()
    every, places = np.arange(len(rows)), np.empty((len(rows), count), dtype=np.int64)
    for rank in range(count):
        places[:, rank] = rows.argmax(axis=1)
        rows[every, places[:, rank]] = -np.inf
    return torch.from_numpy(places).view(*values.shape[:2], count)
