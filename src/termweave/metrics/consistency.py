"""What CS and FS rest on: which sentences hold all their terms, by the WAT task's rule."""

from collections.abc import Sequence

from termweave.terms.matching import Matcher, Span
from termweave.terms.term import Term, parse_terms
from termweave.terms.violations import Checker

TermLists = Sequence[Sequence[str | Term]]


def missing_terms(hypothesis: str, terms: Sequence[str | Term], language: str) -> list[str]:
    checker = Checker(language, language, "wat", checks_placeholders=False)
    violations = checker.violations("", hypothesis, parse_terms(terms))
    return [own.term.text for own in violations if own.term and own.kind == "missing"]


def holds_terms(hypotheses: Sequence[str], terms: TermLists, language: str) -> list[bool]:
    return [not missing_terms(*pair, language) for pair in zip(hypotheses, terms, strict=True)]


def emptied(hypotheses: Sequence[str], complete: Sequence[bool]) -> list[str]:
    """The sentences whose BLEU is FS."""
    return [line if keep else "" for line, keep in zip(hypotheses, complete, strict=True)]


def locate(term: str, text: str, language: str) -> Span | None:
    """Where CS finds a term; as a whole word if it can, so `ion` is not put in `station`."""
    as_word = Matcher(language, "word").find(term, text)
    return as_word or Matcher(language, "wat").find(term, text)
