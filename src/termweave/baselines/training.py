"""Training a fairseq Transformer of LeCA's shape for a given time."""

import logging
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from termweave.baselines.dataset import shards
from termweave.baselines.fairseq import Fairseq, Options
from termweave.config.baselines import FairseqRecipe
from termweave.config.networks import TransformerConfig
from termweave.errors import TermweaveError
from termweave.files import StrPath, atomic_path

logger = logging.getLogger(__name__)

SHARE_AT_PEAK = 0.4  # As in our own linear schedule.
MOST_OVERTIME = 1.1  # For reaching the end of the decay if the machine slows down.

_NEVER = 10**9
_SAVED = re.compile(r"Preparing to save checkpoint for epoch \d+ @ (\d+) updates")
_WORTH_LOGGING = re.compile(r"\| train \||Stopping training|num\. shared model")


def train_baseline(
    fairseq: Fairseq, data: StrPath, recipe: FairseqRecipe, learning_rate: float, output: StrPath
) -> None:
    """Hold the learning rate, and then let it fall to zero as the time runs out.

    fairseq's schedules count updates, so the first part also measures how many fit.
    """
    hours, folder = recipe.minutes / 60, Path(data).resolve()
    with atomic_path(output) as partial, TemporaryDirectory(dir=partial.parent) as scratch:
        options = {
            **_architecture(recipe.shape),
            **_optimisation(recipe, learning_rate),
            **_no_interruptions(Path(scratch).resolve()),
        }
        hold = _schedule(recipe.warmup, _NEVER, hours * SHARE_AT_PEAK)
        held = _train(fairseq, folder, {**options, **hold})
        decay = _schedule(held, round(held / SHARE_AT_PEAK), hours * MOST_OVERTIME)
        # A run too short for its warm-up goes on from the rate that it reached.
        reached = learning_rate * min(1, held / recipe.warmup)
        _train(fairseq, folder, {**options, **decay, "lr": reached})
        shutil.move(Path(scratch) / "checkpoint_last.pt", partial)


def _train(fairseq: Fairseq, data: Path, options: Options) -> int:
    """Train, or resume, and return the number of updates reached."""
    updates = None
    for line in fairseq.run("train", ":".join(shard.name for shard in shards(data)), options, data):
        if saved := _SAVED.search(line):
            updates = int(saved[1])
        elif _WORTH_LOGGING.search(line):
            logger.info(line)
    if not updates:
        raise TermweaveError("fairseq-train made no update; raise baselines.minutes")
    logger.info(f"fairseq has made {updates:,} updates")
    return updates


def _architecture(shape: TransformerConfig) -> Options:
    options: dict[str, object] = {"arch": "transformer", "share-all-embeddings": True}
    for part, layers in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers)):
        options |= {
            f"{part}-layers": layers,
            f"{part}-embed-dim": shape.width,
            f"{part}-ffn-embed-dim": shape.feed_forward,
            f"{part}-attention-heads": shape.heads,
            f"{part}-normalize-before": True,
        }
    return options


def _optimisation(recipe: FairseqRecipe, learning_rate: float) -> Options:
    return {
        "optimizer": "adam",
        "adam-betas": "(0.9, 0.98)",
        "lr": learning_rate,
        "clip-norm": 1.0,
        "weight-decay": recipe.weight_decay,
        "dropout": recipe.dropout,
        "criterion": "label_smoothed_cross_entropy",
        "label-smoothing": recipe.label_smoothing,
        "max-tokens": recipe.batch_tokens,
        "update-freq": recipe.batches_per_update,
        "seed": recipe.seed,
    }


def _no_interruptions(save_dir: Path) -> Options:
    """All the time goes to updates: no validation, and a checkpoint only on stopping."""
    return {
        "save-dir": save_dir,
        "disable-validation": True,
        "no-epoch-checkpoints": True,
        "save-interval": _NEVER,
        "log-format": "simple",
    }


def _schedule(peak_at: int, zero_at: int, hours: float) -> Options:
    return {
        "lr-scheduler": "polynomial_decay",
        "warmup-updates": peak_at,
        "total-num-update": zero_at,
        "max-update": zero_at,
        "stop-time-hours": hours,
    }
