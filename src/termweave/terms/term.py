"""A term: the wordings that a translation must contain, and those that it must not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import regex

from termweave.errors import InputError
from termweave.limits import (
    MAX_TERM_CHARACTERS,
    MAX_TERM_CHARACTERS_PER_RECORD,
    MAX_TERMS_PER_RECORD,
)

_LINE_BREAK = regex.compile(r"[\n\r\v\f\x85\u2028\u2029]")
_SURROGATE = regex.compile(r"\p{Cs}")


@dataclass(frozen=True, init=False)
class Term:
    """A requirement that any one of `targets` satisfies. The first target is preferred.

    `source` is the word or phrase that the term translates. A term without one is called bare.
    `forbidden` lists wordings that must not appear. A term with a source side may be inflected,
    unless it is `exact`. The targets of an `optional` term need not appear, so it only forbids.
    """

    targets: tuple[str, ...]
    source: str | None
    forbidden: tuple[str, ...]
    exact: bool
    optional: bool

    def __init__(
        self,
        targets: str | Iterable[str],
        source: str | None = None,
        forbidden: str | Iterable[str] = (),
        exact: bool = False,
        optional: bool = False,
    ) -> None:
        if not isinstance(source, str | None):
            raise InputError(f"a term's source side must be a string, not {source!r}")
        targets, forbidden = _wordings(targets), _wordings(forbidden)
        if not (targets or forbidden):
            raise InputError("a term has no target")
        vars(self).update(
            targets=targets,
            source=(source or "").strip() or None,
            forbidden=forbidden,
            exact=exact,
            optional=optional or not targets,
        )

    @property
    def may_inflect(self) -> bool:
        return self.source is not None and not self.exact

    @property
    def text(self) -> str:
        """The preferred target."""
        return self.targets[0]


GivenTerms = Iterable[Any] | Mapping[str, Any] | None


def required(terms: Iterable[Term]) -> list[Term]:
    return [term for term in terms if not term.optional]


def parse_terms(given: GivenTerms) -> tuple[Term, ...]:
    """Read one record's terms, as the API and JSON Lines give them.

    They are a list, or a mapping from source sides to targets. A list in place of a target means
    that any one of its wordings will do.
    """
    if isinstance(given, Mapping):
        terms = [Term(targets, source) for source, targets in given.items()]
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        terms = [term for item in given for term in _listed_terms(item)]
    elif given is None:
        return ()
    else:
        example = f", such as [{given!r}]" if isinstance(given, str) else f", not {given!r}"
        raise InputError(f"a sentence's terms must be a list or a mapping{example}")
    if len(terms) > MAX_TERMS_PER_RECORD:
        raise InputError(f"there are more than {MAX_TERMS_PER_RECORD} terms")
    if sum(len(text) for term in terms for text in term.targets) > MAX_TERM_CHARACTERS_PER_RECORD:
        raise InputError(f"the terms have more than {MAX_TERM_CHARACTERS_PER_RECORD:,} characters")
    return tuple(dict.fromkeys(terms))


def _listed_terms(item: Any) -> Iterable[Term]:
    if not isinstance(item, Mapping):
        return [item if isinstance(item, Term) else Term(item)]
    if "term" in item and "span" in item:  # as `translate` writes them
        details = item.get("source"), item.get("forbidden", ()), item.get("exact") is True
        return [Term(item.get("targets", item["term"]), *details)]
    return parse_terms(item)


def _wordings(given: Any) -> tuple[str, ...]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return tuple(dict.fromkeys(map(checked_wording, given if is_list else [given])))


def checked_wording(wording: object) -> str:
    """Trim a wording, and refuse one that no line of text could contain."""
    if not isinstance(wording, str):
        raise InputError("a term must be a string, or a list of strings of which any one will do")
    wording = wording.strip()
    if not wording:
        raise InputError("a term is empty")
    if len(wording) > MAX_TERM_CHARACTERS:
        raise InputError(f"a term is longer than {MAX_TERM_CHARACTERS} characters")
    if _LINE_BREAK.search(wording):
        raise InputError(f"the term {wording!r} holds a line break")
    if _SURROGATE.search(wording):
        raise InputError(f"the term {wording!r} is not valid Unicode")
    return wording
