"""Results that an earlier release began, whose finished jobs must stay finished."""

from pathlib import Path

from termweave.config.experiment import Experiment
from termweave.files import write_lines
from termweave.version import __version__

VERSION_FILE = "version.txt"
_SIGNS_OF_WORK = ("*/training/*", "*/leca/*", "*/adapters.*", "scores.tsv")


def began_under_0_1(name: str) -> bool:
    results = Path("results", name)
    has_work = any(any(results.glob(pattern)) for pattern in _SIGNS_OF_WORK)
    return has_work and not (results / VERSION_FILE).exists()


def mark_release(name: str) -> None:
    write_lines(Path("results", name, VERSION_FILE), [__version__])


def uses_alignment(experiment: Experiment, section: str) -> bool:
    """Tell whether the model of `leca` or of `pretrained` learns from aligned terms.

    Unless the config says so, finished and interrupted trainings are never thrown away for it.
    """
    chosen = getattr(experiment, section).aligned_terms
    return not began_under_0_1(experiment.name) if chosen is None else chosen
