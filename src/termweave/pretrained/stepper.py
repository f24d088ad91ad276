"""A pretrained model as a stepper of the one beam search."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from termweave.decoding.query import Query
from termweave.models.tensors import NextToken
from termweave.pretrained.codec import PretrainedCodec
from termweave.pretrained.hub import new_cache
from termweave.pretrained.network import PretrainedNetwork
from termweave.text.tokens import EOS, FIRST_BYTE, FIRST_PIECE, FIRST_SLOT, SLOT_NAMES, UNK

# These two apply only where a constraint suggests the token.
BYTE_PROBABILITY = 0.3  # the model has no opinion on text that it cannot spell
UNUSUAL_SPACING = 1e-4  # the share of its probability that a piece keeps with the other spacing


class TokenMap:
    """Converts between the model's token ids and ours."""

    def __init__(self, codec: PretrainedCodec, device: torch.device) -> None:
        pieces = codec.vocabulary.pieces
        fixed = np.zeros((len(pieces.usual), FIRST_PIECE), dtype=bool)
        fixed[:, [EOS, *range(FIRST_SLOT, FIRST_BYTE)]] = True
        # Whatever follows a slot or a byte begins a word.
        states = np.arange(len(fixed))[:, None] // 2 * 2
        self.model_ids, self.usual, self.following = (
            torch.from_numpy(array).to(device)
            for array in (
                codec.vocabulary.model_ids,
                np.hstack([fixed, pieces.usual]).astype(np.float32),
                np.hstack([states.repeat(FIRST_PIECE, axis=1), pieces.following]),
            )
        )
        self._codec = codec

    def stand_ins(self, batch: Sequence[Query]) -> Tensor:
        """Return [sentences, slots, 2]: the token for each slot, after a space and without."""
        tokens = np.full((len(batch), len(SLOT_NAMES), 2), UNK)
        for row, query in enumerate(batch):
            for slot in reversed(query.slots):
                tokens[row, slot.symbol] = self._codec.stand_in_tokens(slot)
        return self.model_ids[tokens]

    def to_model(self, tokens: Tensor, stand_ins: Tensor) -> Tensor:
        """Convert [sentences, any] of our tokens. A slot becomes its stand-in."""
        slots = (tokens - FIRST_SLOT).clamp(0, len(SLOT_NAMES) - 1)
        is_slot = slots == tokens - FIRST_SLOT
        return stand_ins[..., 0].gather(1, slots).where(is_slot, self.model_ids[tokens])

    def to_ours(
        self, probs: Tensor, states: Tensor, stand_ins: Tensor, suggested: Tensor
    ) -> NextToken:
        """Convert [sentences, beam, outputs] probabilities. A stand-in's moves to its slot."""
        index = stand_ins.flatten(1)[:, None].expand(-1, probs.shape[1], -1)
        slots = probs.gather(2, index).unflatten(2, (-1, 2)).amax(dim=3)
        ours = probs.scatter_(2, index, 0).flatten(0, 1).index_select(1, self.model_ids)
        ours = ours.view(*states.shape, -1)
        ours[..., FIRST_SLOT:FIRST_BYTE] = slots
        factors = self.usual[states[..., None], suggested].clamp(min=UNUSUAL_SPACING)
        is_byte = (suggested >= FIRST_BYTE) & (suggested < FIRST_PIECE)
        wanted = (ours.gather(2, suggested) * factors).masked_fill_(is_byte, BYTE_PROBABILITY)
        ours *= self.usual[states] if len(self.usual) > 1 else self.usual[0]
        return NextToken(ours, wanted)


class PretrainedStepper:
    """A sentence's hypotheses share its cross-attention keys, so only their own are reordered."""

    def __init__(
        self,
        network: PretrainedNetwork,
        token_map: TokenMap,
        batch: Sequence[Query],
        start: Sequence[int],
    ) -> None:
        self._network, self._tokens, self._start = network, token_map, start
        self._encoded = network.encode([query.inputs for query in batch])
        self._stand_ins = token_map.stand_ins(batch)
        self._cache = new_cache()
        self._states: Tensor | None = None  # of the spacing: [sentences, beam]

    def step(self, tokens: Tensor, parents: Tensor, suggested: Tensor) -> NextToken:
        device = self._network.device
        tokens, parents, suggested = tokens.to(device), parents.to(device), suggested.to(device)
        if self._states is None:
            self._states, logits = torch.zeros_like(tokens), self._begin(*tokens.shape)
        else:
            self._states = self._tokens.following[self._states.gather(1, parents), tokens]
            logits = self._extend(tokens, parents)
        probs = logits.softmax(dim=1).view(*tokens.shape, -1)
        return self._tokens.to_ours(probs, self._states, self._stand_ins, suggested)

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
        ids = self._tokens.to_model(tokens, self._stand_ins)
        return self._network.logits(self._encoded, ids.view(-1, 1), self._cache)[:, 0]

    def _select(self, rows: Tensor) -> None:
        self._cache.reorder_cache(rows)
        self._encoded = self._encoded.select(rows)
