"""What MSLevT starts from: the ordered terms alone, or the draft with its missing terms put in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termweave.decoding.searcher import Query, Searcher
from termweave.models.edits import FREE, INSIDE, OPENS, Canvas, protected
from termweave.terms.matching import Span
from termweave.terms.ordering import TermAligner
from termweave.text.codec import Codec
from termweave.text.tokens import is_slot

IMPOSSIBLE = -30.0  # log-probability, where no token starts


class Start(NamedTuple):
    canvas: Canvas
    order: list[str]


class StartMaker:
    """The draft's slots are protected along with the terms, and keep their order."""

    def __init__(self, codec: Codec, searcher: Searcher, aligner: TermAligner) -> None:
        self._codec, self._searcher, self._aligner = codec, searcher, aligner
        self._matcher = aligner.matcher

    def make(
        self,
        sources: Sequence[list[int]],
        terms: Sequence[Sequence[str]],
        drafts: Sequence[list[int]],
        edits_draft: bool,
    ) -> list[Start]:
        terms = [list(dict.fromkeys(own)) for own in terms]
        chances: Sequence[Sequence[np.ndarray]] = [[]] * len(drafts)
        if self._aligner.ordering == "pinned":
            encoded = (list(map(self._codec.encode_target, own)) for own in terms)
            queries = list(map(Query, sources, encoded))
            chances = self._searcher.term_chances(queries, drafts, [q.terms for q in queries])
        rows = zip(terms, drafts, chances, strict=True)
        return [self._make_one(*row, edits_draft) for row in rows]

    def _make_one(
        self,
        terms: Sequence[str],
        draft: list[int],
        chances: Sequence[np.ndarray],
        edits_draft: bool,
    ) -> Start:
        text, starts = self._codec.surface(draft)
        openings = np.full((len(terms), len(text) + 1), IMPOSSIBLE)
        for row, term_chances in enumerate(chances):
            np.maximum.at(openings[row], [*starts, len(text)], term_chances[:, 0])
        places = self._aligner.places(terms, text, openings)
        ordered = sorted(zip(places, terms, strict=True), key=lambda placed: placed[0])
        spans = {term: self._matcher.find(term, text) for term in terms} if edits_draft else {}
        canvas = _protect(draft, text, starts, spans)
        insertions = [
            (_opening(canvas, bisect_left(starts, place)), self._codec.encode_target(term))
            for place, term in ordered
            if not spans.get(term) and not self._comes_with_another(term, terms)
        ]
        for index, tokens in reversed(insertions):
            canvas.tokens[index:index], canvas.mask[index:index] = protected(tokens)
        if not edits_draft:
            canvas = canvas.select([i for i, flag in enumerate(canvas.mask) if flag != FREE])
        return Start(canvas, [term for _, term in ordered])

    def _comes_with_another(self, term: str, terms: Sequence[str]) -> bool:
        """Whether a longer term holds it, exactly as typed."""
        return any(
            other[slice(*span)] == term
            for other in terms
            if other != term and term in other
            for span in self._matcher.spans(term, other)
        )


def _protect(
    draft: list[int], text: str, starts: list[int], spans: dict[str, Span | None]
) -> Canvas:
    """The draft, with its slots and the terms that it holds protected."""
    mask = [OPENS if is_slot(token) else FREE for token in draft]
    for term, span in spans.items():
        if span:
            first = bisect_left(starts, starts[bisect_right(starts, span[0]) - 1])
            end = bisect_left(starts, span[1])
            # A term that counts only by opening the sentence must go on opening it.
            opens_text = first == 0 and text[slice(*span)] != term
            mask[first] = INSIDE if opens_text else max(mask[first], OPENS)
            mask[first + 1 : end] = [INSIDE] * (end - first - 1)
    return Canvas(list(draft), mask)


def _opening(canvas: Canvas, index: int) -> int:
    """The first place from `index` on that is not inside a protected term."""
    while index < len(canvas.mask) and canvas.mask[index] == INSIDE:
        index += 1
    return index
