"""The one checker: what is wrong with a translation, given its source and its terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from termweave.config.networks import Match
from termweave.terms.lookup import find_mentions
from termweave.terms.matching import Matcher, Span
from termweave.terms.term import Term
from termweave.text.placeholders import find_placeholders, placeholder_faults


class Violation(NamedTuple):
    kind: Literal["missing", "forbidden", "placeholder"]
    message: str
    term: Term | None = None
    span: Span | None = None  # of the offending text in the translation


@dataclass(frozen=True)
class Checker:
    source_lang: str
    target_lang: str
    match: Match = "word"
    checks_placeholders: bool = True
    checks_terms: bool = True  # without it, terms only excuse the placeholders that they bring

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.target_lang, self.match)

    def violations(self, source: str, translation: str, terms: Sequence[Term]) -> list[Violation]:
        """List the missing terms, the forbidden wordings and the broken placeholders."""
        found = self.occurrences(translation, terms)
        violations: list[Violation] = []
        if self.checks_terms:
            violations += self._term_violations(source, translation, terms, found)
        if self.checks_placeholders:
            text = _without_own_placeholders(source, translation, found)
            violations += [Violation("placeholder", f) for f in placeholder_faults(source, text)]
        return violations

    def occurrences(self, translation: str, terms: Sequence[Term]) -> list[dict[Span, str]]:
        """For each term, map the spans that satisfy it to the target that stands there.

        A target inside a longer, forbidden wording does not count: サーバ is not in サーバー.
        """
        found = []
        for term in terms:
            spans = self._spans(term.targets, translation)
            banned = self._spans(term.forbidden, translation).keys() - spans.keys()
            found.append({span: t for span, t in spans.items() if not _lies_in(span, banned)})
        return found

    def _term_violations(
        self, source: str, translation: str, terms: Sequence[Term], found: list[dict[Span, str]]
    ) -> Iterator[Violation]:
        allowed = [span for spans in found for span in spans]
        mentions = find_mentions(terms, source, self.source_lang)
        for term, spans, own in zip(terms, found, mentions, strict=True):
            side = " ".join(source[slice(*own[0])].split()) if own else term.source
            reason = f" (for {side})" if side else ""
            if not (spans or term.optional):
                yield Violation(
                    "missing", f"missing term {' or '.join(term.targets)}{reason}", term
                )
            for span, wording in self._spans(term.forbidden, translation).items():
                if not _lies_in(span, allowed):
                    yield Violation("forbidden", f"forbidden term {wording}{reason}", term, span)

    def _spans(self, wordings: Iterable[str], text: str) -> dict[Span, str]:
        return {span: wording for wording in wordings for span in self.matcher.spans(wording, text)}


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
