"""Repair by term search: decode again, with the terms and placeholders enforced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from termweave.backends.base import ScoringBackend
from termweave.decoding.automaton import Automaton
from termweave.decoding.patterns import Pattern, Requirement
from termweave.decoding.query import Query, output_lengths
from termweave.morphology import morphology
from termweave.records import Segment
from termweave.terms.inflection import capitalised
from termweave.terms.matching import Matcher, is_joined
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker
from termweave.text.placeholders import PLACEHOLDER_SIGNS, find_placeholders


@dataclass(frozen=True)
class TermSearch:
    """With `strict`, it relies on nothing that a neighbouring sentence could change.

    So a term is not capitalised, and no `%`, `{` or `<` is written outside a term.
    """

    backend: ScoringBackend
    beam: int
    strict: bool = False

    def __call__(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Give each segment the best output that has no violation, or failing that the best."""
        found = zip(segments, self.candidates(segments, checker), strict=True)
        return [self._best(segment, texts, checker) for segment, texts in found]

    def candidates(
        self, segments: Sequence[Segment], checker: Checker, count: int = 1
    ) -> list[Iterator[str]]:
        """Search until each segment has `count` outputs, and return all, the best first."""
        backend, results = self.backend, dict[int, Iterator[str]]()
        for from_draft in (False, True):
            scoring = replace(backend.repair_scoring, endings=count)
            if from_draft:  # the draft sets the length
                scoring = replace(scoring, length_penalty=0, length_reward=0, repeat_cost=0)
            group = [i for i, segment in enumerate(segments) if segment.from_draft == from_draft]
            carried = [_carry_terms(segments[index], checker) for index in group]
            queries = [self._query(segment, checker) for segment, _ in carried]
            found = backend.search(queries, max(backend.repair_beam(self.beam), count), scoring)
            for index, query, outputs, (_, terms) in zip(
                group, queries, found, carried, strict=True
            ):
                texts = map(partial(backend.codec.decode, slots=query.slots), outputs)
                results[index] = map(partial(_restored, carried=terms), texts)
        return [results[index] for index in range(len(segments))]

    def decode_freely(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Translate again with the terms inside the source, and keep what has no violation."""
        texts = zip(segments, self.backend.translate(segments, self.beam), strict=True)
        return [
            own
            if checker.violations(own.source, text, own.terms)
            else replace(own, text=text, stage="search")
            for own, text in texts
        ]

    def _best(self, segment: Segment, texts: Iterator[str], checker: Checker) -> Segment:
        first = None
        for text in texts:
            first = first or text
            if not checker.violations(segment.source, text, segment.terms):
                break
        else:
            text = first or ""
        is_repair = checker.checks_terms or segment.from_draft
        return replace(segment, text=text, stage="search" if is_repair else segment.stage)

    def _query(self, segment: Segment, checker: Checker) -> Query:
        backend, matcher = self.backend, checker.matcher
        query, terms = (
            backend.query(segment, inline=True),
            segment.terms if checker.checks_terms else (),
        )
        prose = "" if self.strict else backend.source.prose(segment.source)
        signs = PLACEHOLDER_SIGNS if checker.checks_placeholders else ()
        avoided = [Pattern(sign) for sign in signs if sign not in prose]
        avoided += [pattern for term in terms for pattern in _forbidden(term, matcher)]
        wanted = self._requirements(segment, checker) if checker.checks_terms else []
        automaton = Automaton(backend.speller, wanted, avoided, matcher.ignores_case)
        query = replace(query, orders_slots=True, automaton=automaton)
        if not segment.from_draft:
            return query
        draft = backend.codec.encode_draft(segment.text, query.slots)
        limit = query.lengths.limit + output_lengths(sum(map(len, draft)), []).limit
        return replace(query, draft=draft, lengths=query.lengths._replace(limit=limit))

    def _requirements(self, segment: Segment, checker: Checker) -> list[Requirement]:
        """Ask for a term as often as the source mentions it, or for the form that a draft has."""
        source, text, terms = segment.source, segment.text * segment.from_draft, segment.terms
        rows = zip(
            terms,
            checker.mentions(source, terms),
            checker.occurrences(source, text, terms),
            strict=True,
        )
        wanted = []
        for term, mentions, held in (row for row in rows if not row[0].optional):
            patterns = self._patterns(term, checker.matcher)
            if checker.matcher.inflects(term):
                patterns += [Pattern(text[start:end]) for start, end in held]
            counts = checker.match == "inflected" and not segment.from_draft
            wanted.append(Requirement(patterns, max(1, len(mentions)) if counts else 1))
        return wanted

    def _patterns(self, term: Term, matcher: Matcher) -> list[Pattern]:
        if self.strict:  # a space follows a closing sign, or `100%` and `s` would make `%s`
            texts = (text + " " * text.endswith(PLACEHOLDER_SIGNS) for text in term.targets)
            return [Pattern(text, matcher.needs_boundaries) for text in texts]
        forms = [form for target in term.targets for form in matcher.spellings(term, target)]
        capitals = (
            capitalised(f) if matcher.inflects(term) else matcher.capitalised(f) for f in forms
        )
        patterns = [Pattern(form, matcher.needs_boundaries) for form in forms]
        return patterns + [
            Pattern(text, matcher.needs_boundaries, opens_text=True)
            for text in capitals
            if text and text not in forms
        ]


def may_search(segment: Segment, checker: Checker) -> bool:
    """Tell whether a search may mend a segment.

    In somebody else's draft it may only add what has no place yet: a placeholder, or a term that
    the source does not mention. A search that is made to remove a word damages the sentence.
    """
    placed = checker.are_placed(segment.source, segment.terms, segment.violations)
    return not (segment.from_draft and any(placed))


def _forbidden(term: Term, matcher: Matcher) -> list[Pattern]:
    """List more than the checker would object to, since avoiding a word too many costs little."""
    term = replace(term, exact=False)
    forms = [form for wording in term.forbidden for form in matcher.spellings(term, wording)]
    if not matcher.inflects(term):
        forms += filter(None, map(matcher.capitalised, list(forms)))
        return [Pattern(form, matcher.needs_boundaries) for form in forms]
    in_compounds = morphology(matcher.language).makes_compounds
    cased = dict.fromkeys([*forms, *map(capitalised, forms), *map(str.lower, forms * in_compounds)])
    return [Pattern(form, not (in_compounds and len(form) > 3)) for form in cased]


def _carry_terms(segment: Segment, checker: Checker) -> tuple[Segment, list[tuple[str, str]]]:
    """Let a placeholder of the source stand for the term that holds it, such as `%s` for `%s件`.

    The search then puts the term wherever the order of the placeholders allows. Returns the
    segment without such terms, and each with the placeholder that stands for it.
    """
    carried: list[tuple[str, str]] = []
    for term in required(segment.terms) if checker.checks_placeholders else ():
        in_source = [p.text for p in find_placeholders(segment.source)]
        for placeholder, _ in carried:
            in_source.remove(placeholder)
        if shared := [p.text for p in find_placeholders(term.text) if p.text in in_source]:
            segment = _without_term(segment, term, shared)
            carried.append((shared[0], term.text))
    return segment, carried


def _without_term(segment: Segment, term: Term, shared: list[str]) -> Segment:
    source = segment.source
    for placeholder in shared[1:]:
        if source.count(placeholder) > (placeholder == shared[0]):
            source = " ".join(source.rsplit(placeholder, 1))
    terms = tuple(replace(t, optional=True) if t is term else t for t in segment.terms)
    return replace(
        segment, source=source, terms=terms, text=segment.text.replace(term.text, shared[0])
    )


def _restored(text: str, carried: list[tuple[str, str]]) -> str:
    """Put each carried term in the place of its placeholder."""
    unused = list(carried)
    found = []
    for placeholder in find_placeholders(text) if carried else ():
        if pair := next((pair for pair in unused if pair[0] == placeholder.text), None):
            unused.remove(pair)
            found.append((placeholder, pair[1]))
    for placeholder, term in reversed(found):
        before, after = text[: placeholder.start], text[placeholder.end :]
        left = " " * is_joined(before + term, len(before))
        text = before + left + term + " " * is_joined(term + after, len(term)) + after
    return text
