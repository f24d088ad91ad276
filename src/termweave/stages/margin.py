"""Doing no harm: the margin by which an edit must beat the draft."""

import json
import logging
from functools import cache
from pathlib import Path

from termweave.files import StrPath, read_lines, write_lines
from termweave.metrics.halves import tuning_part
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.metrics.ter import count_edits
from termweave.terms.proposals import Edit, Proposal, accepted_edits
from termweave.terms.violations import Checker

logger = logging.getLogger(__name__)
# In nats. No edit reaches the last, so on its half of dev the system is never worse than the draft.
MARGINS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 1000)
NO_MARGIN = -1000


def tune_margin(
    proposals: StrPath,
    reference: StrPath,
    checker: Checker,
    scorer: SacrebleuScorer,
    output: StrPath,
) -> None:
    """Write the margin with the lowest TER on the first half of dev; of equals, the larger."""
    pairs = list(zip(_read_proposals(proposals), read_lines(reference), strict=True))
    pairs = pairs[tuning_part(len(pairs))]
    cost = cache(lambda text, wanted: count_edits(scorer.words(text), scorer.words(wanted)))
    costs = {}
    for margin in reversed(MARGINS):
        costs[margin] = sum(cost(accepted_edits(own, margin, checker), ref) for own, ref in pairs)
        logger.info(f"margin {margin}: {costs[margin]:,} edits from the post-edits")
    write_lines(output, [json.dumps({"margin": min(costs, key=costs.__getitem__)})])


def read_margin(path: StrPath | None) -> float:
    """Without a file, return a margin that every edit beats."""
    return json.loads(Path(path).read_bytes())["margin"] if path else NO_MARGIN


def _read_proposals(path: StrPath) -> list[list[Proposal]]:
    return [
        [
            Proposal(draft, tuple(Edit(*e) for e in edits), gain)
            for draft, edits, gain in json.loads(line)
        ]
        for line in read_lines(path)
    ]
