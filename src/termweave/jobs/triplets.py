"""What the post-editing jobs that run no network share."""

import logging
import shutil
from collections.abc import Mapping
from typing import Any

from termweave.data.triplets import read_columns
from termweave.files import StrPath, atomic_path, read_lines
from termweave.metrics.edit_tables import Triplets
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.terms.violations import Checker

logger = logging.getLogger(__name__)


def scorers_of(job: Any) -> list[SacrebleuScorer]:
    """For the source language and the target language."""
    return [
        SacrebleuScorer(code, job.params.tokenize) for code in job.wildcards.direction.split("-")
    ]


def checker_of(job: Any) -> Checker:
    source_lang, target_lang = job.wildcards.direction.split("-")
    return Checker(source_lang, target_lang, checks_placeholders=job.params.placeholders)


def triplets_of(job: Any) -> Triplets:
    sources, drafts, post_edits = read_columns(
        [job.input.source, job.input.draft, job.input.reference]
    )
    source_side, target_side = scorers_of(job)
    return Triplets(sources, drafts, post_edits, source_side, target_side)


def copy_best(
    trials: Mapping[StrPath, StrPath], reference: StrPath, scorer: SacrebleuScorer, output: StrPath
) -> None:
    """`trials` maps model folders to their translations of dev. The lowest TER wins."""
    references = list(read_lines(reference))
    scores = {folder: scorer.ter(list(read_lines(t)), references) for folder, t in trials.items()}
    for folder, score in scores.items():
        logger.info(f"TER on dev of {folder}: {score:.2f}")
    with atomic_path(output) as partial:
        shutil.copytree(min(scores, key=scores.__getitem__), partial)
