"""What the Snakefile does before its first job. Bad input ends it with one line, no traceback."""

import os
import signal
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from termweave.config.experiment import Experiment
from termweave.config.loading import AnyExperiment, validate_experiment
from termweave.config.post_editing import PostEditingExperiment
from termweave.errors import TermweaveError
from termweave.files import StrPath, write_lines
from termweave.jobs.preflight import check_contents, check_files_exist, claim_experiment
from termweave.version import __version__

VERSION_FILE = "version.txt"
KEEPS_METHOD = (
    "results/{} keeps the models that termweave 0.1 trained. To train ones that put a term in "
    "the place of its source word, set leca.aligned_terms or pretrained.aligned_terms to true."
)


def default_config(workflow_folder: StrPath) -> str:
    """The current folder's config, or else the demo's."""
    for name in ("config.yaml", "config/config.yaml"):
        if Path(name).is_file():
            return name
    return str(Path(str(workflow_folder), "config/config.yaml"))


def load_or_exit(config: Mapping[str, Any], files: Sequence[StrPath]) -> AnyExperiment:
    with _exit_on_bad_input():
        experiment = validate_experiment(config, files)
        check_files_exist(experiment)
    return experiment


def stages(experiment: AnyExperiment) -> list[str]:
    """The rule files that it needs."""
    if isinstance(experiment, PostEditingExperiment):
        return ["bases", "ape_inputs", "ape", "evaluate"]
    pretrained, chat = bool(experiment.pretrained.base), bool(experiment.chat.model)
    return [
        "inputs",
        "data",
        "leca",
        "mslevt",
        "translate",
        *["bases"] * (pretrained or chat),
        *["pretrained"] * pretrained,
        "house",
        *["chat"] * chat,
        "baselines",
        "evaluate",
    ]


def end_at_a_closed_pipe() -> None:
    """As any command does, until the jobs start: `-n | head` would show a traceback."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def start_or_exit(experiment: AnyExperiment) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # Python's own setting
    share_busy_cores()
    with _exit_on_bad_input():
        claim_experiment(experiment.name)
        check_contents(experiment)
        if not _began_under_0_1(experiment.name):
            write_lines(Path("results", experiment.name, VERSION_FILE), [__version__])
        elif isinstance(experiment, Experiment) and not (
            uses_alignment(experiment, "leca") or uses_alignment(experiment, "pretrained")
        ):
            print(KEEPS_METHOD.format(experiment.name), file=sys.stderr)


def share_busy_cores() -> None:
    """Make the threads of later processes sleep as they wait, if others want the cores.

    Spinning is a fifth faster on an idle machine, and half as fast on a busy one.
    """
    if sys.platform == "linux" and median(_running_processes() for _ in range(9)) > 1:
        os.environ.setdefault("GOMP_SPINCOUNT", "300")


def _running_processes() -> int:
    time.sleep(0.01)
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])


def uses_alignment(experiment: Experiment, section: str) -> bool:
    """Tell whether the model of `leca` or of `pretrained` learns from aligned terms.

    Unless the config says so, finished and interrupted trainings are never thrown away for it.
    """
    chosen = getattr(experiment, section).aligned_terms
    return not _began_under_0_1(experiment.name) if chosen is None else chosen


def _began_under_0_1(name: str) -> bool:
    results = Path("results", name)
    trained = (any(results.glob(f"*/{own}")) for own in ("training/*", "leca/*", "adapters.*"))
    return not (results / VERSION_FILE).exists() and any(trained)


@contextmanager
def _exit_on_bad_input() -> Iterator[None]:
    try:
        yield
    except (TermweaveError, OSError) as error:
        sys.exit(f"termweave: {error}")
