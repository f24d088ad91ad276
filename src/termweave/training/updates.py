"""One update: gradients gathered over batches and processes, then an optimiser step."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from termweave.errors import TermweaveError
from termweave.hardware import mixed_precision
from termweave.models.network import Trainable
from termweave.training.batches import Batch, Example, make_batches
from termweave.training.optimisers import build_optimisers
from termweave.training.process_group import ProcessGroup

if TYPE_CHECKING:
    from termweave.config.networks import TrainingSettings

logger = logging.getLogger(__name__)
MAX_GRADIENT_NORM = 1.0
# A GPU finishes a smaller batch faster than Python can hand it the next.
JOINED_TOKENS = {"cuda": 16_000}


class Updater:
    def __init__(self, model: Trainable, settings: TrainingSettings, group: ProcessGroup) -> None:
        self._model, self._settings, self._group = model, settings, group
        self._weights = [weight for weight in model.parameters() if weight.requires_grad]
        group.broadcast(self._weights)
        self._parts = 1  # how many parts a batch is cut into to fit the device's memory
        self.optimisers = build_optimisers(model, settings)
        wanted = math.ceil((settings.update_tokens or 1) / settings.batch_tokens)
        self.batches_per_update = wanted if settings.update_tokens else group.size
        self._joined_tokens = JOINED_TOKENS.get(group.device.type, 0)
        has_several = self.batches_per_update > group.size
        self._joins = has_several and settings.batch_tokens < self._joined_tokens

    def update(self, batches: list[Batch], rate: float) -> float:
        """Learn from the batches, and return the loss a token: NaN if the update was skipped."""
        tokens = sum(batch.tokens for batch in batches)
        own_loss = self._gather_gradients(batches[self._group.rank :: self._group.size], tokens)
        self._group.sum_gradients(self._weights)
        norm = torch.nn.utils.clip_grad_norm_(self._weights, MAX_GRADIENT_NORM)
        loss, norms = self._group.all_reduce(own_loss, norm)
        if not math.isfinite(loss + norms):
            return math.nan
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
        return loss / tokens

    def _gather_gradients(self, batches: list[Batch], tokens: int) -> Tensor | float:
        if self._joins:
            examples = [example for batch in batches for example in batch.examples]
            batches = [Batch(examples, batches[-1].following)]
        while True:
            self._model.zero_grad()
            try:
                return sum((self._backward(batch, tokens) for batch in batches), 0.0)
            except torch.OutOfMemoryError as error:
                if self._parts >= max(len(batch.examples) for batch in batches):
                    raise TermweaveError("one sentence does not fit the GPU's memory") from error
            self._parts *= 2
            logger.warning(f"out of memory: each batch now runs in {self._parts} parts")

    def _backward(self, batch: Batch, tokens: int) -> Tensor | float:
        # Seeded by its place, so that dropout is the same on any process and after any restart.
        torch.manual_seed(Random(f"{self._settings.seed} {batch.following}").getrandbits(63))
        total: Tensor | float = 0.0
        for examples in self._portions(batch.examples):
            loss = self._loss(examples)
            if loss.requires_grad:  # layer drop can leave out every adapter
                (loss / tokens).backward()
            total = total + loss.detach()
        return total

    def _portions(self, examples: list[Example]) -> Iterator[list[Example]]:
        """What the device takes at a time."""
        for own in make_batches(examples, self._joined_tokens) if self._joins else [examples]:
            yield from (own[part :: self._parts] for part in range(min(self._parts, len(own))))

    def _loss(self, examples: list[Example]) -> Tensor:
        with mixed_precision(self._group.device):
            return self._model(examples, self._settings.label_smoothing)
