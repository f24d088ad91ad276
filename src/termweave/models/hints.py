"""Copy hints: facts about the input that cross-attention would otherwise need long to learn."""

import torch
from torch import Tensor, nn

from termweave.text.tokens import FIRST_SLOT, SEP

HINTS = 6
# The weights must reach several units within a short training, at the rate of all others.
GAIN = 8.0


class CopyHints(nn.Module):
    """A learnt bias on each head's attention to an input token, in the source or in a term.

    It depends on whether the token comes next after the one just written, whether the output
    already has it, and whether it opens a term that the output has not begun.
    """

    def __init__(self, layers: int, heads: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(layers * heads * HINTS))
        self._layout = (layers, heads, HINTS)

    def forward(self, inputs: Tensor) -> Tensor:
        """[batch, 3, layers, heads, 1, input length]: the terms of the sum that `biases` makes."""
        in_term = (inputs == SEP).long().cumsum(dim=1) > 0
        opens_term, is_text = (inputs == SEP).roll(1, dims=1), inputs >= FIRST_SLOT
        kinds = [in_term & is_text, ~in_term, in_term, ~in_term, opens_term, in_term & ~is_text]
        weights = GAIN * self.weights.view(self._layout).permute(2, 0, 1)
        hints = torch.stack(kinds)[:, :, None, None, None] * weights[:, None, :, :, None, None]
        next_in_term, next_in_source, in_term_written, source_written, unbegun, term_over = hints
        if_next = next_in_term + next_in_source + term_over
        return torch.stack([unbegun, if_next, in_term_written + source_written - unbegun], dim=1)


def biases(hints: Tensor, latest: Tensor, written: Tensor) -> tuple[Tensor, ...]:
    """For each layer, [batch, heads, queries, input length].

    Both `latest` and `written` are [batch, queries, input length], and mark the input tokens that
    equal the query's own token, or any token up to it.
    """
    always, if_next, if_written = hints.unbind(dim=1)
    is_next, is_written = (m[:, None, None].to(hints.dtype) for m in (latest.roll(1, 2), written))
    return always.addcmul(if_next, is_next).addcmul_(if_written, is_written).unbind(dim=1)
