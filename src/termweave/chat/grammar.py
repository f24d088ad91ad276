"""A grammar that makes a server write a sentence's terms and placeholders, as GBNF or as a regex.

A reply is those items in turn, with free text round them. No sentence may end before the last
item, or the model would finish its own and add the rest after it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from termweave.records import Segment
from termweave.terms.inflection import capitalised
from termweave.terms.violations import Checker
from termweave.text.languages import is_word_character
from termweave.text.placeholders import find_placeholders

MOST_PERMUTED, MOST_FORMS, LONGEST_GAP = 3, 8, 150
_STOPS, _SIGNS, _BEFORE_WORD, _AFTER_WORD = ".!?。", "%{<", ' ("', ' ,:;)"'


class Choice(NamedTuple):
    """Any one of these texts."""

    texts: tuple[str, ...]


class Gap(NamedTuple):
    """Up to `longest` characters, none of them `excluded` or a line break."""

    excluded: str
    longest: int
    first: str = ""  # if any, it begins with one of these
    last: str = ""
    may_be_empty: bool = True


Sentence = list[Choice | Gap]


def sentences(segment: Segment, checker: Checker) -> list[Sentence]:
    """List the orders that are allowed. Placeholders keep theirs, and few terms may take any."""
    placeholders = [(own.start, Choice((own.text,))) for own in find_placeholders(segment.source)]
    terms = list(_terms(segment, checker))
    items = [item for _, item in sorted(placeholders + terms, key=lambda own: own[0])]
    fixed = [item for _, item in placeholders]
    orders: Iterable[Sequence[Choice]] = [items]
    if len(items) <= MOST_PERMUTED:
        orders = (
            own
            for own in dict.fromkeys(permutations(items))
            if [i for i in own if i in fixed] == fixed
        )
    has_stops = any(stop in segment.source.rstrip(_STOPS + " ") for stop in _STOPS)
    longest = min(LONGEST_GAP, 12 + len(segment.source))
    return [
        _with_gaps(order, _SIGNS + _STOPS * (not has_stops), longest, fixed) for order in orders
    ]


def _terms(segment: Segment, checker: Checker) -> Iterable[tuple[int, Choice]]:
    """Yield each term's forms, with the place in the source that it belongs to."""
    source, matcher = segment.source, checker.matcher
    for term, mentions in zip(segment.terms, checker.mentions(source, segment.terms), strict=True):
        if term.optional or not checker.checks_terms:
            continue
        forms = [
            own for target in term.targets for own in matcher.spellings(term, target)[:MOST_FORMS]
        ]
        capitals = [capitalised(forms[0])] * matcher.inflects(term)
        choice = Choice(tuple(dict.fromkeys([*forms, *capitals])))
        yield from ((start, choice) for start, _ in mentions or [(len(source), 0)])


def _with_gaps(
    items: Sequence[Choice], excluded: str, longest: int, fixed: list[Choice]
) -> Sentence:
    def is_word(item: Choice | None, edge: int) -> bool:
        return bool(item and item not in fixed and is_word_character(item.texts[0][edge]))

    sentence: Sentence = []
    for before, after in zip([None, *items], [*items, None], strict=True):
        first = (_AFTER_WORD + _STOPS * (not after)) * is_word(before, -1)
        last = _BEFORE_WORD * is_word(after, 0)
        own = excluded if after else _SIGNS
        sentence += [Gap(own, longest, first, last, not (first and last)), *filter(None, [after])]
    return sentence


def as_regex(options: Sequence[Sentence]) -> str:
    def text(own: str) -> str:
        return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", own)

    return "|".join("".join(_written(part, text, "") for part in own) for own in options)


def as_gbnf(options: Sequence[Sentence]) -> str:
    """Each distinct gap is a rule, since llama.cpp writes out every repetition."""

    def text(own: str) -> str:
        return '"' + own.replace("\\", "\\\\").replace('"', '\\"').replace("\t", "\\t") + '"'

    names = {
        part: f"part{n}" for n, part in enumerate(dict.fromkeys(p for own in options for p in own))
    }
    root = " | ".join(" ".join(map(names.__getitem__, own)) for own in options)
    rules = (f"{name} ::= {_written(part, text, ' ')}" for part, name in names.items())
    return "\n".join([f"root ::= {root}", *rules]) + "\n"


def _written(part: Choice | Gap, text: Callable[[str], str], space: str) -> str:
    if isinstance(part, Choice):
        return f"({'|'.join(map(text, part.texts))})"
    free = f"[^\\n\\r{part.excluded}]{{0,{part.longest}}}"
    first, last = (f"[{own}]" * bool(own) for own in (part.first, part.last))
    whole = f"({space.join(filter(None, (first, free, last)))})"
    return f"{whole}?" if part.may_be_empty else f"({text(' ')}|{whole})"
