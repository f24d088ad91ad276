"""Which wording, singular or plural, each plural form of a language is translated from."""

from collections.abc import Collection

import regex

from termweave.syntax.rules import Syntax, format_faults
from termweave.text.placeholders import find_placeholders, without_placeholders

NUMBERS = range(200)  # enough to show every form that whole numbers have, but for millions
MOST_SPELT = 2  # a form for more numbers, as Russian has for 1, 21, 31, must show the count
_ONE = r"(?i)(?:one|an?|1)\b"
_COUNT = regex.compile(r"(?i)[diu]$|#|count|num|total|^\W*n\W*[a-z]?$")


def form_source(numbers: Collection[int], singular: str, plural: str) -> str:
    """Choose the wording for a form that serves these numbers. "One file" suits only 1."""
    if 1 not in numbers or {2, 5}.issubset(numbers):
        return plural
    shown = {own.text for own in find_placeholders(singular)}
    counts = [own for own in find_placeholders(plural) if own.text not in shown]
    if len(numbers) == 1 or not counts:
        return singular
    # "One file" and "%d files" give "%d file".
    before = plural[: counts[0].start]
    one = regex.match(regex.escape(before) + _ONE, singular)
    return before + counts[0].text + singular[one.end() :] if one and len(counts) == 1 else plural


def plural_source(
    numbers: Collection[int],
    singular: str,
    plural: str,
    target: str,
    syntax: Syntax,
    has_others: bool,
) -> tuple[str, Syntax]:
    """Return the wording to translate, or the one that an existing target translates."""
    usual, syntax = (
        form_source(numbers, singular, plural),
        syntax._replace(count_field=count_field(plural)),
    )
    spelt = [singular] * (0 < len(numbers) <= MOST_SPELT)
    options = [(own, for_form(syntax, own, numbers, has_others)) for own in (usual, plural, *spelt)]
    fitting = (own for own in options if target and not format_faults(own[0], target, own[1]))
    return next(fitting, options[0])


def count_field(plural: str) -> str:
    """Find the placeholder of a plural wording that most likely holds its count."""
    fields = [own.text for own in find_placeholders(plural) if not own.tag]
    counts = fields if len(fields) == 1 else [own for own in fields if _COUNT.search(own)]
    return counts[0] if counts else ""


def for_form(syntax: Syntax, source: str, numbers: Collection[int], has_others: bool) -> Syntax:
    """Note whether the count may be left out, and a number to show a model in its place."""
    prose = without_placeholders(source)
    samples = (n for n in numbers if n and not regex.search(rf"(?<!\d){n}(?!\d)", prose))
    sample = min(samples, default=0) if has_others else 0
    return syntax._replace(may_omit_count=0 < len(numbers) <= MOST_SPELT, sample=sample)
