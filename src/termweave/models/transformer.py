"""The Transformer block that every network here is built from."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.models.layouts import PADDED, Layout, Packed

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


@dataclass(frozen=True)
class Variant:
    """How a pretrained family's blocks differ from ours."""

    norm: Callable[[int], nn.Module] = nn.LayerNorm
    norm_first: bool = True  # or each norm follows its residual sum, and none ends the stack
    bias: bool = False
    activation: Callable[[], nn.Module] = lambda: nn.ReLU(inplace=True)
    gated: bool = False  # the activation then reads two halves, and gives one
    attention_width: int = 0  # of all heads together, if that is not the model's width

    def first_norm(self, width: int) -> nn.Module:
        return self.norm(width) if self.norm_first else nn.Identity()


OURS = Variant()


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
        width = int(states.shape[-1])
        angles = positions[..., None] * _frequencies(width, states.dtype, states.device)
        waves = torch.cat([angles.sin(), angles.cos()], dim=-1)
        return self.dropout(torch.add(waves, states, alpha=width**0.5))


class SelfAttention(nn.Module):
    def __init__(self, shape: TransformerConfig, variant: Variant) -> None:
        super().__init__()
        self.heads, inner = shape.heads, variant.attention_width or shape.width
        self.norm = variant.first_norm(shape.width)
        self.project = nn.Linear(shape.width, 3 * inner, variant.bias)
        self.out: nn.Module = nn.Linear(inner, shape.width, variant.bias)

    def forward(
        self, states: Tensor, mask: Tensor | None, cache: list[Tensor] | None, layout: Layout
    ) -> Tensor:
        """Without a mask, attention is causal. The new keys and values are written to `cache`."""
        projected = self.project(self.norm(states))
        if cache is None:
            queries, keys, values = layout.split_heads(projected, 3, self.heads)
        else:
            assert isinstance(layout, Packed)
            queries = layout.write(cache, projected)
            keys, values = cache
        return self.out(layout.join_heads(_attend(queries, keys, values, mask)))


class CrossAttention(nn.Module):
    def __init__(self, shape: TransformerConfig, variant: Variant) -> None:
        super().__init__()
        self.heads, inner = shape.heads, variant.attention_width or shape.width
        self.norm = variant.first_norm(shape.width)
        self.query = nn.Linear(shape.width, inner, variant.bias)
        self.project = nn.Linear(shape.width, 2 * inner, variant.bias)
        self.out = nn.Linear(inner, shape.width, variant.bias)

    def project_kv(self, encoded: Tensor, bias: Tensor, layout: Layout) -> Memory:
        keys, values = layout.split_heads(self.project(encoded), 2, self.heads)
        return Memory(keys.contiguous(), values.contiguous(), bias)  # or each step would copy them

    def forward(
        self, states: Tensor, memory: Memory, with_weights: bool, layout: Layout
    ) -> tuple[Tensor, Tensor | None]:
        (queries,) = layout.split_heads(self.query(self.norm(states)), 1, self.heads)
        if not (with_weights or memory.bias.requires_grad):
            mixed = _attend(queries, memory.keys, memory.values, memory.bias)
            return self.out(layout.join_heads(mixed)), None
        weights = _attention_weights(queries, memory.keys, memory.bias)
        mixed = layout.join_heads(weights.to(memory.values.dtype) @ memory.values)
        return self.out(mixed), layout.pack(weights.mean(1)) if with_weights else None


class Block(nn.Module):
    """Self-attention, cross-attention (in a decoder) and a feed-forward layer."""

    def __init__(
        self, shape: TransformerConfig, dropout: float, in_decoder: bool, variant: Variant
    ) -> None:
        super().__init__()
        self.attention = SelfAttention(shape, variant)
        self.cross = CrossAttention(shape, variant) if in_decoder else None
        self.feed_forward = nn.Sequential(
            variant.first_norm(shape.width),
            nn.Linear(shape.width, shape.feed_forward * (1 + variant.gated), variant.bias),
            variant.activation(),
            nn.Linear(shape.feed_forward, shape.width, variant.bias),
        )
        self.dropout = nn.Dropout(dropout)
        layers = (
            () if variant.norm_first else ("attention", *["cross"] * in_decoder, "feed_forward")
        )
        self.norms_after = nn.ModuleDict({name: variant.norm(shape.width) for name in layers})

    def forward(
        self,
        states: Tensor,
        mask: Tensor | None,
        layout: Layout,
        memory: Memory | None = None,
        cache: list[Tensor] | None = None,
        with_weights: bool = False,
    ) -> tuple[Tensor, Attended | None]:
        attended = None
        states = self._add(states, self.attention(states, mask, cache, layout), "attention")
        if self.cross is not None:
            context, weights = self.cross(states, memory, with_weights, layout)
            attended = None if weights is None else Attended(weights, context)
            states = self._add(states, context, "cross")
        return self._add(states, self.feed_forward(states), "feed_forward"), attended

    def _add(self, states: Tensor, branch: Tensor, layer: str) -> Tensor:
        states = states + (self.dropout(branch) if self.training else branch)
        return self.norms_after[layer](states) if self.norms_after else states


class Encoder(nn.Module):
    def __init__(self, shape: TransformerConfig, dropout: float, variant: Variant = OURS) -> None:
        super().__init__()
        blocks = (Block(shape, dropout, False, variant) for _ in range(shape.encoder_layers))
        self.blocks = nn.ModuleList(blocks)
        self.norm = variant.first_norm(shape.width)

    def forward(self, states: Tensor, mask: Tensor, layout: Layout = PADDED) -> Tensor:
        for block in self.blocks:
            states, _ = block(states, mask, layout)
        return self.norm(states)


class Decoder(nn.Module):
    def __init__(self, shape: TransformerConfig, dropout: float, variant: Variant = OURS) -> None:
        super().__init__()
        blocks = (Block(shape, dropout, True, variant) for _ in range(shape.decoder_layers))
        self.blocks = nn.ModuleList(blocks)
        self.norm = variant.first_norm(shape.width)

    def project_kv(self, encoded: Tensor, mask: Tensor, layout: Layout = PADDED) -> list[Memory]:
        crosses = (layer for layer in self.modules() if isinstance(layer, CrossAttention))
        bias = as_bias(mask, encoded)
        return [cross.project_kv(encoded, bias, layout) for cross in crosses]

    def forward(
        self,
        states: Tensor,
        memories: list[Memory],
        mask: Tensor | None = None,
        cache: list[Tensor] | None = None,
        with_weights: bool = True,
        layout: Layout = PADDED,
    ) -> tuple[Tensor, Attended]:
        """`cache` has the keys and the values of each block in turn, and is written in place."""
        for index, (block, memory) in enumerate(zip(self.blocks, memories, strict=True)):
            own = cache and cache[2 * index : 2 * index + 2]
            is_last = index == len(memories) - 1
            states, attended = block(states, mask, layout, memory, own, with_weights and is_last)
            if cache and own:
                cache[2 * index : 2 * index + 2] = own
        return self.norm(states), attended


def as_bias(mask: Tensor, like: Tensor) -> Tensor:
    """Turn a mask of what may be attended to into a term for the attention scores."""
    return torch.where(mask, 0.0, -math.inf).to(like.dtype)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    # Exported, the fused operation copies the keys twice more. On a CPU its backward pass is slow.
    is_exported = mask is not None and torch.jit.is_tracing()
    if not (is_exported or (queries.requires_grad and queries.is_cpu)):
        return F.scaled_dot_product_attention(queries, keys, values, mask, is_causal=mask is None)
    if mask is None:
        mask = torch.ones(queries.shape[2], keys.shape[2], dtype=torch.bool).tril()
    bias = as_bias(mask, queries) if mask.dtype == torch.bool else mask
    return _attention_weights(queries, keys, bias).to(values.dtype) @ values


def _attention_weights(queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    scores = (queries * int(queries.shape[-1]) ** -0.5) @ keys.transpose(2, 3)
    return (at_least_fp32(scores) + bias).softmax(dim=-1)


def at_least_fp32(values: Tensor) -> Tensor:
    return values.to(torch.promote_types(values.dtype, torch.float32))


def _frequencies(width: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    steps = torch.arange(0, width, 2, device=device, dtype=dtype)
    return torch.exp(steps * (-math.log(10_000) / width))
