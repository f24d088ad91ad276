"""Checks of the user's files, made before any job starts."""

from collections import deque
from itertools import product
from pathlib import Path

from termweave.config.experiment import Experiment
from termweave.config.loading import AnyExperiment
from termweave.config.post_editing import PostEditingExperiment
from termweave.config.pretrained import for_direction
from termweave.data.sources import corpus_sources, read_sources, source_files, wheel_paths
from termweave.data.testsets import term_file
from termweave.data.triplets import read_columns
from termweave.errors import InputError, TermweaveError
from termweave.files import read_lines
from termweave.formats.edit_labels import read_labels
from termweave.formats.term_lists import read_term_list
from termweave.glossary import Glossary
from termweave.jobs.running import LOCKS
from termweave.locks import hold_lock

ASPEC_HELP = (
    "ASPEC-JE needs a licence from JST, so termweave can't download it. Apply at "
    "https://jipsti.jst.go.jp/aspec/ and unpack it so that {folder}/train/train-1.txt exists"
)
TRIPLETS_HELP = "Put the triplets there; docs/post-editing.md says where WMT20's are"
SECOND_HELP = "A system reads a second translation: put it there, or name second.model"
TERM_LIST_HELP = "terms.lists names it; leave that key out to draw terms from the references"


def check_files_exist(experiment: AnyExperiment) -> None:
    """Cheap enough for every call of Snakemake."""
    if isinstance(experiment, Experiment):
        _require_corpus(experiment)
        return
    for direction in experiment.directions:
        for split in ("train", *experiment.splits(direction)):
            for path in _triplet_files(experiment, direction, split):
                _require(path, SECOND_HELP if path.endswith(".mt2") else TRIPLETS_HELP)
        for key in ("glossary", "labels"):
            if path := getattr(experiment, key):
                _require(path.replace("{direction}", direction), f"{key} names it")


def check_contents(experiment: AnyExperiment) -> None:
    """Training doesn't depend on these files, so the rules alone would find a fault too late."""
    if isinstance(experiment, Experiment):
        _check_terms(experiment)
        _check_scores(experiment)
        _check_outputs(experiment)
        return
    for direction in experiment.directions:
        dev, *_ = [
            read_columns(_triplet_files(experiment, direction, split))
            for split in experiment.splits(direction)
        ]
        if labels := experiment.labels:
            read_labels(labels.replace("{direction}", direction), dev[1], dev[2])
        if glossary := experiment.glossary:
            Glossary.load(glossary.replace("{direction}", direction), *direction.split("-"))


def _triplet_files(experiment: PostEditingExperiment, direction: str, split: str) -> list[str]:
    has_file = experiment.needs_second and not for_direction(experiment.second.model, direction)
    sides = ["src", "mt", "pe", *["mt2"] * has_file]
    return [experiment.triplet_file(direction, split, side) for side in sides]


def _require_corpus(experiment: Experiment) -> None:
    corpus = experiment.corpus
    downloaded = wheel_paths(corpus)
    for split in ("train", "dev", "test"):
        hint = (
            ASPEC_HELP.format(folder=corpus.aspec) if corpus.aspec else f"corpus.{split} names it"
        )
        for path in source_files(corpus_sources(corpus, split)):
            if path not in downloaded:
                _require(path, hint)
    for split, _, target_lang in _test_sets(experiment):
        if terms := term_file(experiment.terms, split, target_lang):
            _require(terms, TERM_LIST_HELP if experiment.terms.lists else "terms.glossary names it")
    for _, path in _outputs(experiment):
        _require(path, "outputs names it")
    if (dictionary := experiment.text.mecab_dictionary) and not Path(dictionary).is_dir():
        raise InputError("no such folder; text.mecab_dictionary names it", dictionary)


def _check_terms(experiment: Experiment) -> None:
    terms = experiment.terms
    for split, source_lang, target_lang in _test_sets(experiment):
        path = term_file(terms, split, target_lang)
        if path and terms.lists:
            read_term_list(path, expected=_count_pairs(experiment, split))
        elif path and split == "dev":
            Glossary.load(path, source_lang, target_lang)


def _check_outputs(experiment: Experiment) -> None:
    for split, path in _outputs(experiment):
        lines, pairs = sum(1 for _ in read_lines(path)), _count_pairs(experiment, split)
        if pairs and lines != pairs:
            raise InputError(f"has {lines:,} lines, but {split} has {pairs:,} sentences", path)


def _outputs(experiment: Experiment) -> list[tuple[str, str]]:
    """The split and the path of each file of another system."""
    rows = product(experiment.outputs, experiment.directions, experiment.splits)
    return [(split, experiment.output_file(name, own, split)) for name, own, split in rows]


def _count_pairs(experiment: Experiment, split: str) -> int:
    """Count a split's pairs in the user's files: none, if it is held out."""
    sources, aspec = corpus_sources(experiment.corpus, split), bool(experiment.corpus.aspec)
    return sum(1 for _ in read_sources(sources, experiment.languages, split, aspec))


def _check_scores(experiment: Experiment) -> None:
    """`read_corpus` lets a bad score pass, so that a change of `filter` need not run it again."""
    if experiment.filter.best:
        sources = experiment.corpus.train
        deque(read_sources(sources, experiment.languages, "train", False, needs_scores=True), 0)


def claim_experiment(name: str) -> None:
    """In place of Snakemake's lock, which outlives a killed run."""
    if hold_lock(lock := LOCKS / f"{name}.lock") is None:
        raise TermweaveError(f"another run is at work on results/{name}; wait for it to end")
    lock.touch()  # its date tells this run's logs from older ones


def _test_sets(experiment: Experiment) -> list[tuple[str, ...]]:
    return [
        (split, *direction.split("-"))
        for direction in experiment.directions
        for split in ("dev", "test")
    ]


def _require(path: str, hint: str) -> None:
    if not Path(path).is_file():
        raise InputError(f"no such file. {hint}", path)
