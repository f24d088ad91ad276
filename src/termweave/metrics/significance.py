"""Whether a system differs from a baseline by more than chance."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU, CHRF

from termweave.metrics.bootstrap import paired_bootstrap
from termweave.metrics.consistency import TermLists, emptied, holds_terms
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.metrics.scoring import Scores


def compare(
    lines: Sequence[str],
    baseline: Sequence[str],
    references: Sequence[str],
    terms: TermLists | None,
    language: str,
    tokenize: str | None = None,
) -> Scores:
    """The intervals of BLEU and FS, and the p-values of both and of chrF. FS needs `terms`."""
    bleu = SacrebleuScorer(language, tokenize).bleu_metric
    tests: dict[str, tuple[BLEU | CHRF, list[Sequence[str]]]] = {
        "bleu": (bleu, [baseline, lines]),
        "chrf": (CHRF(), [baseline, lines]),
    }
    if terms is not None:
        complete = (emptied(own, holds_terms(own, terms, language)) for own in (baseline, lines))
        tests["fs"] = bleu, list(complete)
    scores: Scores = {}
    for name, (metric, (theirs, ours)) in tests.items():
        (found,) = paired_bootstrap(metric, theirs, [ours], references)
        # The test gives the smallest p-value, not the largest, to a system against itself.
        scores |= {f"{name}_ci": found.ci, f"{name}_p": None if ours == theirs else found.p_value}
    del scores["chrf_ci"]
    return scores
