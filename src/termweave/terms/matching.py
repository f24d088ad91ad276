"""Finding a wording in a translation."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from termweave.config.networks import Match
from termweave.terms.inflection import Span as Span
from termweave.terms.inflection import inflector
from termweave.terms.mentions import Usage
from termweave.terms.term import Term
from termweave.text.languages import base_language, is_word_character

_SENTENCE_START = regex.compile(r"""(?r)(?:^|[.!?]["')”’]*\s)[\s"'(“‘]*\Z""")


@dataclass(frozen=True)
class Matcher:
    """Finds terms in text of one language, under one matching rule."""

    language: str
    match: Match = "inflected"

    @property
    def needs_boundaries(self) -> bool:
        return self.match in ("inflected", "word")

    @property
    def ignores_case(self) -> bool:
        return self.match == "wat" and base_language(self.language) == "en"

    def inflects(self, term: Term) -> bool:
        return self.match == "inflected" and term.may_inflect

    def spellings(self, term: Term, wording: str) -> list[str]:
        """List the forms in which a search may write one of a term's wordings."""
        return inflector(self.language).spellings(wording) if self.inflects(term) else [wording]

    def inflected_spans(self, wording: str, text: str, usage: Usage) -> Iterator[Span]:
        """Yield each place where the text has the wording, as typed or in another form."""
        forms = inflector(self.language)
        yield from self.spans(wording, text)
        for own in (wording, *forms.derived(wording, usage.as_action, usage.as_modifier)):
            yield from forms.spans(own, text, usage.has_capital)

    def capitalised(self, target: str) -> str | None:
        """Return the other spelling that counts at the start of a sentence, if there is one."""
        if base_language(self.language) != "en":
            return None
        capital = target[0].upper() + target[1:]
        return capital if capital != target and capital.lower() == target.lower() else None

    def find(self, term: str | Term, text: str) -> Span | None:
        """Return the span of the term, as typed, or None if the text lacks it."""
        targets = [term] if isinstance(term, str) else term.targets
        spans = (self.spans(target, text) for target in targets)
        return next((span for found in spans for span in found), None)

    def spans(self, target: str, text: str) -> Iterator[Span]:
        """Yield each place where the text has the wording as typed."""
        for span in self._candidates(target, text):
            if not (
                self.needs_boundaries and (is_joined(text, span[0]) or is_joined(text, span[1]))
            ):
                yield span

    def _candidates(self, target: str, text: str) -> Iterator[Span]:
        yield from _occurrences(target, text)
        if self.ignores_case:
            yield from _occurrences(_lower_in_place(target), _lower_in_place(text))
        elif capital := self.capitalised(target):
            for start, end in _occurrences(capital, text):
                if _SENTENCE_START.match(text, 0, start):
                    yield start, end


def is_joined(text: str, index: int) -> bool:
    """Whether `index` lies inside a word of a spaced script."""
    inside = 0 < index < len(text)
    return inside and is_word_character(text[index - 1]) and is_word_character(text[index])


def _occurrences(target: str, text: str) -> Iterator[Span]:
    start = text.find(target)
    while start >= 0:
        yield start, start + len(target)
        start = text.find(target, start + 1)


def _lower_in_place(text: str) -> str:
    """Lower-case without moving any character: İ alone would become two."""
    return "İ".join(part.lower() for part in text.split("İ"))
