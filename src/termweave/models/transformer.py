"""The Transformer block that every network here is built from."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.models.cache import LayerCache

if TYPE_CHECKING:
    from termweave.config.networks import TransformerConfig


@dataclass
class Memory:
    """An encoder's output, as one decoder block attends to it."""

    keys: Tensor  # [batch, heads, length, head size]
    values: Tensor
    bias: Tensor  # added to the attention scores: [batch, 1 or heads, 1 or queries, length]

    def select(self, rows: Tensor) -> Memory:
        return Memory(self.keys[rows], self.values[rows], self.bias[rows])

    def with_bias(self, bias: Tensor) -> Memory:
        return Memory(self.keys, self.values, self.bias + bias)


@dataclass
class Attended:
    """What the last block's cross-attention saw, for the pointer network."""

    weights: Tensor  # [batch, queries, memory length], averaged over heads
    context: Tensor  # [batch, queries, width]


class Embedding(nn.Module):
    """Tokens, sinusoidal positions and segments. The token table is also the output layer."""

    def __init__(self, vocabulary_size: int, segments: int, width: int, dropout: float) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary_size, width)
        self.segments = nn.Embedding(segments, width)
        self.dropout = nn.Dropout(dropout)
        nn.init.normal_(self.tokens.weight, std=width**-0.5)
        nn.init.normal_(self.segments.weight, std=width**-0.5)

    def forward(
        self, tokens: Tensor, positions: Tensor | None = None, segments: Tensor | None = None
    ) -> Tensor:
        states = self.tokens(tokens)
        if segments is not None:
            states = states + self.segments(segments)
        if positions is None:
            positions = torch.arange(tokens.shape[1], device=tokens.device)
        width = states.shape[-1]
        angles = positions[..., None] * _frequencies(width, states.dtype, states.device)
        waves = torch.cat([angles.sin(), angles.cos()], dim=-1)
        return self.dropout(torch.add(waves, states, alpha=width**0.5))


class SelfAttention(nn.Module):
    def __init__(self, shape: TransformerConfig) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.project = nn.Linear(shape.width, 3 * shape.width, bias=False)
        self.out = nn.Linear(shape.width, shape.width, bias=False)

    def forward(self, states: Tensor, mask: Tensor | None, cache: LayerCache | None) -> Tensor:
        """Without a mask, attention is causal."""
        queries, keys, values = _split_heads(self.project(self.norm(states)), 3, self.heads)
        if cache is not None:
            keys, values = cache.extend(keys, values)
        mixed = F.scaled_dot_product_attention(queries, keys, values, mask, is_causal=mask is None)
        return self.out(mixed.transpose(1, 2).flatten(2))


class CrossAttention(nn.Module):
    def __init__(self, shape: TransformerConfig) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.query = nn.Linear(shape.width, shape.width, bias=False)
        self.project = nn.Linear(shape.width, 2 * shape.width, bias=False)
        self.out = nn.Linear(shape.width, shape.width, bias=False)

    def project_kv(self, encoded: Tensor, mask: Tensor) -> Memory:
        keys, values = _split_heads(self.project(encoded), 2, self.heads)
        keys, values = keys.contiguous(), values.contiguous()  # or each step would copy them
        return Memory(keys, values, encoded.new_zeros(mask.shape).masked_fill(~mask, -math.inf))

    def forward(
        self, states: Tensor, memory: Memory, with_weights: bool
    ) -> tuple[Tensor, Tensor | None]:
        (queries,) = _split_heads(self.query(self.norm(states)), 1, self.heads)
        if not (with_weights or memory.bias.requires_grad):
            mixed = F.scaled_dot_product_attention(queries, memory.keys, memory.values, memory.bias)
            return self.out(mixed.transpose(1, 2).flatten(2)), None
        scores = at_least_fp32((queries * queries.shape[-1] ** -0.5) @ memory.keys.mT)
        weights = (scores + memory.bias).softmax(dim=-1)
        mixed = weights.to(memory.values.dtype) @ memory.values
        return self.out(mixed.transpose(1, 2).flatten(2)), weights.mean(1) if with_weights else None


class Block(nn.Module):
    """Pre-norm self-attention, cross-attention (in a decoder) and feed-forward layer."""

    def __init__(self, shape: TransformerConfig, dropout: float, in_decoder: bool) -> None:
        super().__init__()
        self.attention = SelfAttention(shape)
        self.cross = CrossAttention(shape) if in_decoder else None
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(shape.width),
            nn.Linear(shape.width, shape.feed_forward, bias=False),
            nn.ReLU(inplace=True),
            nn.Linear(shape.feed_forward, shape.width, bias=False),
        )
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        states: Tensor,
        mask: Tensor | None,
        memory: Memory | None = None,
        cache: LayerCache | None = None,
        with_weights: bool = False,
    ) -> tuple[Tensor, Attended | None]:
        attended = None
        states = self._add(states, self.attention(states, mask, cache))
        if self.cross is not None:
            context, weights = self.cross(states, memory, with_weights)
            attended = None if weights is None else Attended(weights, context)
            states = self._add(states, context)
        return self._add(states, self.feed_forward(states)), attended

    def _add(self, states: Tensor, branch: Tensor) -> Tensor:
        return states + (self.dropout(branch) if self.training else branch)


class Encoder(nn.Module):
    def __init__(self, shape: TransformerConfig, dropout: float) -> None:
        super().__init__()
        blocks = (Block(shape, dropout, in_decoder=False) for _ in range(shape.encoder_layers))
        self.blocks = nn.ModuleList(blocks)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        for block in self.blocks:
            states, _ = block(states, mask)
        return self.norm(states)


class Decoder(nn.Module):
    def __init__(self, shape: TransformerConfig, dropout: float) -> None:
        super().__init__()
        blocks = (Block(shape, dropout, in_decoder=True) for _ in range(shape.decoder_layers))
        self.blocks = nn.ModuleList(blocks)
        self.norm = nn.LayerNorm(shape.width)

    def project_kv(self, encoded: Tensor, mask: Tensor) -> list[Memory]:
        crosses = (layer for layer in self.modules() if isinstance(layer, CrossAttention))
        return [cross.project_kv(encoded, mask) for cross in crosses]

    def forward(
        self,
        states: Tensor,
        memories: list[Memory],
        mask: Tensor | None = None,
        caches: list[LayerCache] | None = None,
    ) -> tuple[Tensor, Attended]:
        for index, (block, memory) in enumerate(zip(self.blocks, memories, strict=True)):
            cache = caches[index] if caches else None
            states, attended = block(states, mask, memory, cache, index == len(memories) - 1)
        return self.norm(states), attended


def at_least_fp32(values: Tensor) -> Tensor:
    return values.to(torch.promote_types(values.dtype, torch.float32))


@cache
def _frequencies(width: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    steps = torch.arange(0, width, 2, device=device, dtype=dtype)
    return torch.exp(steps * (-math.log(10_000) / width))


def _split_heads(states: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
    """[batch, length, parts * width] to `parts` of [batch, heads, length, head size]."""
    return states.unflatten(-1, (parts, heads, -1)).permute(2, 0, 3, 1, 4).unbind()
