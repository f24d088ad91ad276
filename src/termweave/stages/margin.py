"""Doing no harm: the margin by which an edit must beat the draft, and the text that results."""

import json
import logging
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from termweave.files import StrPath, read_lines, write_lines
from termweave.metrics.halves import tuning_part
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.metrics.ter import count_edits
from termweave.terms.requirements import Requirements
from termweave.text.proposals import Edit, Proposal

logger = logging.getLogger(__name__)
# In nats. No edit reaches the last, so on its half of dev the system is never worse than the draft.
MARGINS = (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 1000)
NO_MARGIN = -1000


def tune_margin(
    proposals: StrPath,
    reference: StrPath,
    requirements: Requirements,
    scorer: SacrebleuScorer,
    output: StrPath,
) -> None:
    """The margin with the lowest TER on the first half of dev; of equals, the larger."""
    pairs = list(zip(_read_proposals(proposals), read_lines(reference), strict=True))
    pairs = pairs[tuning_part(len(pairs))]
    cost = cache(lambda text, wanted: count_edits(scorer.words(text), scorer.words(wanted)))
    costs = {}
    for margin in reversed(MARGINS):
        costs[margin] = sum(cost(requirements.edited(own, margin), ref) for own, ref in pairs)
        logger.info(f"margin {margin}: {costs[margin]:,} edits from the post-edits")
    write_lines(output, [json.dumps({"margin": min(costs, key=costs.__getitem__)})])


def read_margin(path: StrPath) -> float:
    return json.loads(Path(path).read_bytes())["margin"]


def edited_texts(
    proposals: StrPath, margin: StrPath | None, requirements: Requirements
) -> list[str]:
    """Without a margin, every edit is taken."""
    nats = read_margin(margin) if margin else NO_MARGIN
    return [requirements.edited(own, nats) for own in _read_proposals(proposals)]


def write_system(
    texts: Sequence[str], draft: StrPath, seconds: StrPath | None, outputs: Sequence[StrPath]
) -> None:
    """The three files that scoring reads: the translations, their details and the time."""
    translation, details, meta = outputs
    records: Iterator[dict[str, object]] = (
        {"translation": new, "draft": old, "stage": "draft" if new == old else "edit", "terms": []}
        for new, old in zip(texts, read_lines(draft), strict=True)
    )
    write_lines(details, (json.dumps(record, ensure_ascii=False) for record in records))
    write_lines(meta, read_lines(seconds) if seconds else [json.dumps({"seconds": None})])
    write_lines(translation, texts)


def _read_proposals(path: StrPath) -> list[list[Proposal]]:
    return [
        [
            Proposal(draft, tuple(Edit(*e) for e in edits), gain)
            for draft, edits, gain in json.loads(line)
        ]
        for line in read_lines(path)
    ]
