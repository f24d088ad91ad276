"""The multi-source Levenshtein Transformer (Gu et al. 2019; Wan et al. 2020)."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.arrays import pad_array
from termweave.config.networks import ModelConfig
from termweave.models.edits import FREE, MAX_INSERTED, Canvas, deletions
from termweave.models.leca import Leca
from termweave.models.network import Network
from termweave.models.tensors import attention_mask, pad, to_device
from termweave.models.transformer import Attended, Encoder, Memory, at_least_fp32
from termweave.text.tokens import EOS, GAP, PAD

IGNORED = -100
INSERTION_SMOOTHING = 0.01
Padded = tuple[np.ndarray, np.ndarray]  # the tokens and the masks of a batch of canvases


class MslevtExample(NamedTuple):
    """The canvases are framed by the start and end marks."""

    source: list[int]
    draft: list[int]
    goal: Canvas
    kept: list[int]  # indices into the goal: it learns to insert the others
    start: Canvas | None  # it learns to delete from this, or else from its own fill
    deleted: Sequence[int] = ()  # the indices into the start that it learns to delete

    @property
    def inputs(self) -> list[int]:
        return self.source

    @property
    def target(self) -> list[int]:
        return self.goal.tokens[1:-1]


class EncoderOutput(NamedTuple):
    """The source and the draft, encoded and joined."""

    tokens: Tensor
    memories: list[Memory]

    def select(self, rows: Tensor) -> "EncoderOutput":
        return EncoderOutput(self.tokens[rows], [memory.select(rows) for memory in self.memories])


class Mslevt(Network):
    def __init__(self, config: ModelConfig, dropout: float = 0.0) -> None:
        super().__init__(config, dropout)
        width = config.shape.width
        self.draft_encoder = Encoder(config.shape, dropout)
        self.protection = nn.Embedding(3, width)
        self.deletion = nn.Linear(width, 2)
        self.insertion = nn.Linear(2 * width, MAX_INSERTED + 1)
        nn.init.zeros_(self.protection.weight)

    @classmethod
    def from_leca(cls, leca: Leca, config: ModelConfig, dropout: float) -> Self:
        model = cls(config, dropout)
        for name in ("embedding", "encoder", "decoder", "pointer"):
            model.get_submodule(name).load_state_dict(leca.get_submodule(name).state_dict())
        model.draft_encoder.load_state_dict(leca.encoder.state_dict())
        return model

    def encode(self, sources: Sequence[list[int]], drafts: Sequence[list[int]]) -> EncoderOutput:
        source, draft = (
            pad([[*row, EOS] for row in rows], self.device) for rows in (sources, drafts)
        )
        embedded = self.embedding(draft, segments=torch.ones_like(draft))
        encoded = [
            self.encoder(self.embedding(source, None, source * 0), attention_mask(source)),
            self.draft_encoder(embedded, attention_mask(draft)),
        ]
        tokens = torch.cat([source, draft], dim=1)
        return EncoderOutput(
            tokens, self.decoder.project_kv(torch.cat(encoded, 1), attention_mask(tokens))
        )

    def deletion_logits(self, canvases: Sequence[Canvas], context: EncoderOutput) -> Tensor:
        """[batch, length, 2]: keep, or delete."""
        return self._deletion_logits(_padded(canvases), context)

    def insertion_logits(self, canvases: Sequence[Canvas], context: EncoderOutput) -> Tensor:
        """[batch, length - 1, 256]: how many tokens belong between two neighbours."""
        return self._insertion_logits(_padded(canvases), context)

    def token_probabilities(self, canvases: Sequence[Canvas], context: EncoderOutput) -> Tensor:
        """[batch, length, vocabulary], for the token after each: the offset of LeCA's decoder."""
        states, attended = self._read(_padded(canvases), context)
        return self.predict(states, attended, context.tokens)

    def forward(self, examples: Sequence[MslevtExample], smoothing: float) -> Tensor:
        """The three heads' losses, summed."""
        context = self.encode([e.source for e in examples], [e.draft for e in examples])
        goals, kept = _padded([e.goal for e in examples]), pad_array([e.kept for e in examples], -1)
        token_loss, filled = self._token_loss(goals, kept, context, smoothing)
        # A GPU works on this one while the host runs the oracle for the next.
        insertion_loss = self._insertion_loss(goals, kept, context)
        return token_loss + insertion_loss + self._deletion_loss(examples, filled, context)

    def _read(self, canvases: Padded, context: EncoderOutput) -> tuple[Tensor, Attended]:
        tokens, mask = (to_device(own, self.device) for own in canvases)
        embedded = self.embedding(tokens) + self.protection(mask)
        return self.decoder(embedded, context.memories, attention_mask(tokens))

    def _deletion_logits(self, canvases: Padded, context: EncoderOutput) -> Tensor:
        return at_least_fp32(self.deletion(self._read(canvases, context)[0]))

    def _insertion_logits(self, canvases: Padded, context: EncoderOutput) -> Tensor:
        states, _ = self._read(canvases, context)
        return at_least_fp32(self.insertion(torch.cat([states[:, :-1], states[:, 1:]], dim=2)))

    def _insertion_loss(self, goals: Padded, kept: np.ndarray, context: EncoderOutput) -> Tensor:
        tokens, mask = (np.take_along_axis(own, kept, axis=1) for own in goals)
        canvases = np.where(kept < 0, PAD, tokens), np.where(kept < 0, FREE, mask)
        gaps = np.where(kept[:, 1:] < 0, IGNORED, (np.diff(kept) - 1).clip(max=MAX_INSERTED))
        logits = self._insertion_logits(canvases, context)
        return self._classification_loss(logits, gaps, INSERTION_SMOOTHING)

    def _token_loss(
        self, goals: Padded, kept: np.ndarray, context: EncoderOutput, smoothing: float
    ) -> tuple[Tensor, np.ndarray]:
        """The loss, and each goal's tokens with the missing ones as the model would fill them."""
        wanted, mask = goals
        tokens = np.where(wanted == PAD, PAD, GAP)
        shown = np.arange(len(kept))[:, None], kept.clip(0)  # the start mark is always kept
        tokens[shown] = wanted[shown]
        states, attended = self._read((tokens.copy(), mask), context)
        gaps = np.flatnonzero(tokens == GAP)
        following, places = (to_device(a, self.device) for a in (np.roll(wanted, -1, 1), gaps - 1))
        loss, likeliest = self.pointer.loss(
            states, attended, context.tokens, self.table, following, places, smoothing
        )
        tokens.flat[gaps] = likeliest.cpu().numpy()
        return loss, tokens

    def _deletion_loss(
        self, examples: Sequence[MslevtExample], filled: np.ndarray, context: EncoderOutput
    ) -> Tensor:
        flawed = [
            e.start or Canvas(row[: len(e.goal.mask)].tolist(), e.goal.mask)
            for e, row in zip(examples, filled, strict=True)
        ]
        tokens, mask = _padded(flawed)
        wrong = [
            e.deleted if e.start else deletions(own.tokens, e.goal.tokens)
            for e, own in zip(examples, flawed, strict=True)
        ]
        labels = np.zeros_like(tokens)
        labels[np.arange(len(wrong)).repeat([*map(len, wrong)]), [*chain(*wrong)]] = 1
        labels[(mask != FREE) | (tokens == PAD)] = IGNORED
        return self._classification_loss(self._deletion_logits((tokens, mask), context), labels, 0)

    def _classification_loss(self, logits: Tensor, labels: np.ndarray, smoothing: float) -> Tensor:
        wanted = to_device(labels.flatten(), self.device)
        return F.cross_entropy(
            logits.flatten(0, 1), wanted, reduction="sum", label_smoothing=smoothing
        )


def _padded(canvases: Sequence[Canvas]) -> Padded:
    tokens, masks = zip(*canvases, strict=True)
    return pad_array(tokens), pad_array(masks, FREE)
