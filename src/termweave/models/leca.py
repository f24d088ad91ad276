"""LeCA (Chen et al. 2020): a Transformer that reads the terms after the source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from termweave.models.cache import BeamCache
from termweave.models.hints import CopyHints, biases
from termweave.models.network import Network
from termweave.models.tensors import NextToken, attention_mask, pad, pad_array, to_device
from termweave.models.transformer import Attended, Memory
from termweave.text.tokens import BOS, EOS, PAD, SEP, TERM_END, TERM_START

if TYPE_CHECKING:
    from termweave.config.networks import ModelConfig

TERM_POSITION = 1024  # where each term's positions start, above any source's


class LecaExample(NamedTuple):
    inputs: list[int]
    target: list[int]


def with_terms(source: Sequence[int], terms: Sequence[Sequence[int]]) -> list[int]:
    """Return the encoder's input: `source <sep> term <sep> term … <eos>`."""
    return [*source, *(token for term in terms for token in (SEP, *term)), EOS]


def inline_term(term: Sequence[int], ending: Sequence[int]) -> list[int]:
    """Return what replaces a term's source side: the term in marks, then the source's ending."""
    return [TERM_START, *term, TERM_END, *ending]


class Leca(Network):
    def __init__(self, config: ModelConfig, dropout: float = 0.0) -> None:
        super().__init__(config, dropout)
        shape = config.shape
        self.hints = CopyHints(shape.decoder_layers, shape.heads) if config.copy_hints else None

    def encode(self, inputs: Tensor) -> list[Memory]:
        is_separator = inputs == SEP
        term = is_separator.cumsum(dim=1)  # 0 in the source
        index = torch.arange(inputs.shape[1], device=inputs.device)
        term_start = (index * is_separator).cummax(dim=1).values
        positions = torch.where(term > 0, TERM_POSITION + index - term_start, index)
        # Terms beyond those seen in training reuse the segments, so any number fits.
        segments = torch.where(term > 0, 1 + (term - 1) % (self.config.segments - 1), 0)
        mask = attention_mask(inputs)
        encoded = self.encoder(self.embedding(inputs, positions, segments), mask)
        return self.decoder.project_kv(encoded, mask)

    def forward(self, examples: Sequence[LecaExample], smoothing: float) -> Tensor:
        """The loss, summed over the target tokens."""
        inputs, states, attended = self._teacher_force(examples)
        targets = pad_array([[*example.target, EOS] for example in examples])
        places = to_device(np.flatnonzero(targets != PAD), self.device)
        labels = to_device(targets, self.device)
        return self.pointer.loss(states, attended, inputs, self.table, labels, places, smoothing)[0]

    def probabilities(self, examples: Sequence[LecaExample]) -> Tensor:
        """[examples, target length + 1, vocabulary]: the next token after each target prefix."""
        inputs, states, attended = self._teacher_force(examples)
        return self.predict(states, attended, inputs)

    def _teacher_force(self, examples: Sequence[LecaExample]) -> tuple[Tensor, Tensor, Attended]:
        inputs = pad([example.inputs for example in examples], self.device)
        prefixes = pad([[BOS, *example.target] for example in examples], self.device)
        latest = prefixes[:, :, None] == inputs[:, None, :]
        hints = self.hints(inputs) if self.hints else None
        memories = _hinted(self.encode(inputs), hints, latest, latest.cumsum(dim=1) > 0)
        states, attended = self.decoder(self.embedding(prefixes), memories)
        return inputs, states, attended


class LecaStepper:
    """Decodes a batch a token at a time. A sentence's hypotheses share its encoder output."""

    def __init__(self, model: Leca, inputs: Sequence[Sequence[int]]) -> None:
        self._model = model
        self._inputs = pad(inputs, model.device)
        self._memories = model.encode(self._inputs)
        self._hints = model.hints(self._inputs) if model.hints else None
        self._cache = BeamCache(len(self._memories))
        self._written = torch.zeros_like(self._inputs, dtype=torch.bool)[:, None]

    def step(self, tokens: Tensor, parents: Tensor, suggested: Tensor) -> NextToken:
        model, cache = self._model, self._cache
        tokens, parents = tokens.to(model.device), parents.to(model.device)
        embedded = model.embedding(tokens, tokens.new_full((1,), cache.steps))
        mask = cache.next_mask(parents)
        latest = tokens[:, :, None] == self._inputs[:, None, :]
        self._written = self._written.take_along_dim(parents[..., None], dim=1) | latest
        memories = _hinted(self._memories, self._hints, latest, self._written)
        states, attended = model.decoder(embedded, memories, mask, cache.layers)
        probs = model.predict(states, attended, self._inputs)
        return NextToken(probs, probs.gather(2, suggested.to(model.device)))

    def select(self, rows: Tensor) -> None:
        rows = rows.to(self._model.device)
        self._inputs, self._written = self._inputs[rows], self._written[rows]
        self._memories = [memory.select(rows) for memory in self._memories]
        self._hints = None if self._hints is None else self._hints[rows]
        self._cache.select(rows)


def _hinted(
    memories: list[Memory], hints: Tensor | None, latest: Tensor, written: Tensor
) -> list[Memory]:
    if hints is None:
        return memories
    return list(map(Memory.with_bias, memories, biases(hints, latest, written)))
