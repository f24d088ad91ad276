"""Translating with the model's usual word in the place of a term that it would never choose.

A small model builds a worse sentence round a word that it has not seen in that sense. So it is
given its own word, which is then forbidden, and substitution puts the term in exactly that place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from termweave.backends.base import ScoringBackend
from termweave.records import Segment
from termweave.repairs.glosses import MOST_REMEMBERED, Glosses
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker

# Log-probabilities of a wording as the translation of the source side alone.
UNUSUAL_BELOW, USUAL_ABOVE = -8.0, -3.0


class UsualWordings:
    def __init__(self, backend: ScoringBackend, glosses: Glosses) -> None:
        self._backend, self._glosses = backend, glosses
        self._usual: dict[tuple[str, str], str | None] = {}  # by source side and target

    def translate(self, segments: Sequence[Segment], checker: Checker, beam: int) -> list[Segment]:
        """Translate each segment, and return it with its usual wordings forbidden."""
        if len(self._usual) > MOST_REMEMBERED:
            self._usual.clear()
        self._learn({(t.source, t.text) for s in segments for t in required(s.terms) if t.source})
        pairs = [self._swapped(segment, checker) for segment in segments]
        texts = self._backend.draft([shown for shown, _ in pairs], beam)
        return [
            replace(strict, text=text, stage=self._backend.stage)
            for (_, strict), text in zip(pairs, texts, strict=True)
        ]

    def _swapped(self, segment: Segment, checker: Checker) -> tuple[Segment, Segment]:
        """Return the segment as the model is to see it, and as it is to be checked."""
        shown, strict = list(segment.terms), list(segment.terms)
        for number, term in enumerate(segment.terms):
            usual = None if term.optional else self._usual.get((term.source or "", term.text))
            is_mentioned = usual and checker.mentions(segment.source, segment.terms)[number]
            if usual and is_mentioned and not any(checker.occurrences("", usual, segment.terms)):
                shown[number] = Term(usual, term.source)
                strict[number] = replace(term, forbidden=(*term.forbidden, usual))
        return replace(segment, terms=tuple(shown)), replace(segment, terms=tuple(strict))

    def _learn(self, pairs: set[tuple[str, str]]) -> None:
        new = sorted(pairs - self._usual.keys())
        unusual = [pair for pair, score in self._scores(new) if score < UNUSUAL_BELOW]
        glosses = self._glosses(side for side, _ in unusual)
        others = [
            (side, own) for side, own in glosses.items() if own and own.lower() != side.lower()
        ]
        usual = dict(pair for pair, score in self._scores(others) if score > USUAL_ABOVE)
        self._usual |= dict.fromkeys(new) | {pair: usual.get(pair[0]) for pair in unusual}

    def _scores(self, pairs: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], float]]:
        """Score each wording as the translation of its source side alone."""
        queries = {side: self._glosses.query(side) for side, _ in pairs}
        scores = self._backend.score_characters([(queries[side], own) for side, own in pairs])
        return zip(pairs, map(np.sum, scores), strict=True)
