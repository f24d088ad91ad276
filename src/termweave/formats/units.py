"""What every bilingual file comes down to: source texts and their translations."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from termweave.syntax.rules import PLAIN, Syntax
from termweave.terms.term import Term

# "open" ones have no translation, or one made for an older source.
Status = Literal["open", "unreviewed", "finished"]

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
    syntax: Syntax = PLAIN
    context: str = ""  # what the file says about it: a `msgctxt`, then any notes, a line each
    markup: Mapping[str, str] = field(default_factory=dict)  # what its short tags stand for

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

    def described(self, text: str) -> str:
        """Show each short tag in a text as the markup that it stands for."""
        for tag, written in self.markup.items():
            text = text.replace(tag, written)
        return text


class Catalogue(Protocol):
    """A file whose translations can be replaced while all else in it stays as it is."""

    units: list[Unit]
    problems: Sequence[tuple[int, str]]  # faults that lie in no single text, with their lines

    def render(
        self, targets: Mapping[Unit, str], target_lang: str, approved: Container[Unit] = ()
    ) -> bytes:
        """The file with these targets in place. All but the `approved` are marked for review."""
