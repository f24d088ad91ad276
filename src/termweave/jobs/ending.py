"""The last lines of a run: its scores and how to use its model, or what went wrong."""

import atexit
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from termweave.config.experiment import Experiment
from termweave.config.loading import AnyExperiment
from termweave.config.post_editing import PostEditingExperiment
from termweave.errors import TermweaveError
from termweave.jobs.running import LOCKS

_ERROR = re.compile(r"^(?:[\d-]+ [\d:]+ )?error: (.*)", re.MULTILINE | re.DOTALL)
_CRASH = re.compile(r"^[\d-]+ [\d:]+ failed$", re.MULTILINE)
SMALL_CORPUS = 10_000  # pairs
SMALL_CORPUS_ADVICE = """\
{:,} pairs are too few to learn a language from. Fine-tuning a pretrained translator will do far
better. Install termweave with its `pretrained` extra, and add these lines to the config:
  pretrained:
    base: facebook/m2m100_418M  # or another model for your languages: see docs/pretrained.md
"""


def show_results(experiment: AnyExperiment) -> None:
    _print_last(list(_results(experiment)))


def show_errors(experiment: AnyExperiment) -> None:
    _print_last([f"termweave: {error}" for error in dict.fromkeys(_errors(experiment.name))])


def small_corpus_advice(pairs: int) -> list[str]:
    return SMALL_CORPUS_ADVICE.format(pairs).splitlines() if pairs < SMALL_CORPUS else []


def _results(experiment: AnyExperiment) -> Iterator[str]:
    """Describe only what this run wrote, since older results may be out of date."""
    from termweave.report.summary import summarise  # the other rules need none of its imports

    results = Path("results", experiment.name)
    if _is_of_this_run(results / "scores.tsv", experiment.name):
        try:
            yield from (summarise(results), "")
        except TermweaveError as error:
            yield f"termweave: {error}"
    if _is_of_this_run(results / "report.html", experiment.name):
        yield f"The report is {results / 'report.html'}."
    if isinstance(experiment, Experiment) and experiment.trains_from_scratch:
        yield from small_corpus_advice(_training_pairs(results))
    command = "post-edit" if isinstance(experiment, PostEditingExperiment) else "translate"
    for model in (results / direction / "model" for direction in experiment.directions):
        if model.is_dir():
            yield f"To use the model: termweave {command} FILE --model {shlex.quote(str(model))}"


def _training_pairs(results: Path) -> int:
    report = results / "corpus/filters.tsv"
    return int(report.read_text().split()[-1]) if report.exists() else SMALL_CORPUS


def _errors(name: str) -> Iterator[str]:
    for log in sorted(Path("results", name, "logs").glob("*/*.log")):
        text = log.read_text(errors="replace") if _is_of_this_run(log, name) else ""
        if found := _ERROR.search(text):
            yield found[1].strip()
        elif _CRASH.search(text):
            yield f"{text.splitlines()[-1]} (see {log})"


def _is_of_this_run(path: Path, name: str) -> bool:
    return path.exists() and path.stat().st_mtime >= (LOCKS / f"{name}.lock").stat().st_mtime


def _print_last(lines: list[str]) -> None:
    """Snakemake writes more lines after its handlers have run."""
    if lines:
        atexit.register(print, "", *lines, sep="\n", file=sys.stderr)
