"""The one checker: what is wrong with a translation, given its source and its terms."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple

from termweave.config.networks import Match
from termweave.errors import InputError
from termweave.syntax import icu
from termweave.syntax.access_keys import split_access_key, without_access_key
from termweave.syntax.literals import is_inside_literal
from termweave.syntax.rules import PLAIN, Syntax, format_faults, missing_literals
from termweave.terms.lookup import find_mentions
from termweave.terms.matching import Matcher, Span
from termweave.terms.mentions import Usage, count_relatives, has_competing_word, usage_of
from termweave.terms.term import Term
from termweave.text.languages import uses_spaces
from termweave.text.placeholders import find_placeholders, placeholder_faults, without_placeholders

CACHED_TEXTS = 4000


class Violation(NamedTuple):
    kind: Literal["missing", "competing", "forbidden", "placeholder", "literal"]
    message: str
    term: Term | None = None
    span: Span | None = None  # of the offending text in the translation


@dataclass(frozen=True)
class Checker:
    source_lang: str
    target_lang: str
    match: Match = "inflected"
    checks_placeholders: bool = True
    checks_terms: bool = True  # without it, terms only excuse the placeholders that they bring
    is_masked: bool = False  # if so, all that is not prose has become a simple placeholder

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.target_lang, self.match)

    def violations(
        self, source: str, translation: str, terms: Sequence[Term], syntax: Syntax = PLAIN
    ) -> list[Violation]:
        """List the missing terms, forbidden wordings, and lost placeholders and literals."""
        if self.is_masked or not self.checks_placeholders:
            return self._text_violations(source, translation, terms, syntax)
        if icu.has_choices(source):
            return self._branch_violations(source, translation, terms)
        label, key = split_access_key(source, self.source_lang)
        text, own_key = without_access_key(translation, key.sign) if key else (translation, None)
        found = self._text_violations(label, text, terms, syntax)
        if key and not own_key:
            found.append(Violation("literal", f"missing access key {key.sign}{key.letter}"))
        return found if text == translation else [own._replace(span=None) for own in found]

    def terms_by_branch(
        self, branches: Sequence[str], terms: Sequence[Term]
    ) -> list[tuple[Term, ...]]:
        """Require a term in the branches that mention it, or else in the last, `other`."""
        mentions = [self.mentions(branch, terms) for branch in branches]
        if mentions:
            unseen = (not any(own[n] for own in mentions) for n in range(len(terms)))
            mentions[-1] = [
                own or [(0, 0)] * u for own, u in zip(mentions[-1], unseen, strict=True)
            ]
        return [
            tuple(
                t if spans else replace(t, optional=True)
                for t, spans in zip(terms, own, strict=True)
            )
            for own in mentions
        ]

    def _branch_violations(self, source: str, text: str, terms: Sequence[Term]) -> list[Violation]:
        try:
            pairs = icu.paired_branches(source, text, self.target_lang)
        except InputError as error:
            return [Violation("placeholder", error.cause)]
        shares = self.terms_by_branch([own.text for own, _ in pairs], terms)
        return [
            own._replace(span=None, message=f"{icu.as_written(own.message)}{branch.place}")
            for (wanted, branch), share in zip(pairs, shares, strict=True)
            for own in self._text_violations(wanted.text, branch.text, share, wanted.syntax)
        ]

    def _text_violations(
        self, source: str, translation: str, terms: Sequence[Term], syntax: Syntax
    ) -> list[Violation]:
        found = self.occurrences(source, translation, terms)
        violations: list[Violation] = []
        if self.checks_terms:
            violations += self._term_violations(source, translation, terms, found)
        if not self.checks_placeholders:
            return violations
        text = _without_own_placeholders(source, translation, found)
        faults = placeholder_faults if self.is_masked else partial(format_faults, syntax=syntax)
        violations += [Violation("placeholder", fault) for fault in faults(source, text)]
        if not self.is_masked:
            violations += self._literal_violations(source, translation, terms)
        return violations

    def _literal_violations(self, source: str, text: str, terms: Sequence[Term]) -> list[Violation]:
        """A literal that is part of a term's source side may be translated."""
        missing = missing_literals(source, text, self.target_lang)
        mentions = [span for own in self.mentions(source, terms) for span in own] if missing else []
        return [
            Violation("literal", f"missing {own.category} {own.text}")
            for own in missing
            if not _lies_in((own.start, own.end), mentions)
        ]

    def mentions(self, source: str, terms: Sequence[Term]) -> list[list[Span]]:
        """For each term, list the places where the source has its source side."""
        return find_mentions(terms, source, self.source_lang, self.target_lang)

    def are_placed(
        self, source: str, terms: Sequence[Term], violations: Iterable[Violation]
    ) -> list[bool]:
        """Tell of each violation whether it concerns a word of the source or the translation."""
        mentions = dict(zip(terms, self.mentions(source, terms), strict=True))
        return [bool(own.term and (own.span or mentions[own.term])) for own in violations]

    def occurrences(self, source: str, text: str, terms: Sequence[Term]) -> list[dict[Span, str]]:
        """For each term, map the spans of `text` that satisfy it to the target that each holds.

        A target inside a longer, forbidden wording does not count: サーバ is not in サーバー.
        """
        return self._cached_occurrences(source, text, tuple(terms)) if terms else []

    @cached_property
    def _cached_occurrences(self) -> Callable[..., list[dict[Span, str]]]:
        """A call checks, repairs and reports the same text, one step after another."""
        return lru_cache(CACHED_TEXTS)(self._occurrences)

    def _occurrences(self, source: str, text: str, terms: Sequence[Term]) -> list[dict[Span, str]]:
        found = []
        for term, mentions in zip(terms, self.mentions(source, terms), strict=True):
            usage = usage_of(source, mentions, self.source_lang) if mentions else Usage()
            spans = self._spans(term, term.targets, text, usage)
            banned = self._forbidden_spans(term, text).keys() - spans.keys()
            found.append({span: t for span, t in spans.items() if not _lies_in(span, banned)})
        return found

    def _term_violations(
        self, source: str, text: str, terms: Sequence[Term], found: list[dict[Span, str]]
    ) -> Iterator[Violation]:
        allowed = [span for spans in found for span in spans]
        for term, spans, mentions in zip(terms, found, self.mentions(source, terms), strict=True):
            side = " ".join(source[slice(*mentions[0])].split()) if mentions else term.source
            wanted, reason = " or ".join(term.targets), f" (for {side})" if side else ""
            banned = [s for s in self._forbidden_spans(term, text) if not _lies_in(s, allowed)]
            if not (spans or term.optional):
                yield Violation("missing", f"missing term {wanted}{reason}", term)
            elif (
                len(spans) < len(mentions)
                and not banned
                and self._competes(term, source, text, len(mentions))
            ):
                times = f"only {len(spans)} of {len(mentions)} times"
                yield Violation("competing", f"term {wanted} used {times}{reason}", term)
            for span in banned:
                written = " ".join(text[slice(*span)].split())
                yield Violation("forbidden", f"forbidden term {written}{reason}", term, span)

    def _competes(self, term: Term, source: str, text: str, mentions: int) -> bool:
        if term.optional or self.match != "inflected":
            return False
        if uses_spaces(self.target_lang) and count_relatives(term.text, text) >= mentions:
            return False
        source, text = without_placeholders(source), without_placeholders(text)
        return has_competing_word(source, text, self.source_lang, self.target_lang)

    def _forbidden_spans(self, term: Term, text: str) -> dict[Span, str]:
        """Forbidden wordings inflect even where the targets are exact."""
        if not term.forbidden:
            return {}
        inflecting, usage = replace(term, exact=False), Usage(has_capital=True)
        found = self._spans(inflecting, term.forbidden, without_placeholders(text), usage)
        return {span: own for span, own in found.items() if not is_inside_literal(text, span)}

    def _spans(
        self, term: Term, wordings: Sequence[str], text: str, usage: Usage
    ) -> dict[Span, str]:
        matcher = self.matcher
        if not matcher.inflects(term):
            return {span: own for own in wordings for span in matcher.spans(own, text)}
        found: dict[Span, str] = {}
        for own in wordings:
            searched = text if find_placeholders(own) else without_placeholders(text)
            for span in matcher.inflected_spans(own, searched, usage):
                overlaps = any(span[0] < end and start < span[1] for start, end in found)
                if not (overlaps or is_inside_literal(text, span)):
                    found[span] = own
        return found


def _lies_in(span: Span, others: Iterable[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def _without_own_placeholders(source: str, text: str, found: list[dict[Span, str]]) -> str:
    """Blank out the placeholders that a term brings, beyond those that the source has."""
    for spans in found:
        for start, end in spans:
            in_term = find_placeholders(text[start:end])
            unused = Counter(p.text for p in find_placeholders(source)) if in_term else Counter()
            for own in in_term:
                unused[own.text] -= 1
                if unused[own.text] < 0:
                    text = text[: start + own.start] + " " * len(own.text) + text[start + own.end :]
    return text
