"""What every bilingual file comes down to: source texts and their translations."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from termweave.terms.term import Term

# "open" ones have no translation, or one made for an older source.
Status = Literal["open", "unreviewed", "finished"]

_ICU_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal|choice)\s*,")
_ACCEPT = re.compile(r"\btermweave:[ \t]*accept\b(.*)", re.IGNORECASE)
ALL_TERMS = "*"


def accepted_terms(notes: Iterable[str]) -> frozenset[str]:
    """Read the notes `termweave: accept user, file`. One that names no term accepts all."""
    lists = (
        found[1].strip(" \t\r:") or ALL_TERMS for note in notes for found in _ACCEPT.finditer(note)
    )
    return frozenset(name.strip().casefold() for names in lists for name in names.split(","))


@dataclass(frozen=True, eq=False)
class Unit:
    """One text to translate. Its languages are None where the file does not state them."""

    source: str
    target: str
    line: int
    status: Status = "finished"
    source_lang: str | None = None
    target_lang: str | None = None
    terms: tuple[Term, ...] = ()  # where the file gives them
    accepted: frozenset[str] = frozenset()  # the terms that a note on it exempts it from

    def with_exceptions(self, terms: Iterable[Term]) -> list[Term]:
        """Make each term that a note names, by its source side or a target, ask for nothing."""
        return [
            Term(term.targets or term.forbidden, term.source, optional=True)
            if self._accepts(term)
            else term
            for term in terms
        ]

    def _accepts(self, term: Term) -> bool:
        names = ALL_TERMS, term.source or ALL_TERMS, *term.targets, *term.forbidden
        return not self.accepted.isdisjoint(map(str.casefold, names))

    @property
    def is_icu_choice(self) -> bool:
        """Whether it is an ICU plural or select message, whose braces hold prose."""
        return _ICU_CHOICE.search(self.source) is not None


class Catalogue(Protocol):
    """A file whose translations can be replaced while all else in it stays as it is."""

    units: list[Unit]

    def render(self, targets: Mapping[Unit, str], target_lang: str) -> bytes:
        """The file with these targets in place, each marked as needing review."""
