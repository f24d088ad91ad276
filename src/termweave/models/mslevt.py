"""The multi-source Levenshtein Transformer (Gu et al. 2019; Wan et al. 2020)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from termweave.arrays import pad_array
from termweave.config.networks import ModelConfig
from termweave.models.edits import FREE, MAX_INSERTED, Canvas, common_subsequence
from termweave.models.leca import Leca
from termweave.models.network import Network
from termweave.models.tensors import attention_mask, pad, to_device
from termweave.models.transformer import Attended, Encoder, Memory, at_least_fp32
from termweave.text.tokens import EOS, GAP, PAD

IGNORED = -100
INSERTION_SMOOTHING = 0.01


class MslevtExample(NamedTuple):
    """The canvases are framed by the start and end marks."""

    source: list[int]
    draft: list[int]
    goal: Canvas
    kept: list[int]  # indices into the goal: it learns to insert the others
    start: Canvas | None  # it learns to delete from this, or else from its own fill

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
        return at_least_fp32(self.deletion(self._read(canvases, context)[0]))

    def insertion_logits(self, canvases: Sequence[Canvas], context: EncoderOutput) -> Tensor:
        """[batch, length - 1, 256]: how many tokens belong between two neighbours."""
        states, _ = self._read(canvases, context)
        return at_least_fp32(self.insertion(torch.cat([states[:, :-1], states[:, 1:]], dim=2)))

    def token_probabilities(self, canvases: Sequence[Canvas], context: EncoderOutput) -> Tensor:
        """[batch, length, vocabulary], for the token after each: the offset of LeCA's decoder."""
        states, attended = self._read(canvases, context)
        return self.predict(states, attended, context.tokens)

    def forward(self, examples: Sequence[MslevtExample], smoothing: float) -> Tensor:
        """The three heads' losses, summed."""
        context = self.encode([e.source for e in examples], [e.draft for e in examples])
        token_loss, filled = self._token_loss(examples, context, smoothing)
        flawed = [e.start or own for e, own in zip(examples, filled, strict=True)]
        deletion_loss = self._deletion_loss(flawed, [e.goal for e in examples], context)
        return token_loss + deletion_loss + self._insertion_loss(examples, context)

    def _read(self, canvases: Sequence[Canvas], context: EncoderOutput) -> tuple[Tensor, Attended]:
        tokens = pad([canvas.tokens for canvas in canvases], self.device)
        mask = pad([canvas.mask for canvas in canvases], self.device, FREE)
        embedded = self.embedding(tokens) + self.protection(mask)
        return self.decoder(embedded, context.memories, attention_mask(tokens))

    def _insertion_loss(self, examples: Sequence[MslevtExample], context: EncoderOutput) -> Tensor:
        logits = self.insertion_logits([e.goal.select(e.kept) for e in examples], context)
        gaps = [[min(b - a - 1, MAX_INSERTED) for a, b in pairwise(e.kept)] for e in examples]
        return self._classification_loss(logits, gaps, INSERTION_SMOOTHING)

    def _token_loss(
        self, examples: Sequence[MslevtExample], context: EncoderOutput, smoothing: float
    ) -> tuple[Tensor, list[Canvas]]:
        """The loss, and each goal with its missing tokens as the model would fill them."""
        goals = pad_array([example.goal.tokens for example in examples])
        tokens = np.where(goals == PAD, PAD, GAP)
        for row, example in enumerate(examples):
            tokens[row, example.kept] = goals[row, example.kept]
        states, attended = self._read(_canvases(tokens, examples), context)
        gaps = np.flatnonzero(tokens == GAP)
        following, places = (to_device(a, self.device) for a in (np.roll(goals, -1, 1), gaps - 1))
        loss, logits = self.pointer.loss(
            states, attended, context.tokens, self.table, following, places, smoothing
        )
        tokens.flat[gaps] = logits.detach().argmax(dim=1).cpu().numpy()
        return loss, _canvases(tokens, examples)

    def _deletion_loss(
        self, flawed: list[Canvas], goals: list[Canvas], context: EncoderOutput
    ) -> Tensor:
        labels = []
        for canvas, goal in zip(flawed, goals, strict=True):
            right = {index for index, _ in common_subsequence(canvas.tokens, goal.tokens)}
            mask = enumerate(canvas.mask)
            labels.append([int(i not in right) if flag == FREE else IGNORED for i, flag in mask])
        return self._classification_loss(self.deletion_logits(flawed, context), labels, 0.0)

    def _classification_loss(
        self, logits: Tensor, labels: list[list[int]], smoothing: float
    ) -> Tensor:
        wanted = pad(labels, self.device, IGNORED).flatten()
        return F.cross_entropy(
            logits.flatten(0, 1), wanted, reduction="sum", label_smoothing=smoothing
        )


def _canvases(tokens: np.ndarray, examples: Sequence[MslevtExample]) -> list[Canvas]:
    mask = [example.goal.mask for example in examples]
    return [Canvas(row[: len(own)], own) for row, own in zip(tokens.tolist(), mask, strict=True)]
