"""Where each family of Hugging Face translators keeps its weights, by our Transformer's names."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from termweave.pretrained.network import PretrainedNetwork


class Sizes(NamedTuple):
    width: int
    heads: int
    attention_width: int
    feed_forward: int
    layers: int
    activation: nn.Module
    gated: bool
    bias: bool
    norm_first: bool
    rms_epsilon: float  # 0 for a LayerNorm


class Family:
    """Marian, FSMT, M2M100 and mBART, which all descend from fairseq's Transformer."""

    def __init__(self, network: PretrainedNetwork) -> None:
        self.network, self.config = network, network.config

    def layers(self, stack: Any) -> Sequence[Any]:
        return stack.layers

    def sizes(self, stack: Any) -> Sizes:
        layer, width = stack.layers[0], self.config.d_model
        function = layer.activation_fn
        sizes = width, layer.self_attn.num_heads, width, layer.fc1.out_features, len(stack.layers)
        return Sizes(*sizes, function, False, True, self._norm_first(), 0)

    def embedding_scale(self, stack: Any) -> float:
        return self.config.d_model**0.5 if self.config.scale_embedding else 1.0

    def positions(self, stack: Any) -> nn.Parameter | None:
        """All but Marian keep their first rows for padding."""
        own = stack.embed_positions
        skipped = {"marian": 0, "mbart": 2}.get(
            self.config.model_type, self.config.pad_token_id + 1
        )
        table = own.weights if self.config.model_type == "m2m_100" else own.weight
        return nn.Parameter(table[skipped:].clone())

    def bias_by_distance(self, stack: Any) -> nn.Parameter | None:
        return None

    def output_layer(self, decoder: Any) -> nn.Module:
        model = self.network.model
        weight = (getattr(model, "lm_head", None) or decoder.output_projection).weight
        bias = getattr(model, "final_logits_bias", torch.zeros(1)).flatten()
        return _linear(weight, bias if bias.any() else None)

    def weights(self, stack: Any) -> dict[str, Tensor]:
        weights = {
            f"blocks.{number}.{name}": weight
            for number, layer in enumerate(self.layers(stack))
            for name, weight in self._block_weights(layer)
        }
        norm = getattr(stack, "layer_norm", None)
        return weights | (dict(_joined("norm", norm)) if norm else {})

    def adapters(self, stack: Any) -> Iterator[tuple[nn.Module, nn.Module]]:
        """Yield each block's two, if the model has any."""
        adapted = self.network.adapted
        for layer in self.layers(stack) if adapted else ():
            first, second = (adapted[own] for own in layer.modules() if own in adapted)
            yield first, second

    def _norm_first(self) -> bool:
        return self.config.model_type in ("m2m_100", "mbart")

    def _block_weights(self, layer: Any) -> Iterator[tuple[str, Tensor]]:
        own, cross = layer.self_attn, getattr(layer, "encoder_attn", None)
        names = "attention.norm", "cross.norm", "feed_forward.0"
        if not self._norm_first():
            names = "norms_after.attention", "norms_after.cross", "norms_after.feed_forward"
        yield from _joined(names[0], layer.self_attn_layer_norm)
        yield from _joined("attention.project", own.q_proj, own.k_proj, own.v_proj)
        yield from _joined("attention.out", own.out_proj)
        if cross:
            yield from _joined(names[1], layer.encoder_attn_layer_norm)
            yield from _joined("cross.query", cross.q_proj)
            yield from _joined("cross.project", cross.k_proj, cross.v_proj)
            yield from _joined("cross.out", cross.out_proj)
        yield from _joined(names[2], layer.final_layer_norm)
        yield from _joined("feed_forward.1", layer.fc1)
        yield from _joined("feed_forward.3", layer.fc2)


class T5(Family):
    """Its attention scores are not scaled, and its norms have a gain alone."""

    def layers(self, stack: Any) -> Sequence[Any]:
        return stack.block

    def sizes(self, stack: Any) -> Sizes:
        own, function = self.config, stack.block[0].layer[-1].DenseReluDense.act
        sizes = own.d_model, own.num_heads, own.num_heads * own.d_kv, own.d_ff, len(stack.block)
        return Sizes(*sizes, function, own.is_gated_act, False, True, own.layer_norm_epsilon)

    def embedding_scale(self, stack: Any) -> float:
        return 1.0

    def positions(self, stack: Any) -> nn.Parameter | None:
        return None

    def bias_by_distance(self, stack: Any) -> nn.Parameter | None:
        """Return [2 * farthest + 1, heads], from the farthest key before a query on."""
        farthest = self.config.relative_attention_max_distance
        bias = stack.block[0].layer[0].SelfAttention.compute_bias(farthest + 1, 2 * farthest + 1)
        return nn.Parameter(bias[0, :, farthest].T.contiguous())

    def output_layer(self, decoder: Any) -> nn.Module:
        scale = self.config.d_model**-0.5 if self.config.scale_decoder_outputs else 1.0
        return _linear(self.network.model.lm_head.weight * decoder.final_layer_norm.weight * scale)

    def _block_weights(self, layer: Any) -> Iterator[tuple[str, Tensor]]:
        first, *middle, last = layer.layer
        own, scale, gain = first.SelfAttention, self.config.d_kv**0.5, first.layer_norm.weight
        yield (
            "attention.project.weight",
            torch.cat([own.q.weight * scale, own.k.weight, own.v.weight]) * gain,
        )
        yield "attention.out.weight", own.o.weight
        for part in middle:
            cross, encoder_gain = (
                part.EncDecAttention,
                self.network.stacks[0].final_layer_norm.weight,
            )
            yield "cross.query.weight", cross.q.weight * scale * part.layer_norm.weight
            yield "cross.project.weight", torch.cat([cross.k.weight, cross.v.weight]) * encoder_gain
            yield "cross.out.weight", cross.o.weight
        dense = last.DenseReluDense
        inner = [dense.wi_0, dense.wi_1] if self.config.is_gated_act else [dense.wi]
        yield (
            "feed_forward.1.weight",
            torch.cat([own.weight for own in inner]) * last.layer_norm.weight,
        )
        yield "feed_forward.3.weight", dense.wo.weight


def family_of(network: PretrainedNetwork) -> Family:
    return (T5 if network.config.model_type == "t5" else Family)(network)


def _joined(name: str, *layers: Any) -> Iterator[tuple[str, Tensor]]:
    for part in ("weight", "bias"):
        tensors = [getattr(layer, part) for layer in layers]
        yield f"{name}.{part}", torch.cat(tensors) if len(tensors) > 1 else tensors[0]


def _linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], len(weight), bias=False, device="meta")
    layer.weight = weight if isinstance(weight, nn.Parameter) else nn.Parameter(weight)
    if bias is not None:
        layer.bias = nn.Parameter(bias)
    return layer
