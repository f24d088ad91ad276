"""What the masks of sources and of drafts share: finding spans, and putting markers for them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

import regex

from termweave.records import Record
from termweave.syntax.access_keys import split_access_key, with_access_key
from termweave.syntax.literals import find_literals
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker
from termweave.text.placeholders import Kind, Placeholder, find_placeholders

# Tags, since braces would make another placeholder of a `{` or a `$` beside them.
_MARKER_FORMS = {"named": "<{}/>", "unnumbered": '<{} f="%s"/>', "open": "<{}>", "close": "</{}>"}


class Mask:
    """Hides nothing. `record` is what the steps are given."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def unmask(self, text: str) -> str:
        return text


class MarkerMask(Mask):
    def __init__(self, record: Record, checker: Checker) -> None:
        super().__init__(record)
        self.checker, self.syntax, self.terms = checker, record.syntax, record.terms
        self.source, self.key = split_access_key(record.source, checker.source_lang)
        self.fills: dict[str, str] = {}  # what each marker stands for
        texts = " ".join(
            [record.source, record.draft or "", *(t.text for t in required(self.terms))]
        )
        self.stem = next(f"m{n}x" for n in count() if f"m{n}x" not in texts)

    def marker(self, kind: Kind, number: int) -> str:
        return _MARKER_FORMS[kind].format(f"{self.stem}{number}")

    def spans(self, text: str) -> list[Placeholder]:
        """List the literals and directives. One inside a tag or a literal goes with that."""
        syntax, generic = self.syntax, find_placeholders(text)
        counts = [own for own in generic if syntax.sample and own.text == syntax.count_field]
        others = {own for own in generic if not own.text.startswith(syntax.signs)} - set(counts)
        directives = [own for grammar in syntax.grammars for own in grammar.directives(text)]
        found = outermost([*find_literals(text), *directives, *counts, *others])
        return [own for own in found if own not in others]

    def free_of_terms(self, text: str, spans: list[Placeholder]) -> list[Placeholder]:
        """Leave in the text what a term translates, and what a longer term brings with it."""
        if not (spans and self.terms):
            return spans
        mentions = list(chain(*self.checker.mentions(text, self.terms)))
        held = set(chain(*self.checker.occurrences(text, text, self.terms)))
        targets = [term.text for term in required(self.terms)] * self.checker.checks_terms
        return [
            own
            for own in spans
            if not any(_is_part_of(own.text, target) for target in targets)
            if (own.start, own.end) in held
            or not any(start <= own.start and own.end <= end for start, end in mentions)
        ]

    def terms_outside(self, text: str, spans: Sequence[Placeholder]) -> tuple[Term, ...]:
        """Ask for nothing where a masked literal already holds the term."""
        if not spans:
            return self.terms
        inside = {index for own in spans for index in range(own.start, own.end)}
        found = zip(
            self.terms, self.checker.occurrences(self.source, text, self.terms), strict=True
        )
        return tuple(
            replace(term, optional=True) if any(inside.issuperset(range(*s)) for s in own) else term
            for term, own in found
        )

    def with_access_key(self, text: str) -> str:
        if not self.key:
            return text
        terms = chain(*self.checker.occurrences(self.source, text, self.terms))
        return with_access_key(text, self.key, self.checker.target_lang, list(terms))


def outermost(spans: Iterable[Placeholder]) -> list[Placeholder]:
    kept: list[Placeholder] = []
    for own in sorted(spans, key=lambda own: (own.start, -own.end)):
        if not kept or own.start >= kept[-1].end:
            kept.append(own)
    return kept


def replaced(text: str, replacements: Mapping[Placeholder, str]) -> str:
    pieces, done = [], 0
    for own, new in replacements.items():
        pieces += [text[done : own.start], new]
        done = own.end
    return "".join(pieces) + text[done:]


def _is_part_of(literal: str, target: str) -> bool:
    if literal == target or literal not in target:
        return False
    return regex.search(rf"(?<!\d){regex.escape(literal)}(?!\d)", target) is not None
