"""How a batch's tokens are laid out between attention layers: padded, or packed without gaps.

Attention always sees a grid of B sentences by Q places, in H heads. N of its places hold a token.
"""

from functools import cache as memoised
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


class Layout:
    """States are the grid itself, [B, Q, width], as in training."""

    def pack(self, grid: Tensor) -> Tensor:
        """Lay out [B, Q, ...] values as the states are."""
        return grid

    def split_heads(self, states: Tensor, parts: int, heads: int) -> list[Tensor]:
        """Turn states of `parts` widths into `parts` of [B, H, Q, head size]."""
        size = int(states.shape[-1]) // (parts * heads)
        split = states.view(states.shape[0], -1, parts * heads, size).transpose(1, 2)
        return list(split.split(heads, dim=1)) if parts > 1 else [split]

    def join_heads(self, mixed: Tensor) -> Tensor:
        width = int(mixed.shape[1]) * int(mixed.shape[3])
        return mixed.transpose(1, 2).reshape(mixed.shape[0], -1, width)


PADDED = Layout()


class Packed(Layout):
    """States are [N, 1, width], so padding and dropped hypotheses cost no matrix products."""

    def __init__(self, is_used: Tensor, entries: Tensor | None = None) -> None:
        """Both are [B, Q]. `entries` says where in a cache each token is to be written."""
        self._places, length = is_used.reshape(-1).nonzero(), is_used.shape[1]
        columns = self._places % length
        self.sentences = torch.div(self._places, length, rounding_mode="trunc")  # [N, 1]
        # An empty place reads some other token, and nothing reads its result.
        self._tokens = (is_used.reshape(-1).long().cumsum(dim=0) - 1).clamp(min=0).view_as(is_used)
        # Every layer asks for the same indices.
        self._by_place = memoised(partial(_rows_by_place, self._tokens))
        self._by_token = memoised(partial(_rows_by_token, self.sentences, columns, length))
        if entries is not None:
            self._in_cache = memoised(partial(_cache_indices, self.sentences, self.pack(entries)))

    def pack(self, grid: Tensor) -> Tensor:
        return (grid.flatten(0, 1) if grid.ndim > 2 else grid.reshape(-1))[self._places]

    def unpack(self, packed: Tensor) -> Tensor:
        """Turn [N, 1, any] values into [B, Q, any]."""
        return F.embedding(self._tokens, packed.flatten(1))

    def split_heads(self, states: Tensor, parts: int, heads: int) -> list[Tensor]:
        return [self._part(states, part, parts, heads) for part in range(parts)]

    def join_heads(self, mixed: Tensor) -> Tensor:
        heads, size = int(mixed.shape[1]), int(mixed.shape[3])
        joined = F.embedding(self._by_token(heads), mixed.reshape(-1, size))
        return joined.view(-1, 1, heads * size)

    def write(self, cache: list[Tensor], projected: Tensor) -> Tensor:
        """Write the keys and values of `projected` into `cache`, and return its queries."""
        heads, size = int(cache[0].shape[1]), int(cache[0].shape[3])
        parts, where = projected.view(-1, 3, heads, size), self._in_cache(heads)
        cache[:] = [_Write.apply(own, where, parts[:, n]) for n, own in enumerate(cache, 1)]
        return self._part(projected, 0, 3, heads)

    def _part(self, states: Tensor, part: int, parts: int, heads: int) -> Tensor:
        rows = states.view(-1, int(states.shape[-1]) // (parts * heads))
        return F.embedding(self._by_place(part, parts, heads), rows)


def _rows_by_place(tokens: Tensor, part: int, parts: int, heads: int) -> Tensor:
    """[B, H, Q]: the row of each head, among those of all tokens and parts."""
    within = torch.arange(part * heads, (part + 1) * heads, device=tokens.device)
    return tokens[:, None] * (parts * heads) + within[:, None]


def _rows_by_token(sentences: Tensor, columns: Tensor, length: int, heads: int) -> Tensor:
    """[N, H]: the row of each head, among those of the grid."""
    by_head = sentences * heads + torch.arange(heads, device=sentences.device)
    return by_head * length + columns


def _cache_indices(sentences: Tensor, entries: Tensor, heads: int) -> Tensor:
    """[N, H, 3]: a sentence, a head and an entry."""
    by_token = torch.cat([sentences, 0 * entries, entries], dim=1)
    return by_token[:, None] + F.pad(torch.arange(heads, device=entries.device)[:, None], (1, 1))


class _Write(torch.autograd.Function):
    """Assignment in place, which exports as one operation and not as a dozen."""

    @staticmethod
    def forward(_: Any, cache: Tensor, indices: Tensor, values: Tensor) -> Tensor:
        return cache.index_put_(indices.unbind(dim=-1), values.to(cache.dtype))

    @staticmethod
    def symbolic(graph: Any, *inputs: Any) -> Any:
        return graph.op("ScatterND", *inputs).setType(inputs[0].type())
