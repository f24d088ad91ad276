"""The rules that choose the settings. docs/config.md gives them in words."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from termweave.budget.corpus_size import CorpusSize
from termweave.budget.machine import Machine
from termweave.config.experiment import Experiment
from termweave.config.networks import TransformerConfig

PRESET_MINUTES = {"cpu": 40, "gpu": 15}
LECA_SHARE = 0.75  # of the time; the rest is for the data, MSLevT and scoring
SHAPES = [
    TransformerConfig(
        width=width,
        heads=max(4, width // 64),
        feed_forward=4 * width,
        encoder_layers=encoder_layers,
        decoder_layers=decoder_layers,
    )
    for width, encoder_layers, decoder_layers in [
        (128, 3, 2),
        (192, 3, 2),
        (256, 3, 2),
        (384, 4, 2),
        (512, 6, 4),
        (1024, 6, 6),
    ]
]
# A shape is chosen only if it gets this much training, and the corpus is large enough for it.
TRAINED_TOKENS_PER_PARAMETER = 3
PARAMETERS_PER_CORPUS_TOKEN = 12
# By the fewest pairs that each needs.
VOCABULARIES = {0: 1000, 3_000: 2000, 15_000: 4000, 200_000: 8000, 2_000_000: 16_000}
PIECES_BESIDE_CHARACTERS = 700
DROPOUTS = {0: 0.0, 8: 0.1, 30: 0.3}  # by the fewest epochs
WANTED_UPDATES = 6000
BATCH_TOKENS = {"cpu": (1000, 4000), "gpu": (1000, 16_000)}  # the least and the most
MSLEVT_TOKENS = {"cpu": 0.025, "gpu": 0.1}  # for each of LeCA's
MSLEVT_PASSES = 4  # over each distilled pair: twice with each of its two targets
SHARD_SENTENCES = {"cpu": 3_000, "gpu": 10_000}


@dataclass(frozen=True)
class Choice:
    """The settings for a budget. Each follows from the earlier ones, as the config has them."""

    experiment: Experiment
    corpus: CorpusSize
    machine: Machine
    minutes: float

    def settings(self) -> dict[str, Any]:
        """Return them in the layout of a config."""
        return {
            "subwords": {"size": self._vocabulary},
            "leca": {"shape": self._shape.model_dump(), "training": self._leca_training()},
            "distil": self._distil(),
            "mslevt": {"training": self._mslevt_training()},
        }

    def leca_minutes(self) -> float:
        return self._tokens / self.machine.tokens_per_minute(self._parameters(self._shape))

    @cached_property
    def _vocabulary(self) -> int:
        if "size" in self.experiment.subwords.model_fields_set:
            return self.experiment.subwords.size
        least = math.ceil((self.corpus.characters + PIECES_BESIDE_CHARACTERS) / 500) * 500
        return max(_step(VOCABULARIES, self.corpus.pairs), least)

    @cached_property
    def _shape(self) -> TransformerConfig:
        if "shape" in self.experiment.leca.model_fields_set:
            return self.experiment.leca.shape
        return [SHAPES[0], *filter(self._fits, SHAPES)][-1]

    def _fits(self, shape: TransformerConfig) -> bool:
        parameters = self._parameters(shape)
        needed = max(TRAINED_TOKENS_PER_PARAMETER * parameters, self._given_tokens or 0)
        is_fed = parameters <= PARAMETERS_PER_CORPUS_TOKEN * self.corpus.tokens
        return is_fed and needed <= self._affordable_tokens(shape)

    def _parameters(self, shape: TransformerConfig) -> int:
        return shape.parameters(self._vocabulary)

    def _affordable_tokens(self, shape: TransformerConfig) -> float:
        return LECA_SHARE * self.minutes * self.machine.tokens_per_minute(self._parameters(shape))

    @property
    def _given_tokens(self) -> float | None:
        """The length of LeCA's training, if the config sets it."""
        training = self.experiment.leca.training
        if training.updates:
            return training.updates * (training.update_tokens or training.batch_tokens)
        return training.epochs and training.epochs * self.corpus.tokens

    @cached_property
    def _tokens(self) -> float:
        """The length of LeCA's training. A small corpus is worth more epochs."""
        most_epochs = min(max(20 * (100_000 / self.corpus.pairs) ** 0.35, 20), 100)
        useful = most_epochs * self.corpus.tokens
        return self._given_tokens or min(self._affordable_tokens(self._shape), useful)

    @cached_property
    def _batch_tokens(self) -> int:
        training = self.experiment.leca.training
        if training.updates or "batch_tokens" in training.model_fields_set:
            return training.batch_tokens
        least, most = BATCH_TOKENS[self.machine.device]
        return min(max(500 * round(self._tokens / WANTED_UPDATES / 500), least), most)

    def _leca_training(self) -> dict[str, Any]:
        training = self.experiment.leca.training
        return {
            **_schedule(self._tokens, training.update_tokens or self._batch_tokens, validations=10),
            "batch_tokens": self._batch_tokens,
            "learning_rate": self._learning_rate(training.optimiser),
            "dropout": _step(DROPOUTS, self._tokens / self.corpus.tokens),
        }

    def _learning_rate(self, optimiser: str, share: float = 1) -> float:
        """Muon's line runs through the rates that work at the widths 128 and 512."""
        width = self._shape.width
        rate = 0.006 * (128 / width) ** 0.8 if optimiser == "muon" else 0.001 * (512 / width) ** 0.5
        return float(f"{rate * share:.2g}")

    @property
    def _mslevt_tokens(self) -> float:
        return self._tokens * MSLEVT_TOKENS[self.machine.device]

    def _mslevt_training(self) -> dict[str, Any]:
        batch_tokens = max(self._batch_tokens // 2, 800)
        return {
            **_schedule(self._mslevt_tokens, batch_tokens, validations=4),
            "batch_tokens": batch_tokens,
            "learning_rate": self._learning_rate(self.experiment.mslevt.training.optimiser, 0.5),
        }

    def _distil(self) -> dict[str, int]:
        pairs = self._mslevt_tokens / self.corpus.tokens * self.corpus.pairs / MSLEVT_PASSES
        sentences = min(max(1000 * round(pairs / 1000), 1000), self.corpus.pairs)
        shards = min(math.ceil(sentences / SHARD_SENTENCES[self.machine.device]), 8)
        return {"sentences": sentences, "shards": shards}


def _schedule(tokens: float, update_tokens: int, validations: int) -> dict[str, int]:
    updates = max(int(float(f"{tokens / update_tokens:.2g}")), 20)
    return {
        "updates": updates,
        "warmup": min(100, updates // 10),
        "validate_every": updates // validations,
    }


def _step(steps: dict[int, Any], value: float) -> Any:
    return steps[max(least for least in steps if least <= value)]
