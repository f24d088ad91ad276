"""The pointer network: a gate mixes the vocabulary's softmax with copying from the input."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.models.output_layer import target_log_probs
from termweave.models.transformer import Attended, at_least_fp32
from termweave.text.tokens import FIRST_SLOT

TINY = 1e-12


class Pointer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * width, 1)

    def probabilities(
        self, states: Tensor, attended: Attended, inputs: Tensor, logits: Tensor
    ) -> Tensor:
        """[batch, queries, vocabulary], for the `inputs` that the attention ranges over."""
        gate = self._gate_logits(states, attended).sigmoid()[..., None]
        generated = at_least_fp32(logits).softmax(dim=-1) * gate
        copied = _copy_weights(attended, inputs) * (1 - gate)
        return generated.scatter_add_(2, inputs[:, None].expand_as(copied), copied)

    def loss(
        self,
        states: Tensor,
        attended: Attended,
        inputs: Tensor,
        table: Tensor,
        targets: Tensor,
        places: Tensor,
        smoothing: float,
    ) -> tuple[Tensor, Tensor]:
        """The summed loss at `places`, and the output layer's likeliest token at each.

        `places` index the flattened `targets`. Only the target's copy mass is needed. The mixing
        is done in fp32 log space.
        """
        is_target = inputs[:, None, :] == targets[:, :, None]
        copied = (_copy_weights(attended, inputs) * is_target).sum(dim=-1).flatten()[places]
        gate = self._gate_logits(states, attended).flatten()[places]
        states, targets = states.flatten(0, 1).index_select(0, places), targets.flatten()[places]
        generated, likeliest = target_log_probs(states, table, targets)
        likelihood = torch.logaddexp(
            F.logsigmoid(gate) + generated, F.logsigmoid(-gate) + (copied + TINY).log()
        )
        # The mean log-probability of all tokens, without another pass over the vocabulary.
        uniform = generated + (states * (table.mean(dim=0) - F.embedding(targets, table))).sum(-1)
        return -((1 - smoothing) * likelihood + smoothing * uniform).sum(), likeliest

    def _gate_logits(self, states: Tensor, attended: Attended) -> Tensor:
        joined = torch.cat([attended.context.to(states.dtype), states], dim=-1)
        return at_least_fp32(self.gate(joined))[..., 0]


def _copy_weights(attended: Attended, inputs: Tensor) -> Tensor:
    """The attention without padding, separators and the end mark, summing to one again."""
    weights = attended.weights * (inputs >= FIRST_SLOT)[:, None]
    return weights / (weights.sum(dim=-1, keepdim=True) + TINY)
