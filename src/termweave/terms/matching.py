"""Finding a wording in a translation."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from termweave.config.networks import Match
from termweave.terms.term import Term
from termweave.text.languages import base_language, is_word_character

Span = tuple[int, int]

_SENTENCE_START = regex.compile(r"""(?r)(?:^|[.!?]["')”’]*\s)[\s"'(“‘]*\Z""")


@dataclass(frozen=True)
class Matcher:
    """Finds terms in text of one language, under one matching rule."""

    language: str
    match: Match = "word"

    @property
    def needs_boundaries(self) -> bool:
        return self.match == "word"

    @property
    def ignores_case(self) -> bool:
        return self.match == "wat" and base_language(self.language) == "en"

    def capitalised(self, target: str) -> str | None:
        """The other spelling that counts at the start of a sentence, if there is one."""
        if base_language(self.language) != "en":
            return None
        capital = target[0].upper() + target[1:]
        return capital if capital != target and capital.lower() == target.lower() else None

    def find(self, term: str | Term, text: str) -> Span | None:
        """The span of the term in the text, or None if it is not present."""
        targets = [term] if isinstance(term, str) else term.targets
        spans = (self.spans(target, text) for target in targets)
        return next((span for found in spans for span in found), None)

    def written(self, term: Term, text: str) -> str:
        """Return the target that the text holds, or else the preferred one."""
        return next((target for target in term.targets if self.find(target, text)), term.text)

    def spans(self, target: str, text: str) -> Iterator[Span]:
        """Every place where one wording counts as present."""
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
