"""The output layer's log-probabilities in training, without a table of all the logits."""

from typing import Any

import torch
from torch import Tensor

from termweave.models.transformer import at_least_fp32

# On a CPU, a block of this many logits stays in the cache from the product to its gradient.
BLOCK_LOGITS = {"cpu": 1 << 20}


class _TargetLogProbs(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, table: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        rows = BLOCK_LOGITS.get(states.device.type, 1 << 31) // len(table) + 1
        slopes = states.new_empty(len(states), len(table))  # of a log-probability, by each logit
        found, best = [], []
        for block, own, slope in zip(
            *(t.split(rows) for t in (states, targets, slopes)), strict=True
        ):
            logits = at_least_fp32(block @ table.T)
            highest, likeliest = logits.max(dim=1, keepdim=True)
            wanted = logits.gather(1, own[:, None]) - highest
            total = logits.sub_(highest).exp_().sum(dim=1, keepdim=True)
            slope.copy_(logits.div_(-total).scatter_add_(1, own[:, None], torch.ones_like(total)))
            found.append(wanted - total.log())
            best.append(likeliest)
        ctx.save_for_backward(states, table, slopes)
        return torch.cat(found)[:, 0], torch.cat(best)[:, 0]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor, Tensor, None]:
        states, table, slopes = ctx.saved_tensors
        scale = gradient[:, None]
        return (slopes @ table) * scale, slopes.T @ (states * scale).to(states.dtype), None


def target_log_probs(states: Tensor, table: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """For each of [rows, width] `states`: its target's log-probability, and the likeliest token."""
    device = states.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else table.dtype
    return _TargetLogProbs.apply(states.to(dtype), table.to(dtype), targets)
