"""How LeCA's input holds the terms."""

from collections.abc import Sequence

from termweave.text.tokens import EOS, SEP, TERM_END, TERM_START

TERM_POSITION = 1024  # where each term's positions start, above any source's


def with_terms(source: Sequence[int], terms: Sequence[Sequence[int]]) -> list[int]:
    """Return the encoder's input: `source <sep> term <sep> term … <eos>`."""
    return [*source, *(token for term in terms for token in (SEP, *term)), EOS]


def inline_term(term: Sequence[int], ending: Sequence[int]) -> list[int]:
    """Return what replaces a term's source side: the term in marks, then the source's ending."""
    return [TERM_START, *term, TERM_END, *ending]
