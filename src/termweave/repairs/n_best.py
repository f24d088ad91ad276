"""Other translations of a segment, found by term search and scored by the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from termweave.records import Alternative, Segment
from termweave.repairs.term_search import TermSearch
from termweave.segments import finished
from termweave.terms.violations import Checker

SPARE_FACTOR = 2  # some outputs spell the same text, and some fail a later check
TEXTS_AT_ONCE = 4000  # so that memory does not grow with the number of alternatives


@dataclass(frozen=True)
class NBest:
    search: TermSearch
    wanted: int

    @property
    def count(self) -> int:
        return SPARE_FACTOR * self.wanted

    def __call__(self, segments: Sequence[Segment], checker: Checker) -> list[list[Alternative]]:
        """List each segment's own text, and then others that have no violation."""
        size = TEXTS_AT_ONCE // self.count
        chunks = (segments[first : first + size] for first in range(0, len(segments), size))
        return [own for chunk in chunks for own in self._ranked(chunk, checker)]

    def _ranked(self, segments: Sequence[Segment], checker: Checker) -> list[list[Alternative]]:
        translated = [segment for segment in segments if segment.stage != "empty"]
        found = zip(
            translated, self.search.candidates(translated, checker, self.count), strict=True
        )
        texts = [self._sound(segment, own, checker) for segment, own in found]
        scored = iter(self._scored(translated, texts))
        return [[Alternative(s.text, 0)] if s.stage == "empty" else next(scored) for s in segments]

    def _sound(self, segment: Segment, texts: Iterator[str], checker: Checker) -> list[str]:
        others = (finished(replace(segment, text=t), self.search.backend, checker) for t in texts)
        sound = (own.text for own in others if not own.violations)
        return list(dict.fromkeys([segment.text, *islice(sound, self.count)]))

    def _scored(self, segments: list[Segment], texts: list[list[str]]) -> list[list[Alternative]]:
        """Score every text as the first pass would have, whichever step wrote it."""
        backend = self.search.backend
        queries = [
            backend.query(Segment(s.source, s.terms, hints=s.hints), backend.reads_inline_terms)
            for s in segments
        ]
        pairs = [(query, text) for query, own in zip(queries, texts, strict=True) for text in own]
        alternatives = []
        for (query, text), logs in zip(pairs, backend.score_characters(pairs), strict=True):
            length = 1 + sum(map(len, backend.codec.encode_draft(text, query.slots)))
            score = backend.scoring.final(logs.sum(), length, np.array(query.lengths.expected))
            alternatives.append(Alternative(text, float(score)))
        remaining = iter(alternatives)
        return [list(islice(remaining, len(own))) for own in texts]
