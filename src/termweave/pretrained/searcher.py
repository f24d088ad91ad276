"""A pretrained model as a stepper of the one beam search."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from termweave.decoding.patterns import PatternMaker
from termweave.decoding.rules import Stepper
from termweave.decoding.searcher import Query, Searcher
from termweave.pretrained.codec import PretrainedCodec
from termweave.pretrained.hub import new_cache
from termweave.pretrained.inputs import InputBuilder
from termweave.pretrained.network import PretrainedNetwork, Seq2SeqExample
from termweave.text.tokens import EOS, FIRST_BYTE, FIRST_PIECE, FIRST_SLOT, SLOT_NAMES, UNK

LENGTH_RATIO = 1.5  # only for the length limit, so on the generous side
BYTE_CHANCE = 0.3  # the model has no opinion on text that it cannot spell
NEVER = -1e-30
# Batches are smaller than LeCA's: each row holds a large cache, and a probability for every token.
SHORTEST_LENGTH, LARGE_VOCABULARY = 16, 64_000


class Layout:
    """Turns the model's probabilities into those of our tokens."""

    def __init__(self, codec: PretrainedCodec, device: torch.device) -> None:
        pieces = codec.vocabulary.pieces
        fixed = np.full((len(pieces.factors), FIRST_PIECE), NEVER)
        fixed[:, EOS] = 1
        # Whatever follows a slot or a byte begins a word.
        states = np.arange(len(fixed))[:, None] // 2 * 2
        self.model_ids, self.factors, self.following = (
            torch.from_numpy(array).to(device)
            for array in (
                codec.vocabulary.model_ids,
                np.hstack([fixed, pieces.factors]).astype(np.float32),
                np.hstack([states.repeat(FIRST_PIECE, axis=1), pieces.following]),
            )
        )
        self._codec = codec

    def stand_ins(self, batch: Sequence[Query]) -> Tensor:
        """[sentences, slots, 2]: the model's tokens for each slot, after a space and without."""
        tokens = np.full((len(batch), len(SLOT_NAMES), 2), UNK)
        for row, query in enumerate(batch):
            for slot in reversed(query.slots):
                tokens[row, slot.symbol] = self._codec.stand_in_tokens(slot)
        return self.model_ids[tokens]

    def ours(self, chances: Tensor, states: Tensor, stand_ins: Tensor) -> Tensor:
        """From [sentences, beam, outputs]. A stand-in's probability moves to its slot."""
        index = stand_ins.flatten(1)[:, None].expand(-1, chances.shape[1], -1)
        slots = chances.gather(2, index).unflatten(2, (-1, 2)).amax(dim=3)
        ours = chances.scatter_(2, index, NEVER).flatten(0, 1).index_select(1, self.model_ids)
        ours = ours.view(*states.shape, -1)
        ours *= self.factors[states] if len(self.factors) > 1 else self.factors[0]
        ours[..., :FIRST_SLOT] += NEVER
        ours[..., FIRST_SLOT:FIRST_BYTE] = slots
        ours[..., FIRST_BYTE:FIRST_PIECE] = -BYTE_CHANCE
        return ours


class PretrainedStepper:
    """A sentence's hypotheses share its cross-attention keys, so only their own are reordered."""

    def __init__(
        self,
        network: PretrainedNetwork,
        layout: Layout,
        batch: Sequence[Query],
        start: Sequence[int],
    ) -> None:
        self._network, self._layout, self._start = network, layout, start
        self._encoded = network.encode([query.inputs for query in batch])
        self._stand_ins = layout.stand_ins(batch)
        self._cache = new_cache()
        self._states: Tensor | None = None  # of the spacing: [sentences, beam]

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        tokens, parents = tokens.to(self._network.device), parents.to(self._network.device)
        if self._states is None:
            self._states, logits = torch.zeros_like(tokens), self._begin(*tokens.shape)
        else:
            self._states = self._layout.following[self._states.gather(1, parents), tokens]
            logits = self._extend(tokens, parents)
        chances = logits.softmax(dim=1).view(*tokens.shape, -1)
        return self._layout.ours(chances, self._states, self._stand_ins)

    def select(self, rows: Tensor) -> None:
        assert self._states is not None
        rows, beam = rows.to(self._network.device), self._states.shape[1]
        self._states, self._stand_ins = self._states[rows], self._stand_ins[rows]
        self._select((rows[:, None] * beam + torch.arange(beam, device=rows.device)).flatten())

    def _begin(self, sentences: int, beam: int) -> Tensor:
        """All hypotheses begin alike, so the first step is made once for each sentence."""
        device = self._network.device
        for token in self._start:
            tokens = torch.full((sentences, 1), token, device=device)
            logits = self._network.logits(self._encoded, tokens, self._cache)
        rows = torch.arange(sentences, device=device).repeat_interleave(beam)
        self._select(rows)
        return logits[rows, 0]

    def _extend(self, tokens: Tensor, parents: Tensor) -> Tensor:
        own = self._cache.self_attention_cache
        first = torch.arange(0, parents.numel(), parents.shape[1], device=parents.device)
        if parents.shape[1] > 1:
            own.reorder_cache((first[:, None] + parents).flatten())
        if own.get_seq_length() >= self._network.positions:
            own.crop(-1)  # a great many terms go on at the model's last position
        slots = (tokens - FIRST_SLOT).clamp(0, len(SLOT_NAMES) - 1)
        is_slot = slots == tokens - FIRST_SLOT
        ids = (
            self._stand_ins[..., 0].gather(1, slots).where(is_slot, self._layout.model_ids[tokens])
        )
        return self._network.logits(self._encoded, ids.view(-1, 1), self._cache)[:, 0]

    def _select(self, rows: Tensor) -> None:
        self._cache.reorder_cache(rows)
        self._encoded = self._encoded.select(rows)


class PretrainedSearcher(Searcher):
    def __init__(
        self, networks: Sequence[PretrainedNetwork], reader: InputBuilder, patterns: PatternMaker
    ) -> None:
        super().__init__(reader.codec.vocabulary, patterns, networks[0].device, LENGTH_RATIO)
        self._networks, self._reader = networks, reader
        self._layout = Layout(reader.codec, self._device)

    def batches(self, lengths: Sequence[int], copies: int) -> Iterator[list[int]]:
        copies *= 1 + math.ceil(len(self._vocabulary) / LARGE_VOCABULARY)
        return super().batches([max(length, SHORTEST_LENGTH) for length in lengths], copies)

    def _steppers(self, batch: list[Query]) -> list[Stepper]:
        start = self._reader.prompt.start
        return [
            PretrainedStepper(network, self._layout, batch, start) for network in self._networks
        ]

    def _probabilities(self, batch: list[Query], drafts: list[list[int]]) -> Tensor:
        network, reader = self._networks[0], self._reader
        examples = [
            Seq2SeqExample(
                query.inputs, reader.prompt.start, reader.codec.model_ids(draft, query.slots)
            )
            for query, draft in zip(batch, drafts, strict=True)
        ]
        logits = network.teacher_forced(network.encode([q.inputs for q in batch]), examples)
        return logits.softmax(dim=2)[..., self._layout.model_ids]
