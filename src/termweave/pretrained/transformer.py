"""A pretrained model's weights in our Transformer, which is what decodes."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from termweave.models.layouts import Packed
from termweave.models.steps import Step, empty_cache, flattened, unflattened
from termweave.models.transformer import Decoder, Encoder, Variant, as_bias, at_least_fp32
from termweave.pretrained.families import Family, family_of
from termweave.pretrained.inputs import TARGET_SIDE
from termweave.pretrained.network import PretrainedNetwork


class RmsNorm(nn.Module):
    """T5's norm. Its gain is folded into the next layer, where rounding harms it least."""

    def __init__(self, epsilon: float, _width: int) -> None:
        super().__init__()
        self.epsilon = epsilon

    def forward(self, states: Tensor) -> Tensor:
        return states / (states.pow(2).mean(dim=-1, keepdim=True) + self.epsilon).sqrt()


class Gated(nn.Module):
    def __init__(self, activation: nn.Module, width: int) -> None:
        super().__init__()
        self.activation, self.width = activation, width

    def forward(self, states: Tensor) -> Tensor:
        gates, values = states.split(self.width, dim=-1)
        return self.activation(gates) * values


class Side(nn.Module):
    """The embeddings of the encoder or the decoder, and T5's bias by distance."""

    def __init__(self, family: Family, stack: Any, tokens: nn.Parameter) -> None:
        super().__init__()
        self.tokens, self.scale = tokens, family.embedding_scale(stack)
        self.positions, self.by_distance = family.positions(stack), family.bias_by_distance(stack)
        self.norm = getattr(stack, "layernorm_embedding", nn.Identity())

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        states = nn.functional.embedding(tokens, self.tokens)
        if self.positions is None:
            return states
        # A great many terms go on at the model's last position.
        places = positions.clamp(max=int(self.positions.shape[0]) - 1)
        return self.norm(states * self.scale + nn.functional.embedding(places, self.positions))

    def attention_bias(self, mask: Tensor, queries: Tensor, keys: Tensor, like: Tensor) -> Tensor:
        """Return [B, 1 or heads, queries, keys], from the positions of the two."""
        if self.by_distance is None:
            return as_bias(mask, like)
        farthest = int(self.by_distance.shape[0]) // 2
        distances = (keys[:, None, :] - queries[:, :, None]).clamp(-farthest, farthest) + farthest
        bias = nn.functional.embedding(distances, self.by_distance).permute(0, 3, 1, 2)
        return bias + as_bias(mask, like)


class PretrainedTransformer(nn.Module):
    @torch.no_grad()
    def __init__(self, network: PretrainedNetwork) -> None:
        super().__init__()
        family, (encoder, decoder) = family_of(network), network.stacks
        source, target = encoder.embed_tokens.source.weight, decoder.embed_tokens.weight
        is_shared = source.data_ptr() == target.data_ptr()
        self._target_offset = 0 if is_shared else len(source)
        self.source = Side(
            family, encoder, target if is_shared else nn.Parameter(torch.cat([source, target]))
        )
        self.target = Side(family, decoder, target)
        self.encoder = _stack(Encoder, family, encoder)
        self.decoder = _stack(Decoder, family, decoder)
        self.output = family.output_layer(decoder)

    def start(self, inputs: Tensor, mask: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        inputs = torch.where(
            inputs < TARGET_SIDE, inputs, inputs - TARGET_SIDE + self._target_offset
        )
        positions = torch.arange(inputs.shape[1], device=inputs.device)[None]
        layout, mask = Packed(mask), mask[:, None, None]
        states = self.source(layout.pack(inputs), layout.pack(positions.expand_as(inputs)))
        bias = self.source.attention_bias(mask, positions, positions, states)
        memories = self.decoder.project_kv(self.encoder(states, bias, layout), mask, layout)
        return flattened(memories), empty_cache(memories)

    def step(self, step: Step, layout: Packed, memory: list[Tensor], cache: list[Tensor]) -> Tensor:
        memories, _ = unflattened(memory, len(self.decoder.blocks))
        states = self.target(layout.pack(step.tokens), layout.pack(step.positions))
        positions = step.positions, step.history_positions
        bias = self.target.attention_bias(step.visible[:, None], *positions, states)
        states, _ = self.decoder(states, memories, bias, cache, with_weights=False, layout=layout)
        return at_least_fp32(self.output(states)).softmax(dim=-1)


def _stack(kind: Callable[..., Any], family: Family, stack: Any) -> Any:
    """Build our encoder or decoder, and give it the weights and the adapters of the model's."""
    sizes = family.sizes(stack)
    activation = (
        partial(Gated, sizes.activation, sizes.feed_forward)
        if sizes.gated
        else lambda: sizes.activation
    )
    norm = partial(RmsNorm, sizes.rms_epsilon) if sizes.rms_epsilon else nn.LayerNorm
    variant = Variant(
        norm, sizes.norm_first, sizes.bias, activation, sizes.gated, sizes.attention_width
    )
    shape = SimpleNamespace(
        **sizes._asdict(), encoder_layers=sizes.layers, decoder_layers=sizes.layers
    )
    with torch.device("meta"):
        ours = kind(shape, 0.0, variant)
    ours.load_state_dict(family.weights(stack), assign=True)
    for block, (first, second) in zip(ours.blocks, family.adapters(stack), strict=False):
        block.attention.out = nn.Sequential(block.attention.out, first)
        block.feed_forward.append(second)
    return ours
