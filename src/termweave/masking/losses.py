"""Whether a model's translation lost something that masking would have saved."""

import regex

from termweave.limits import MAX_TERMS_PER_RECORD
from termweave.records import Record
from termweave.syntax.capitals import ABBREVIATIONS
from termweave.syntax.literals import find_names_and_numbers
from termweave.syntax.numbers import NumberCheck, find_numbers, in_notation
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker

_RUN = regex.compile(r"[A-Za-z]+|\d+")
_LONG_NUMBER = regex.compile(r"(?<![\d.,])\d{3,}+(?![.,]\d)")
_CAPITALS = regex.compile(r"[A-Z]{2,}")
_OTHER_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def lost_in_translation(record: Record, text: str, checker: Checker) -> list[str] | None:
    """List the names that a translation garbled, or return None if it lost nothing at all.

    This is stricter than the checker, which allows what people do on purpose.
    """
    if not checker.checks_placeholders:
        return None
    source, syntax = record.source, record.syntax._replace(may_omit_count=False)
    names = [own.text for own in find_names_and_numbers(source) if own.category == "name"]
    names = [name for name in names if name not in text and _is_garbled(name, source, text)]
    faults = checker.violations(source, text, record.terms, syntax)
    numbers = NumberCheck(source, text, checker.target_lang, is_lenient=False).missing()
    is_broken = any(own.term is None for own in faults) or _has_garbled_number(source, text)
    return names if names or numbers or is_broken else None


def with_literal_terms(record: Record, text: str, names: list[str], checker: Checker) -> Record:
    """Require, as terms, the garbled names and the numbers that `text` does not reword."""
    language = checker.target_lang
    missing = NumberCheck(record.source, text, language, is_lenient=False).missing()
    numbers = (
        own.text for own in find_numbers(record.source) if own in missing or own.text in text
    )
    written = (in_notation(own, checker.source_lang, language) for own in numbers)
    brought = set(_RUN.findall(" ".join(term.text for term in required(record.terms))))
    due = [own for own in dict.fromkeys([*names, *written]) if own not in brought]
    return record._replace(terms=(*record.terms, *map(Term, due[:MAX_TERMS_PER_RECORD])))


def _has_garbled_number(source: str, text: str) -> bool:
    """Tell whether the text has a long number that is a source's with digits added or lost."""
    own = set(_LONG_NUMBER.findall(source))
    strays = set(_LONG_NUMBER.findall(text)) - own if own else set()
    return any(stray in number or number in stray for stray in strays for number in own)


def _is_garbled(name: str, source: str, text: str) -> bool:
    """An abbreviation may be translated. In another script, no other one then appears."""
    if not (name.replace("&", "").isalpha() and name.isupper()):
        return True
    strays = set(_CAPITALS.findall(text)) - set(_CAPITALS.findall(source))
    return bool((strays or name in ABBREVIATIONS) and _OTHER_LETTER.search(text))
