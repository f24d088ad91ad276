"""Completing a config with chosen settings, and storing those with the results."""

import copy
import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import ValidationError

from termweave.budget.choice import PRESET_MINUTES, Choice
from termweave.budget.corpus_size import CorpusSize, measure_corpus
from termweave.budget.machine import Device, Machine
from termweave.config.base import Section
from termweave.config.experiment import Experiment
from termweave.data.sources import corpus_sources, source_files, wheel_paths
from termweave.errors import InputError
from termweave.files import write_lines
from termweave.jobs.contents import digest

HEADING = "# What termweave chose for the settings that the config leaves unset. Do not edit it."
# The keys of the config from which LeCA's other settings follow.
DECISIVE: dict[str, Any] = {
    "budget": True,
    "corpus": {"train", "aspec", "wheels"},
    "filter": {"best"},
    "subwords": {"size"},
    "leca": {
        "shape": True,
        "training": {"updates", "epochs", "batch_tokens", "update_tokens", "optimiser"},
    },
}


class Chosen(Section):
    basis: str  # a digest of the corpus and of the decisive keys
    machine: Machine
    minutes: float
    corpus: CorpusSize
    leca_minutes: float
    settings: dict[str, Any]

    @classmethod
    def of(cls, experiment: Experiment, device: Device, cores: int) -> Self:
        """Return the stored choice, on any machine, while its basis holds. Else choose anew."""
        basis, stored = _basis(experiment), cls.stored(experiment.name)
        if stored and stored.basis == basis:
            return stored
        budget = experiment.budget or device
        machine = Machine.here(budget if isinstance(budget, str) else device, cores)
        minutes = PRESET_MINUTES[budget] if isinstance(budget, str) else budget
        choice = Choice(experiment, measure_corpus(experiment), machine, minutes)
        return cls(
            basis=basis,
            machine=machine,
            minutes=minutes,
            corpus=choice.corpus,
            leca_minutes=round(choice.leca_minutes(), 1),
            settings=choice.settings(),
        )

    @classmethod
    def stored(cls, name: str) -> Self | None:
        if not (path := _path(name)).exists():
            return None
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except (yaml.YAMLError, ValidationError) as error:
            raise InputError("damaged; delete it to choose the settings anew", path) from error

    def store(self, name: str) -> None:
        text = yaml.safe_dump(self.model_dump(), sort_keys=False)
        write_lines(_path(name), [HEADING, *text.splitlines()])

    def missing_from(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Return the chosen settings that the config neither has nor contradicts."""
        chosen, mslevt = copy.deepcopy(self.settings), config.get("mslevt", {})
        if config.get("leca", {}).get("training", {}).get("epochs"):
            del chosen["leca"]["training"]["updates"]
        if mslevt.get("shape"):  # the choices are for an MSLevT that starts from LeCA's weights
            del chosen["mslevt"], chosen["distil"]
        elif any(map(mslevt.get("training", {}).get, ("updates", "epochs"))):
            rate = chosen["mslevt"]["training"]["learning_rate"]
            chosen["mslevt"]["training"] = {"learning_rate": rate}
            del chosen["distil"]
        return _without(chosen, config)

    def describe(self, config: Mapping[str, Any], name: str) -> Iterator[str]:
        yield (
            f"Chosen for {self.corpus.pairs:,} pairs and at most {self.minutes:g} minutes on "
            f"{self.machine}, and stored in {_path(name)}:"
        )
        text = yaml.safe_dump(self.missing_from(config), sort_keys=False, default_flow_style=None)
        yield from (f"  {line}" for line in text.splitlines())
        yield f"Training LeCA should take about {max(round(self.leca_minutes), 1)} min."


def completed(config: Mapping[str, Any], missing: Mapping[str, Any]) -> dict[str, Any]:
    return dict(config) | {
        key: completed(config[key], value) if key in config else value
        for key, value in missing.items()
    }


def _without(chosen: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    sections = {
        key: _without(value, config[key])
        for key, value in chosen.items()
        if isinstance(value, dict) and key in config and key != "shape"
    }
    kept = (key for key in chosen if key not in config or sections.get(key))
    return {key: sections.get(key, chosen[key]) for key in kept}


def _basis(experiment: Experiment) -> str:
    corpus = experiment.corpus
    files = [
        p for p in source_files(corpus_sources(corpus, "train")) if p not in wheel_paths(corpus)
    ]
    given = experiment.model_dump(mode="json", include=DECISIVE, exclude_unset=True)
    described = json.dumps([sorted(_leaves(given)), [*map(digest, files)]])
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _leaves(section: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={json.dumps(value, sort_keys=True)}"


def _path(name: str) -> Path:
    return Path("results", name, "chosen.yaml")
