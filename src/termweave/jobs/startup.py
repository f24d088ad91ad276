"""What the Snakefile does before its first job. Bad input ends it with one line, no traceback."""

import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termweave.config.loading import AnyExperiment, validate_experiment
from termweave.config.post_editing import PostEditingExperiment
from termweave.errors import TermweaveError
from termweave.files import StrPath
from termweave.jobs.preflight import check_contents, check_files_exist, claim_experiment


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
    pretrained = ["bases", "pretrained"] if experiment.pretrained.base else []
    return ["inputs", "data", "leca", "mslevt", "translate", *pretrained, "baselines", "evaluate"]


def end_at_a_closed_pipe() -> None:
    """As any command does, until the jobs start: `-n | head` would show a traceback."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def start_or_exit(experiment: AnyExperiment) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # Python's own setting
    with _exit_on_bad_input():
        claim_experiment(experiment.name)
        check_contents(experiment)


@contextmanager
def _exit_on_bad_input() -> Iterator[None]:
    try:
        yield
    except (TermweaveError, OSError) as error:
        sys.exit(f"termweave: {error}")
