"""sacrebleu's paired bootstrap, a sample at a time: its own takes 50 kB for each sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import estimate_ci

from termweave.metrics.sacrebleu_scorer import sentence_counts

SAMPLES, SEED = 1000, 12345  # sacrebleu's


class Uncertainty(NamedTuple):
    ci: float  # half the 95% interval
    p_value: float  # against the baseline


def paired_bootstrap(
    metric: BLEU | CHRF,
    baseline: Sequence[str],
    systems: Sequence[Sequence[str]],
    references: Sequence[str],
) -> list[Uncertainty]:
    outputs, size = [baseline, *systems], len(references)
    counts = np.array([list(sentence_counts(metric, lines, references)) for lines in outputs])

    def scores(weights: np.ndarray) -> list[float]:
        return [metric._compute_score_from_stats(row).score for row in (weights @ counts).tolist()]

    rng = np.random.default_rng(SEED)
    drawn = (np.bincount(rng.choice(size, size), minlength=size) for _ in range(SAMPLES))
    sampled, real = np.array(list(map(scores, drawn))), np.array(scores(np.ones(size, dtype=int)))
    gaps = abs(sampled - sampled[:, :1])
    as_large = (gaps - gaps.mean(axis=0) > abs(real - real[0])).sum(axis=0)
    return [
        Uncertainty(float(estimate_ci(own)[1]), (int(count) + 1) / (SAMPLES + 1))
        for own, count in zip(sampled.T[1:], as_large[1:], strict=True)
    ]
