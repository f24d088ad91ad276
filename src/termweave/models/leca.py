"""LeCA (Chen et al. 2020): a Transformer that reads the terms after the source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from termweave.arrays import pad_array
from termweave.models.hints import CopyHints, biases
from termweave.models.layouts import PADDED, Layout, Packed
from termweave.models.network import Network
from termweave.models.steps import Step, empty_cache, flattened, unflattened
from termweave.models.tensors import attention_mask, pad, to_device
from termweave.models.transformer import Attended, Memory, as_bias
from termweave.text.leca_inputs import TERM_POSITION
from termweave.text.tokens import BOS, EOS, PAD, SEP

if TYPE_CHECKING:
    from termweave.config.networks import ModelConfig


class LecaExample(NamedTuple):
    inputs: list[int]
    target: list[int]


class Leca(Network):
    def __init__(self, config: ModelConfig, dropout: float = 0.0) -> None:
        super().__init__(config, dropout)
        shape = config.shape
        self.hints = CopyHints(shape.decoder_layers, shape.heads) if config.copy_hints else None

    def encode(self, inputs: Tensor, layout: Layout = PADDED) -> list[Memory]:
        is_separator = inputs == SEP
        term = is_separator.long().cumsum(dim=1)  # 0 in the source
        index = torch.arange(inputs.shape[1], device=inputs.device)
        # A term starts at the first place that has its number. ONNX has no cummax.
        term_start = (term[:, None, :] < term[:, :, None]).sum(dim=2)
        positions = torch.where(term > 0, TERM_POSITION + index - term_start, index)
        # Terms beyond those seen in training reuse the segments, so any number fits.
        segments = torch.where(term > 0, 1 + (term - 1) % (self.config.segments - 1), 0)
        mask = attention_mask(inputs)
        embedded = self.embedding(*map(layout.pack, (inputs, positions, segments)))
        return self.decoder.project_kv(self.encoder(embedded, mask, layout), mask, layout)

    def forward(self, examples: Sequence[LecaExample], smoothing: float) -> Tensor:
        """The loss, summed over the target tokens."""
        inputs, states, attended = self._teacher_force(examples)
        targets = pad_array([[*example.target, EOS] for example in examples])
        places = to_device(np.flatnonzero(targets != PAD), self.device)
        labels = to_device(targets, self.device)
        return self.pointer.loss(states, attended, inputs, self.table, labels, places, smoothing)[0]

    def start(self, inputs: Tensor, mask: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        memories = self.encode(inputs, Packed(mask))
        hints = [self.hints(inputs)] if self.hints else []
        return [*flattened(memories), inputs, *hints], empty_cache(memories)

    def step(self, step: Step, layout: Packed, memory: list[Tensor], cache: list[Tensor]) -> Tensor:
        memories, (inputs, *hints) = unflattened(memory, len(self.decoder.blocks))
        if hints:
            is_input = (step.history[:, :, None] == inputs[:, None, :]).to(hints[0].dtype)
            written = step.visible.to(is_input.dtype) @ is_input > 0
            memories = _hinted(
                memories, hints[0], step.tokens[:, :, None] == inputs[:, None, :], written
            )
        embedded = self.embedding(layout.pack(step.tokens), layout.pack(step.positions))
        bias = as_bias(step.visible[:, None], embedded)
        states, attended = self.decoder(embedded, memories, bias, cache, layout=layout)
        return self.predict(states, attended, inputs[layout.sentences[:, 0]])

    def _teacher_force(self, examples: Sequence[LecaExample]) -> tuple[Tensor, Tensor, Attended]:
        inputs = pad([example.inputs for example in examples], self.device)
        prefixes = pad([[BOS, *example.target] for example in examples], self.device)
        latest = prefixes[:, :, None] == inputs[:, None, :]
        hints = self.hints(inputs) if self.hints else None
        memories = _hinted(self.encode(inputs), hints, latest, latest.cumsum(dim=1) > 0)
        states, attended = self.decoder(self.embedding(prefixes), memories)
        return inputs, states, attended


def _hinted(
    memories: list[Memory], hints: Tensor | None, latest: Tensor, written: Tensor
) -> list[Memory]:
    if hints is None:
        return memories
    return list(map(Memory.with_bias, memories, biases(hints, latest, written)))
