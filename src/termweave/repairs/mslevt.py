"""Repair by MSLevT: find a place for each missing term, and edit the words round it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from termweave.backends.base import ScoringBackend
from termweave.model_folder import MSLEVT, MSLEVT_BIASES, VECTORS, ModelFiles
from termweave.models.edits import FREE, INSIDE, OPENS, Canvas, protected
from termweave.models.mslevt import Mslevt
from termweave.records import Segment
from termweave.repairs.refinement import EditBiases, EditInput, Refiner
from termweave.runtime.eager import CPU, placed
from termweave.terms.matching import Matcher, Span
from termweave.terms.ordering import Ordering, TermAligner
from termweave.terms.term import required
from termweave.terms.vectors import WordVectors
from termweave.terms.violations import Checker
from termweave.text.leca_inputs import TERM_POSITION
from termweave.text.tokens import is_slot

IMPOSSIBLE = -30.0  # log-probability, where no token starts


class Start(NamedTuple):
    draft: list[int]  # the segment's text
    canvas: Canvas  # the draft with its missing terms put in, or the terms alone
    order: list[str]  # of the terms


class MslevtRepair:
    def __init__(self, model: ModelFiles, backend: ScoringBackend) -> None:
        files, settings = model.others, model.manifest.decoding
        self._codec, network = (
            backend.codec,
            placed(Mslevt.load(files[MSLEVT], CPU), backend.placement),
        )
        self.refiner = Refiner(network, backend.codec, settings.rounds)
        self.starts = StartMaker(backend, WordVectors.load(files[VECTORS]), settings.ordering)
        is_tuned = MSLEVT_BIASES in files
        self.biases = EditBiases.load(files[MSLEVT_BIASES]) if is_tuned else EditBiases()

    def __call__(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Edit each segment's text, with its terms and placeholders protected."""
        starts = self.starts.make(segments, checker, self.refiner.model.config.edits_draft)
        sources = [self._codec.encode_source(segment.source) for segment in segments]
        inputs = [
            EditInput(tokens[:TERM_POSITION], start.draft, start.canvas)
            for (tokens, _), start in zip(sources, starts, strict=True)
        ]
        outputs = self.refiner.refine(inputs, self.biases, checker.matcher.needs_boundaries)
        return [
            replace(segment, text=self._codec.decode(tokens, slots), stage="mslevt")
            for segment, tokens, (_, slots) in zip(segments, outputs, sources, strict=True)
        ]


class StartMaker:
    """Makes the canvases that MSLevT starts from. Slots are protected, and keep their order."""

    def __init__(self, backend: ScoringBackend, vectors: WordVectors, ordering: Ordering) -> None:
        self._backend, self._codec = backend, backend.codec
        self._aligner = TermAligner(vectors, backend.target, ordering)

    def make(self, segments: Sequence[Segment], checker: Checker, edits_draft: bool) -> list[Start]:
        codec, queries = self._codec, [self._backend.query(s, inline=False) for s in segments]
        terms, drafts = [], []
        for segment, query in zip(segments, queries, strict=True):
            terms.append(_as_written(segment, checker))
            drafts.append(list(chain(*codec.encode_draft(segment.text, query.slots))))
        scores: Sequence[Sequence[np.ndarray]] = [[]] * len(drafts)
        if self._aligner.ordering == "pinned":
            encoded = [list(map(codec.encode_target, own)) for own in terms]
            scores = self._backend.score_terms(queries, drafts, encoded)
        rows = zip(terms, drafts, scores, strict=True)
        return [self._make_one(*row, checker.matcher, edits_draft) for row in rows]

    def _make_one(
        self,
        terms: Sequence[str],
        draft: list[int],
        scores: Sequence[np.ndarray],
        matcher: Matcher,
        edits_draft: bool,
    ) -> Start:
        text, starts = self._codec.surface(draft)
        openings = np.full((len(terms), len(text) + 1), IMPOSSIBLE)
        for row, term_scores in enumerate(scores):
            np.maximum.at(openings[row], [*starts, len(text)], term_scores[:, 0])
        places = self._aligner.places(terms, text, openings, matcher)
        ordered = sorted(zip(places, terms, strict=True), key=lambda placed: placed[0])
        spans = {term: matcher.find(term, text) for term in terms} if edits_draft else {}
        canvas = _protect(draft, text, starts, spans)
        insertions = [
            (_opening(canvas, bisect_left(starts, place)), self._codec.encode_target(term))
            for place, term in ordered
            if not spans.get(term) and not _comes_with_another(term, terms, matcher)
        ]
        for index, tokens in reversed(insertions):
            canvas.tokens[index:index], canvas.mask[index:index] = protected(tokens)
        if not edits_draft:
            canvas = canvas.select([i for i, flag in enumerate(canvas.mask) if flag != FREE])
        return Start(draft, canvas, [term for _, term in ordered])


def _as_written(segment: Segment, checker: Checker) -> list[str]:
    """List the required terms, each in the form that the text has, or else as preferred."""
    terms, text, wordings = required(segment.terms), segment.text, []
    for term, found in zip(terms, checker.occurrences(segment.source, text, terms), strict=True):
        inflects = checker.matcher.inflects(term)
        forms = (text[slice(*span)] if inflects else target for span, target in found.items())
        wordings.append(next(forms, term.text))
    return list(dict.fromkeys(wordings))


def _comes_with_another(term: str, terms: Sequence[str], matcher: Matcher) -> bool:
    """Tell whether a longer term holds this one, exactly as typed."""
    longer = (other for other in terms if other != term and term in other)
    return any(text[slice(*s)] == term for text in longer for s in matcher.spans(term, text))


def _protect(
    draft: list[int], text: str, starts: list[int], spans: dict[str, Span | None]
) -> Canvas:
    """Protect the slots of the draft, and the terms that it holds."""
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
    """Find the first place from `index` on that is not inside a protected term."""
    while index < len(canvas.mask) and canvas.mask[index] == INSIDE:
        index += 1
    return index
