"""The one training loop."""

import logging
import math
import os
import signal
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean
from threading import Event

import torch

from termweave.config.networks import TrainingSettings
from termweave.errors import TermweaveError
from termweave.files import StrPath
from termweave.hardware import mixed_precision
from termweave.models.network import Trainable
from termweave.progress import Progress
from termweave.training import DEADLINE
from termweave.training.batches import Batch, Dataset, IteratorState, make_batches, stream_batches
from termweave.training.checkpoints import Checkpoint
from termweave.training.curves import Curves
from termweave.training.optimisers import learning_rate
from termweave.training.process_group import ProcessGroup
from termweave.training.updates import Updater
from termweave.workers import core_count

logger = logging.getLogger(__name__)
MAX_SKIPPED_IN_A_ROW = 10
MOST_WORKERS = {"cpu": 1, "cuda": 4}  # that draw batches


@dataclass(frozen=True)
class Curriculum:
    """Datasets to train on in turn, each until a share of training is done."""

    stages: Sequence[tuple[Dataset, float]]
    dev: Dataset


class Trainer:
    def __init__(
        self,
        model: Trainable,
        curriculum: Curriculum,
        settings: TrainingSettings,
        group: ProcessGroup,
        workdir: StrPath,
        run_fingerprint: str,
    ) -> None:
        self._model = model.to(group.device).train()
        self._stages, self._settings, self._group = curriculum.stages, settings, group
        rng, dev = Random(0), curriculum.dev
        examples = [dev.example(index, rng) for index in range(len(dev))]
        self._dev = [
            Batch(b, IteratorState()) for b in make_batches(examples, settings.batch_tokens)
        ]
        self._updater = Updater(self._model, settings, group)
        self._checkpoint = Checkpoint(Path(workdir), run_fingerprint)
        self._history = self._checkpoint.restore(self._model, self._updater.optimisers)
        self._curves = Curves(Path(workdir), self._history.updates) if group.is_main else None
        self._last_saved = time.monotonic()

    def train(self, output: StrPath) -> None:
        """Train to the end, and write the weights that did best on dev."""
        history, settings = self._history, self._settings
        progress = Progress("training", settings.updates, "updates", history.updates)
        updates, deadline = self._batches_of_updates(), float(os.environ.get(DEADLINE, "inf"))
        with _termination_requests() as terminated, progress, closing(updates):
            for batches in updates:
                loss = self._update(batches)
                share = self._share_done()
                progress.advance(note=f"({share:.0%}, loss {loss:.3f})", share_done=share)
                if history.updates % settings.validate_every == 0:
                    self._validate()
                self._save_if_due(terminated.is_set() or time.time() >= deadline)
            if history.recent_losses:
                self._validate()
            self._finish(output)

    def _batches_of_updates(self) -> Generator[list[Batch], None, None]:
        history, settings = self._history, self._settings
        workers = min(max(core_count() - 1, 1), MOST_WORKERS[self._group.device.type])
        for dataset, end in self._stages[history.stage :]:
            start = IteratorState(*history.place)
            stream = stream_batches(dataset, settings.batch_tokens, settings.seed, start, workers)
            with closing(stream):
                while self._share_done() < end and not self._out_of_patience():
                    yield list(islice(stream, self._updater.batches_per_update))
            history.stage, history.sentences, history.place = history.stage + 1, 0, (0, 0, 0)
            history.validations_since_best = 0

    def _share_done(self) -> float:
        history = self._history
        if self._settings.updates:
            return history.updates / self._settings.updates
        before = self._stages[history.stage - 1][1] if history.stage else 0.0
        epochs = history.sentences / len(self._stages[history.stage][0])
        return before + epochs / (self._settings.epochs or self._settings.default_epochs)

    def _out_of_patience(self) -> bool:
        return self._history.validations_since_best >= (self._settings.patience or math.inf)

    def _update(self, batches: list[Batch]) -> float:
        history, started = self._history, time.monotonic()
        rate = learning_rate(self._settings, history.updates + 1, self._share_done())
        loss = self._updater.update(batches, rate)
        history.updates += 1
        history.sentences += sum(len(batch.examples) for batch in batches)
        history.place = (*batches[-1].following,)
        history.seconds += time.monotonic() - started
        if math.isnan(loss):
            self._count_skipped_update()
        else:
            history.skipped_in_a_row = 0
            history.recent_losses.append(loss)
        return loss

    def _count_skipped_update(self) -> None:
        history = self._history
        logger.warning(f"update {history.updates:,} skipped: its loss or gradient is not finite")
        history.skipped_in_a_row += 1
        if history.skipped_in_a_row >= MAX_SKIPPED_IN_A_ROW:
            raise TermweaveError(
                f"training diverged: {MAX_SKIPPED_IN_A_ROW} updates in a row had a loss that is "
                "not finite; lower the learning rate"
            )

    def _validate(self) -> None:
        history, loss = self._history, self._dev_loss()
        history.validations_since_best += 1
        if loss < history.best_loss:
            history.best_loss, history.validations_since_best = loss, 0
            weights = self._model.state_dict()
            history.best_weights = {name: w.to("cpu", copy=True) for name, w in weights.items()}
        train_loss = fmean(history.recent_losses or [math.nan])
        history.recent_losses = []
        history.curve.append((history.updates, history.seconds, train_loss, loss))
        if self._curves:
            self._curves.record(history.curve)
            logger.info(f"update {history.updates:,}: loss {train_loss:.3f}, on dev {loss:.3f}")

    @torch.no_grad()
    def _dev_loss(self) -> float:
        self._model.eval()
        with mixed_precision(self._group.device):
            own = self._dev[self._group.rank :: self._group.size]
            loss = sum((self._model(b.examples, self._settings.label_smoothing) for b in own), 0.0)
        self._model.train()
        return self._group.all_reduce(loss)[0] / sum(batch.tokens for batch in self._dev)

    def _save_if_due(self, terminated: bool) -> None:
        due = time.monotonic() - self._last_saved >= self._settings.checkpoint_seconds
        stopping, saving = self._group.all_reduce(terminated, due or terminated)
        if saving:
            if self._group.is_main:
                self._checkpoint.save(self._model, self._updater.optimisers, self._history)
            self._last_saved = time.monotonic()
        if stopping:
            self._group.all_reduce(0)  # no process leaves before the checkpoint is whole
            logger.warning(f"stopped; will resume after update {self._history.updates:,}")
            raise SystemExit(128 + signal.SIGTERM)

    def _finish(self, output: StrPath) -> None:
        history = self._history
        if not history.best_weights or history.skipped_in_a_row == history.updates:
            raise TermweaveError("training diverged: the loss was never finite")
        if self._curves:
            self._curves.close()
            self._model.load_state_dict(self._history.best_weights)
            self._model.save(output)
            self._checkpoint.path.unlink(missing_ok=True)


@contextmanager
def _termination_requests() -> Iterator[Event]:
    """SIGTERM sets the event, and the loop stops between two updates."""
    requested = Event()
    previous = signal.signal(signal.SIGTERM, lambda *_: requested.set())
    try:
        yield requested
    finally:
        signal.signal(signal.SIGTERM, previous)
