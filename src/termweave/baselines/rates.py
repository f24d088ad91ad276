"""Choosing fairseq's learning rate by its BLEU on dev."""

import logging
import shutil
from collections.abc import Mapping, Sequence

from termweave.baselines.translating import Baseline
from termweave.files import StrPath, atomic_path, read_lines, write_lines
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer

logger = logging.getLogger(__name__)


def choose_rate(
    trials: Mapping[float, Baseline],
    source: StrPath,
    reference: StrPath,
    ranking: StrPath,
    checkpoint: StrPath,
) -> None:
    """Write a table of the rates and their BLEU, the best first, and keep the best model."""
    sources, references = list(read_lines(source)), list(read_lines(reference))
    bleu = {}
    for rate, baseline in trials.items():
        translations, _ = baseline.translate(sources, [[]] * len(sources))
        bleu[rate] = SacrebleuScorer(baseline.codec.target.language).bleu(translations, references)
        logger.info(f"Learning rate {rate}: {bleu[rate]:.2f} BLEU on dev")
    ranked = sorted(bleu, key=bleu.__getitem__, reverse=True)
    if len(ranked) > 1 and ranked[0] in (min(ranked), max(ranked)):
        logger.warning("The best rate is at the edge of baselines.learning_rates; try beyond it")
    write_lines(ranking, ["learning_rate\tdev_bleu", *(f"{r}\t{bleu[r]:.2f}" for r in ranked)])
    with atomic_path(checkpoint) as partial:
        shutil.copyfile(trials[ranked[0]].decoder.checkpoint, partial)


def best_rate(rates: Sequence[float], ranking: StrPath) -> float:
    """A single rate had no trial, so its ranking is not read."""
    return rates[0] if len(rates) == 1 else float(list(read_lines(ranking))[1].split("\t")[0])
