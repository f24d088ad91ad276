"""Format strings by their own grammars, named as gettext's flags name them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from typing import NamedTuple

import regex

from termweave.text.placeholders import Placeholder, find_placeholders

# Conversions that take the same type of value. Any other letter is a type of its own.
_SAME_TYPE = str.maketrans("ioxXEfFgGA", "duuueeeeea")
_NUMBER = regex.compile(r"(?<=^%|\*)\d+\$")


class Argument(NamedTuple):
    key: str  # its name, or its number counted from 1
    type: str


@dataclass(frozen=True)
class Directive(Placeholder):
    arguments: tuple[Argument, ...] = ()
    is_valid: bool = True


@dataclass(frozen=True)
class Grammar:
    """`pattern` may have the groups `name`, `type` and `star`, or be `plain` or `stray`."""

    signs: str  # the characters that begin or end a directive
    pattern: str
    may_number: bool = False  # whether `%2$s` may stand for the second `%s`
    escaped: str = ""  # characters that are doubled to stand for themselves
    may_skip: bool = True  # whether `%2$s` may be used without `%1$s`

    def directives(self, text: str) -> list[Directive]:
        numbers = map(str, count(1))
        matches = _compiled(self.pattern).finditer(text)
        return [_directive(match, numbers) for match in matches if match.lastgroup != "quoted"]


def _printf(sizes: str, may_number: bool, extra: str = "", flags: str = "") -> Grammar:
    star = r"(?P<star>\*(?:\d+\$)?)"
    name = r"(?:(?P<name>[1-9]\d*)\$)?" * may_number
    pattern = (
        rf"(?P<plain>%%)|%(?:{extra or '(?!)'}|{name})(?:[-+ #0']{flags})*+(?:\d+|{star})?"
        rf"(?:\.(?:\d+|{star})?)?(?P<type><PRI\w+>|(?:{sizes or '(?!)'})?[A-Za-z@])|(?P<stray>%)"
    )
    return Grammar("%", pattern, may_number, "%")


def _also(pattern: str, grammar: Grammar) -> Grammar:
    return replace(grammar, pattern=f"{pattern}|{grammar.pattern}")


_C = _also(r"(?P<plain>%m)", replace(_printf("hh|ll|[hlLqjzZt]", True, flags="|I"), may_skip=False))
_FIELD = r"\{(?P<name>[^{}:!,\s]*+)\s*+(?P<type>[:!,](?:[^{}]|\{[^{}]*+\})*+)?\}|(?P<stray>[{}])"
_BRACES = Grammar("{}", r"(?P<plain>\{\{|\}\})|" + _FIELD, escaped="{}")
_NUMBERED = Grammar("%", r"%L?(?P<name>\d{1,2})")
_TILDE = Grammar("~", r"(?P<plain>~[~%&\n])|~[\d,:@vV#]*+(?P<type>[A-Za-z])", escaped="~")
GRAMMARS = {
    "c": _C,
    "objc": _also(r"%(?:\d+\$)?#@(?P<name>\w+)@", _C),
    "python": _printf("[hlL]", False, r"\((?P<name>(?:[^()]|\([^()]*\))*+)\)"),
    "php": _printf("l", True, flags="|(?<=').(?=\\d)"),
    "perl": _printf("ll|[hlLqV]|v", True),
    "awk": _printf("", True),
    "tcl": _printf("[hl]", True),
    "elisp": _printf("", True),
    "javascript": _printf("", True),
    "lua": _printf("", False),
    "go": _printf("", False, r"\[(?P<name>\d+)\]"),
    "java-printf": _also(r"(?P<plain>%n)", _printf("[tT]", True, flags="|[,(<]")),
    "ruby": _also(r"%\{(?P<name>\w+)\}", _printf("", True, r"<(?P<name>\w+)>")),
    "boost": _also(r"%(?P<name>\d+)%", _printf("[hlL]", True)),
    "gcc-internal": _also(r"(?P<plain>%[<>'m])", _printf("q?[+#]?(?:ll|[lw])|q[+#]?", True)),
    "python-brace": _BRACES,
    "csharp": _BRACES,
    "c++": _BRACES,
    "rust": _BRACES,
    "java": Grammar("{}", r"(?P<quoted>'[^']*+'?)|" + _FIELD, escaped="'"),
    "perl-brace": Grammar("{}", r"\{(?P<name>[A-Za-z_]\w*)\}"),
    "sh": Grammar("$", r"\$(?:(?P<name>[A-Za-z_]\w*)|\{(?P<name>[A-Za-z_]\w*)\})"),
    "qt": _NUMBERED,
    "qt-plural": Grammar("", r"%L?(?P<name>n)"),
    "kde": _NUMBERED,
    "kde-kuit": _NUMBERED,
    "smalltalk": _NUMBERED,
    "ycp": _NUMBERED,
    "lisp": _TILDE,
    "scheme": _TILDE,
}


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.ASCII)


def _directive(match: regex.Match[str], numbers: Iterator[str]) -> Directive:
    groups = match.capturesdict()
    if groups.get("plain") or groups.get("stray"):
        return Directive(match[0], match.start(), "named", is_valid=not groups.get("stray"))
    arguments = [Argument(star[1:-1] or next(numbers), "d") for star in groups.get("star", ())]
    name, written = "".join(groups.get("name", ())), "".join(groups.get("type", ()))
    arguments.append(Argument(name or next(numbers), _type_of(written)))
    return Directive(match[0], match.start(), "named" if name else "unnumbered", "", (*arguments,))


def _type_of(written: str) -> str:
    if written.startswith("<PRI"):
        return written[4].translate(_SAME_TYPE) + written[5:]
    if written.startswith(","):  # Java's patterns and choices are translated, but not their kind
        return "".join(regex.findall(r"[a-z]+", written)[:1]).replace("choice", "number")
    return written if written.startswith((":", "!")) else written.translate(_SAME_TYPE)


def directive_faults(grammar: Grammar, source: str, translation: str) -> list[str]:
    """List where a translation would take other arguments than its source. Widths may differ."""
    wanted, found = grammar.directives(source), grammar.directives(translation)
    if all(own.is_valid for own in wanted):
        if stray := [own.text for own in found if not own.is_valid]:
            return [f"a lone {stray[0]} is no valid placeholder"]
        if grammar.may_number and _mixes_numbering(found) and not _mixes_numbering(wanted):
            return ["numbered and unnumbered placeholders are mixed"]
    asked, given = _arguments(wanted), _arguments(found)
    if asked.keys() == given.keys():
        return []
    if not grammar.may_skip and (skipped := _skipped(given) - _skipped(asked)):
        return [f"the placeholders skip argument {min(skipped)}"]
    if sorted(own.text for own in wanted) == sorted(own.text for own in found):
        return ["unnumbered placeholders are out of order"]
    faults = [f"extra placeholder {given[own]}" for own in given if own not in asked]
    return faults + [f"missing placeholder {asked[own]}" for own in asked if own not in given]


def _arguments(directives: Sequence[Directive]) -> dict[Argument, str]:
    return {argument: own.text for own in directives for argument in own.arguments}


def _mixes_numbering(directives: Sequence[Directive]) -> bool:
    kinds = {own.kind for own in directives if own.arguments}
    stars = (star for own in directives for star in regex.findall(r"\*\d*", own.text))
    return len(kinds | {"unnumbered" if star == "*" else "named" for star in stars}) > 1


def _skipped(arguments: Iterable[Argument]) -> set[int]:
    numbers = {int(own.key) for own in arguments if own.key.isdecimal() and len(own.key) < 4}
    return set(range(1, max(numbers, default=0))) - numbers


def numbered(directive: Directive) -> str:
    """Write a printf directive with the numbers of its arguments: `%.*s` becomes `%2$.*1$s`."""
    if directive.kind != "unnumbered":
        return directive.text
    *stars, own = (argument.key for argument in directive.arguments)
    keys = iter(stars)
    return f"%{own}$" + regex.sub(r"\*", lambda _: f"*{next(keys)}$", directive.text[1:])


def with_numbers(text: str) -> str:
    """Number the printf directives of a text. A `%` outside a placeholder is prose: "100% of"."""
    shown = [" "] * len(text)
    for own in find_placeholders(text):
        if own.is_positional:
            shown[own.start : own.end] = own.text
    for directive in reversed(_C.directives("".join(shown))):
        text = text[: directive.start] + numbered(directive) + text[directive.end :]
    return text


def has_numbers(text: str) -> bool:
    return "$" in text and any(_NUMBER.search(own.text) for own in _C.directives(text))
