"""A pretrained model as a stepper of the one beam search, which knows only our token ids."""

from collections.abc import Sequence

import numpy as np

from termweave.decoding.constraints import Stepper
from termweave.decoding.query import Query
from termweave.pretrained.codec import PretrainedCodec
from termweave.runtime.runner import NextTokens
from termweave.text.tokens import EOS, FIRST_BYTE, FIRST_PIECE, FIRST_SLOT, PAD, SLOT_NAMES, UNK

# These two apply only where a constraint suggests the token.
BYTE_PROBABILITY = 0.3  # the model has no opinion on text that it cannot spell
UNUSUAL_SPACING = 1e-4  # the share of its probability that a piece keeps with the other spacing


class TokenMap:
    """Converts between the model's token ids and ours. Its tables have a row for each spacing."""

    def __init__(self, codec: PretrainedCodec) -> None:
        vocabulary, pieces = codec.vocabulary, codec.vocabulary.pieces
        fixed = np.zeros((len(pieces.usual), FIRST_PIECE), dtype=bool)
        fixed[:, [EOS, *range(FIRST_SLOT, FIRST_BYTE)]] = True
        self._codec, self.model_ids = codec, vocabulary.model_ids
        self.has_bytes = fixed[:, FIRST_BYTE:] = vocabulary.has_bytes
        usual = np.hstack([fixed, pieces.usual])
        self.shares = np.where(usual, 1.0, UNUSUAL_SPACING)
        # Whatever follows a slot or a byte begins a word.
        states = np.arange(len(fixed))[:, None] // 2 * 2
        self.following = np.hstack([states.repeat(FIRST_PIECE, axis=1), pieces.following])
        self.ours = np.full((len(usual), vocabulary.size), PAD)
        for state, own in enumerate(usual):
            tokens = np.flatnonzero(own)
            tokens = tokens[(tokens == EOS) | (tokens >= FIRST_PIECE)]
            self.ours[state, self.model_ids[tokens]] = tokens

    def stand_ins(self, batch: Sequence[Query]) -> np.ndarray:
        """Return [sentences, slots, 2]: the token for each slot, after a space and without."""
        tokens = np.full((len(batch), len(SLOT_NAMES), 2), UNK)
        for row, query in enumerate(batch):
            for slot in reversed(query.slots):
                tokens[row, slot.symbol] = self._codec.stand_in_tokens(slot)
        return self.model_ids[tokens]


class PretrainedStepper:
    """The model writes a number for a slot, so that number's probability goes to the slot."""

    def __init__(self, network: Stepper, tokens: TokenMap, batch: Sequence[Query]) -> None:
        self._network, self._map = network, tokens
        self._stand_ins = tokens.stand_ins(batch) if any(own.slots for own in batch) else None
        self._states: np.ndarray | None = None  # of the spacing: [sentences, beam]

    def step(
        self, tokens: np.ndarray, parents: np.ndarray, suggested: np.ndarray, count: int
    ) -> NextTokens:
        table, rows = self._map, np.arange(len(tokens))[:, None]
        before = self._states
        self._states = (
            0 * tokens if before is None else table.following[before[rows, parents], tokens]
        )
        spacings = (0,) if self._stand_ins is None else (0, 1)
        wanted = np.concatenate([self._to_model(suggested, own) for own in spacings], axis=2)
        probs, top, asked = self._network.step(self._to_model(tokens, 0), parents, wanted, count)
        states, size = self._states[..., None], suggested.shape[2]
        asked = np.maximum(asked[..., :size], asked[..., -size:]) * table.shares[states, suggested]
        if not table.has_bytes:
            asked[(suggested >= FIRST_BYTE) & (suggested < FIRST_PIECE)] = BYTE_PROBABILITY
        ours = table.ours[states, top]
        if self._stand_ins is not None:
            ours[(top[..., None] == self._stand_ins.reshape(len(top), 1, 1, -1)).any(axis=3)] = PAD
        return NextTokens(probs, ours, asked)

    def select(self, rows: np.ndarray) -> None:
        assert self._states is not None
        self._states = self._states[rows]
        self._stand_ins = None if self._stand_ins is None else self._stand_ins[rows]
        self._network.select(rows)

    def _to_model(self, tokens: np.ndarray, spacing: int) -> np.ndarray:
        ids = self._map.model_ids[tokens]
        if self._stand_ins is not None:
            places = np.nonzero((tokens >= FIRST_SLOT) & (tokens < FIRST_BYTE))
            ids[places] = self._stand_ins[places[0], tokens[places] - FIRST_SLOT, spacing]
        return ids
