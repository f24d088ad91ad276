"""Repair by substitution: find the word that competes with a term, and put the term in its place.

It is the model's own translation of the term's source side, if the text has that just as often as
it lacks the term. Otherwise two things point to it: it becomes much less probable when the source
side is hidden from the model, and the model takes it for a translation of that side alone. Nothing
else in the sentence changes, but for the words that must agree with the term.
"""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
from rapidfuzz.distance import Postfix

from termweave.backends.base import ScoringBackend
from termweave.decoding.query import Query
from termweave.records import Segment
from termweave.repairs.candidates import Candidate, Wording, candidates_for
from termweave.repairs.competitors import (
    Stretch,
    on_its_own,
    stretches,
    whole_words,
    with_negation,
    with_neighbours,
)
from termweave.repairs.glosses import Glosses
from termweave.terms.inflection import Span
from termweave.terms.inline import is_plural
from termweave.terms.proposals import Edit, apply_edits
from termweave.terms.term import Term
from termweave.terms.violations import Checker

HIDDEN = "X"  # stands for the source side
# In nats, fitted on German catalogues with t5-small. The evidence for a stretch is its
# log-probability as a translation of the source side, plus its loss.
MOST_LOSS = 8.0
WHOLE_COMPOUND = 5.0  # a model that does not know a compound still knows its parts
MOST_FOR_ENDING = 3.0  # a model that learnt from sentences alone never ends after one word
LEAST_EVIDENCE = -6.0
MOST_AGREEMENTS, MOST_TRIES = 3, 2
_NEAR_WORDS = re.compile(r"\S*(?:\s+\S+){4}")  # those after an edit that help to choose its form

# A repair yields texts to be scored, and is sent the log-probability of each of their characters.
Result = TypeVar("Result")
Scoring = Generator[list[tuple[Query, str]], list[np.ndarray], Result]
GlossBySide = Mapping[str, str | None]


@dataclass(frozen=True)
class Substitution:
    backend: ScoringBackend
    glosses: Glosses

    def __call__(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Mend each term that has a sound edit, and leave the others as they are."""
        glosses = self.glosses(side for own in segments for side in _sides(own, checker))
        texts = self._run_together([self._mend(own, checker, glosses) for own in segments])
        return [
            segment if text == segment.text else replace(segment, text=text, stage="substitution")
            for segment, text in zip(segments, texts, strict=True)
        ]

    def _run_together(self, repairs: list[Scoring[str]]) -> list[str]:
        """Run the repairs side by side, so that the texts that they want scored share batches."""
        results = [""] * len(repairs)
        replies: dict[int, Any] = dict.fromkeys(range(len(repairs)))
        while replies:
            requests = {}
            for index, reply in replies.items():
                try:
                    requests[index] = repairs[index].send(reply)
                except StopIteration as end:
                    results[index] = end.value
            scores = iter(self.backend.score_characters(list(chain(*requests.values()))))
            replies = {index: list(islice(scores, len(own))) for index, own in requests.items()}
        return results

    def _mend(self, segment: Segment, checker: Checker, glosses: GlossBySide) -> Scoring[str]:
        text = segment.text
        for term in dict.fromkeys(v.term for v in segment.violations if v.term):
            replacer = Replacer(self.backend, checker, segment, term, glosses)
            while mended := (yield from replacer.edit(text)):
                text = mended
        return text


class Replacer:
    """Puts one term into one segment's translation, one place at a time."""

    def __init__(
        self,
        backend: ScoringBackend,
        checker: Checker,
        segment: Segment,
        term: Term,
        glosses: GlossBySide,
    ) -> None:
        self._backend, self._checker, self._segment, self._term = backend, checker, segment, term
        self._number = segment.terms.index(term)
        self._mentions = checker.mentions(segment.source, segment.terms)[self._number]
        self._candidates = candidates_for(checker.target_lang)
        self._glosses = glosses

    @cached_property
    def _plain(self) -> Query:
        return self._query(self._segment.source)

    def edit(self, text: str) -> Scoring[str | None]:
        """Return the text with one more competing word replaced, or None if none can be."""
        held, forbidden = self._state(text)
        done = len(held[self._number])
        mention = self._mentions[min(done, len(self._mentions) - 1)] if self._mentions else None
        if forbidden or not mention or done >= len(self._mentions) or self._term.optional:
            return (yield from self._replace(text, forbidden, mention))
        taken = [*chain(*held)]
        glossed = self._glossed(text, taken, mention)
        if len(glossed) == len(self._mentions) - done and (
            mended := (yield from self._replace(text, glossed[:1], mention))
        ):
            return mended
        spans = yield from self._competitors(text, taken, mention)
        return (yield from self._replace(text, spans, mention))

    def _replace(self, text: str, spans: list[Span], mention: Span | None) -> Scoring[str | None]:
        """Put the term in the first of `spans` where that is progress."""
        wording = self._wording(mention) if spans else None
        for span in spans[:MOST_TRIES]:
            options = self._candidates.replacing(text, span, wording) if wording else []
            if options := [own for own in options if self._is_progress(text, own.text)]:
                return (yield from self._with_agreement(text, (yield from self._best(options))))
        return None

    def _state(self, text: str) -> tuple[list[dict[Span, str]], list[Span]]:
        """Find where the text holds each term, and where it has a wording that this one forbids."""
        source, terms = self._segment.source, self._segment.terms
        violations = self._checker.violations(source, text, terms)
        forbidden = [own.span for own in violations if own.term == self._term and own.span]
        return self._checker.occurrences(source, text, terms), forbidden

    def _is_progress(self, old: str, new: str) -> bool:
        """Tell whether an edit adds the term or removes a forbidden wording, and loses no term."""
        (held, forbidden), (now_held, now_forbidden) = self._state(old), self._state(new)
        gains = [len(after) - len(before) for before, after in zip(held, now_held, strict=True)]
        removed = len(forbidden) - len(now_forbidden)
        return min(gains) >= 0 and (removed > 0 or (removed == 0 and gains[self._number] > 0))

    def _wording(self, mention: Span | None) -> Wording | None:
        side = self._segment.source[slice(*mention)] if mention else ""
        target = self._term.text if self._term.targets else side and self._other_translation(side)
        plural = bool(side) and is_plural(side, self._checker.source_lang)
        return (
            Wording(target, self._checker.matcher.inflects(self._term), plural) if target else None
        )

    def _other_translation(self, side: str) -> str:
        """Ask the model for a wording, where the term only forbids."""
        segment = Segment((self._term.source or side).lower(), (self._term,))
        text = self._backend.translate([segment], self._backend.decoding.beam)[0].strip(" .。")
        is_short = len(text.split()) <= len(side.split()) + 1
        return text if is_short and text.lower() != segment.source else ""

    def _glossed(self, text: str, held: list[Span], mention: Span) -> list[Span]:
        """List the places where the text has the model's own word for the source side."""
        source = self._segment.source
        if not (gloss := self._glosses.get(source[slice(*mention)])):
            return []
        (found,) = self._checker.occurrences(source, text, [Term(gloss, self._term.source)])
        return [
            with_negation(text, span, source, mention)
            for span in whole_words(text, found, held)
            if self._candidates.may_compete(text, span, self._term.text)
        ]

    def _competitors(self, text: str, held: list[Span], mention: Span) -> Scoring[list[Span]]:
        """List the spans that may translate the term's source side, the likeliest first."""
        hidden = apply_edits(self._segment.source, [Edit(*span, HIDDEN) for span in self._mentions])
        plain, without = yield [(self._plain, text), (self._query(hidden), text)]
        found = stretches(text, plain - without, held, self._backend.target)
        found = [
            own for own in found if self._candidates.may_compete(text, own.span, self._term.text)
        ]
        evidence = yield from self._evidence(text, found, mention)
        ranked = sorted(zip(evidence, found, strict=True), reverse=True)
        best = (own.span for value, own in ranked if value > max(LEAST_EVIDENCE, ranked[0][0] - 1))
        return [with_negation(text, span, self._segment.source, mention) for span in best]

    def _evidence(self, text: str, found: list[Stretch], mention: Span) -> Scoring[list[float]]:
        source, languages = self._segment.source, self._checker
        sides = [source[slice(*mention)], *with_neighbours(source, mention, languages.source_lang)]
        queries = [self._query(side.lower()) for side in sides]
        is_noun = self._term.text[0].isupper()
        spelt = [
            on_its_own(text[slice(*own.span)], languages.target_lang, is_noun) for own in found
        ]
        scores = iter(
            (yield [(query, form) for forms in spelt for query in queries for form in forms])
        )
        evidence = []
        for stretch, forms in zip(found, spelt, strict=True):
            alone, *wider = [max(_as_word(next(scores)) for _ in forms) for _ in queries]
            against = max([alone, *wider]) - alone  # it translates the next source word too
            support = min(stretch.loss, MOST_LOSS) + WHOLE_COMPOUND * stretch.is_compound
            evidence.append(alone + support - against)
        return evidence

    def _with_agreement(self, old: str, candidate: Candidate) -> Scoring[str]:
        """Change the gender of one neighbour after another, while the model prefers that."""
        for _ in range(MOST_AGREEMENTS):
            others = [
                own
                for own in self._candidates.agreeing(candidate)
                if self._is_progress(old, own.text)
            ]
            best = yield from self._best([candidate._replace(prior=0.0), *others])
            if best.text == candidate.text:
                break
            candidate = best
        return candidate.text

    def _best(self, options: list[Candidate]) -> Scoring[Candidate]:
        """Choose by two sources: one has the term, and one the grammar that the term hides."""
        if len(options) == 1:
            return options[0]
        with_term = self._query(self._segment.source, replace(self._term, optional=False))
        unread = _length_of_far_end([own.text for own in options])
        texts = [own.text[: len(own.text) - unread] for own in options]
        scores = yield [(query, text) for query in (with_term, self._plain) for text in texts]
        scores = [own[:-1] for own in scores] if unread else scores  # the text does not end there
        # For the plain source, the words before the term would agree with the competing word.
        rows = zip(options, scores, scores[len(options) :], strict=False)
        totals = [
            own.prior + (whole.sum() + plain[own.span[0] :].sum()) / 2 for own, whole, plain in rows
        ]
        return options[int(np.argmax(totals))]

    def _query(self, source: str, *terms: Term) -> Query:
        return self._backend.query(Segment(source, terms, from_draft=True), inline=True)


def _sides(segment: Segment, checker: Checker) -> list[str]:
    """List the source sides of the terms whose competing word must be looked for."""
    lacking = {own.term for own in segment.violations if not own.span}
    rows = zip(segment.terms, checker.mentions(segment.source, segment.terms), strict=True)
    return [segment.source[a:b] for term, spans in rows if term in lacking for a, b in spans]


def _length_of_far_end(texts: list[str]) -> int:
    """Measure the end that all texts share, from some words after their last difference."""
    first = texts[0]
    near = _NEAR_WORDS.match(first, len(first) - min(Postfix.similarity(first, t) for t in texts))
    return len(first) - near.end() if near else 0


def _as_word(scores: np.ndarray) -> float:
    return scores[:-1].sum() + max(scores[-1], -MOST_FOR_ENDING)
