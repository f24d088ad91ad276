"""What the Snakefile does before its first job. Bad input ends it with one line, no traceback."""

import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from termweave.budget.machine import MOST_CORES, Device
from termweave.config.experiment import Experiment
from termweave.config.loading import AnyExperiment, validate_experiment
from termweave.config.post_editing import PostEditingExperiment
from termweave.errors import TermweaveError
from termweave.files import StrPath
from termweave.jobs.chosen import Chosen, completed
from termweave.jobs.ending import small_corpus_advice
from termweave.jobs.gpus import visible_gpus
from termweave.jobs.preflight import check_contents, check_files_exist, claim_experiment
from termweave.jobs.releases import began_under_0_1, mark_release, uses_alignment
from termweave.jobs.running import drafts_folder

KEEPS_METHOD = (
    "results/{} keeps the models that termweave 0.1 trained. To train ones that put a term in "
    "the place of its source word, set leca.aligned_terms or pretrained.aligned_terms to true."
)
KEEPS_DEFAULTS = (
    "The config sets leca.training.updates, so LeCA keeps the demo's small shape. "
    "To have a shape chosen, set budget."
)


def default_config(workflow_folder: StrPath) -> str:
    """The current folder's config, or else the demo's."""
    for name in ("config.yaml", "config/config.yaml"):
        if Path(name).is_file():
            return name
    return str(Path(str(workflow_folder), "config/config.yaml"))


def load_or_exit(
    config: dict[str, Any], files: Sequence[StrPath], is_main: bool, resources: Any
) -> tuple[AnyExperiment, Chosen | None]:
    """Check `config`, and add the chosen settings to it.

    `resources` are Snakemake's. `is_main` is false in a Snakemake that runs one job for another.
    """
    with _exit_on_bad_input():
        experiment = validate_experiment(config, files)
        if lacks_aspec(experiment):
            return experiment, None
        check_files_exist(experiment)
        if not (isinstance(experiment, Experiment) and _wants_choices(experiment)):
            return experiment, None
        chosen = stored = Chosen.stored(experiment.name)
        if is_main or not chosen:
            chosen = Chosen.of(experiment, *_hardware(resources))
        if chosen != stored:
            advice = small_corpus_advice(chosen.corpus.pairs)
            print(*chosen.describe(config, experiment.name), *advice, sep="\n", file=sys.stderr)
        config.update(completed(config, chosen.missing_from(config)))
        return validate_experiment(config, files), chosen


def lacks_aspec(experiment: AnyExperiment) -> bool:
    """Tell whether the licensed corpus is absent, which still lets Snakemake plan the jobs."""
    folder = experiment.corpus.aspec if isinstance(experiment, Experiment) else None
    return bool(folder) and not Path(folder or "", "train").is_dir()


def _wants_choices(experiment: Experiment) -> bool:
    """A number of updates means something only with the shape and the batch that it was set for."""
    is_fixed = experiment.leca.training.updates or began_under_0_1(experiment.name)
    return experiment.trains_from_scratch and bool(experiment.budget or not is_fixed)


def _hardware(resources: Any) -> tuple[Device, int]:
    if resources.nodes:  # only a cluster's executor has a number of jobs
        return "gpu", MOST_CORES
    return "gpu" if visible_gpus() else "cpu", resources.cores or os.cpu_count() or 1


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
        *["outputs"] * bool(experiment.outputs),
        "evaluate",
    ]


def end_at_a_closed_pipe() -> None:
    """As any command does, until the jobs start: `-n | head` would show a traceback."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def start_or_exit(experiment: AnyExperiment, chosen: Chosen | None) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # Python's own setting
    share_busy_cores()
    with _exit_on_bad_input():
        claim_experiment(experiment.name)
        check_files_exist(experiment)
        check_contents(experiment)
        shutil.rmtree(drafts_folder(experiment.name), ignore_errors=True)
        if not began_under_0_1(experiment.name):
            mark_release(experiment.name)
        if chosen:
            chosen.store(experiment.name)
    if isinstance(experiment, Experiment):
        sys.stderr.writelines(f"{notice}\n" for notice in _notices(experiment))


def _notices(experiment: Experiment) -> Iterator[str]:
    is_aligned = uses_alignment(experiment, "leca") or uses_alignment(experiment, "pretrained")
    if began_under_0_1(experiment.name) and not is_aligned:
        yield KEEPS_METHOD.format(experiment.name)
    leca = experiment.leca
    if leca.training.updates and "shape" not in leca.model_fields_set:
        yield KEEPS_DEFAULTS


def share_busy_cores() -> None:
    """Make the threads of later processes sleep as they wait, if others want the cores.

    Spinning is a fifth faster on an idle machine, and half as fast on a busy one.
    """
    if sys.platform == "linux" and median(_running_processes() for _ in range(9)) > 1:
        os.environ.setdefault("GOMP_SPINCOUNT", "300")


def _running_processes() -> int:
    time.sleep(0.01)
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])


@contextmanager
def _exit_on_bad_input() -> Iterator[None]:
    try:
        yield
    except (TermweaveError, OSError) as error:
        sys.exit(f"termweave: {error}")
