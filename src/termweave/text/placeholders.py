"""Finding what a translation must carry over as it is: format fields, tags and URLs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import regex

# "unnumbered" ones take their value by position; "open" and "close" are tags.
Kind = Literal["unnumbered", "named", "open", "close"]

_WIDTH = r"(?:\d{1,4}|\*(?:\d{1,2}\$)?)"
# No space flag: it would make a placeholder of the "% s" in "100% sure".
_CONVERSION = (
    rf"(?:[-+#0]|'(?!s)){{0,3}}{_WIDTH}?(?:\.{_WIDTH})?"
    r"(?:(?:hh|ll|[hlLzjt])?[diouxXeEfFgGcrsSap@]|<PRI\w{2,12}>|[vqw](?![A-Za-z]))"
)
_SPACE_FLAG = r"(?<![\d}]\s?|%[a-z]\s?|\)[a-z]\s?)%\ \d{0,2}(?:\.\d)?[df](?![\w'’\x80-\u024f])"
# A number, a percent sign and a word: "50%off", "a 5%-a-year rise".
_NOT_A_PERCENTAGE = r"(?!(?<=\d)%(?![hlz]{1,2}[dux])(?:[A-Za-z]{2}|-[A-Za-z]))"
_FORMAT_SPEC = (
    r"(?:![rsa])?(?::(?:[^{}\n]|\{\w{0,30}\}){0,40}|,\ ?(?:number|date|time)[^{}\n]{0,30})?"
)
_TAG_NAME = r"(?:[A-Za-z][\w:.-]*+|\d{1,2})"
_VALUE = r"""\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_ATTRIBUTES = rf"(?:\s++[\w:.@-]++(?:{_VALUE})?)*+"
# Words in angle brackets, such as "<no title>", are prose unless one is plainly an attribute.
_NOT_PROSE = r"(?=\s*+>|[^<>=]*+=|\s++(?:checked|controls|disabled|hidden|open|required)\s*+>)"
_URL_PART = r"[\w.~:/?\#@!$&*+,;=%-]|\([\w.,%-]*+\)|\{\w*+\}"
_PLACEHOLDER = regex.compile(
    rf"""(?P<close></(?P<tag>{_TAG_NAME})\s*+>)
    |(?P<named><{_TAG_NAME}{_ATTRIBUTES}\s*+/>)
    |(?P<open><(?P<tag>{_TAG_NAME}){_NOT_PROSE}{_ATTRIBUTES}\s*+>)
    |(?P<named>
        %%
        |%(?:\d++\$)?\#@\w++@                                    # Apple
        |%(?:\([\w.-]++(?:\ [\w.-]++){{0,4}}\)|\d++\$|\[\d++\]|<(?!PRI)\w++>){_CONVERSION}
        |\{{\ ?\$[^{{}}\n]{{1,100}}\}}                               # Fluent, Smarty
        |{_NOT_A_PERCENTAGE}%[A-Za-z_]\w{{2,100}}+%(?![\w(%])      # Symfony, Windows
        |\{{\{{[^{{}}\n]{{1,100}}\}}\}}
        |\{{%[\ -][^%\n]{{1,200}}%\}}                               # Jinja, Liquid
        |[$%]\{{[^{{}}\s]{{1,100}}\}}
        |\{{\w[\w.\[\]-]{{0,100}}{_FORMAT_SPEC}\}}
        |(?:https?|ftp)://(?:{_URL_PART}){{1,2000}}(?<=[\w/=\#)}}])
    )
    |(?P<unnumbered>{_NOT_A_PERCENTAGE}%{_CONVERSION}|{_SPACE_FLAG}|\{{{_FORMAT_SPEC}\}})
    |(?P<named>(?<!\d)%L?[1-9](?!\d)|%Ln|%[YymbBHIMAZn](?![A-Za-z]))     # Qt, strftime""",
    regex.VERBOSE | regex.ASCII,
)
# No placeholder can be written without one of these.
PLACEHOLDER_SIGNS = ("%", "{", "<", "://")
_EMBEDDED_UNNUMBERED = regex.compile(r"%[sd]|\{\}")
_KINDS: tuple[Kind, ...] = ("named", "unnumbered", "open", "close")


@dataclass(frozen=True)
class Placeholder:
    text: str
    start: int
    kind: Kind
    tag: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_positional(self) -> bool:
        """Whether it takes a value by position, as `%s` does, and `<a href="%s">` too."""
        return self.kind == "unnumbered" or _EMBEDDED_UNNUMBERED.search(self.text) is not None


def find_placeholders(text: str) -> list[Placeholder]:
    if not any(map(text.__contains__, PLACEHOLDER_SIGNS)):  # most text has none; far quicker
        return []
    return [
        Placeholder(
            match[0],
            match.start(),
            next(kind for kind in _KINDS if match[kind]),
            (match["tag"] or "").lower(),
        )
        for match in _PLACEHOLDER.finditer(text)
    ]


def without_placeholders(text: str) -> str:
    """Blank out the placeholders, so that the `file` in `{file}` is no word. Nothing moves."""
    return blanked(text, find_placeholders(text))


def blanked(text: str, placeholders: Iterable[Placeholder]) -> str:
    pieces, done = [], 0
    for placeholder in placeholders:
        pieces += [text[done : placeholder.start], "\ufffc" * len(placeholder.text)]
        done = placeholder.end
    return "".join(pieces) + text[done:]


def tag_pairs(placeholders: list[Placeholder]) -> list[tuple[int, int]]:
    """Indices of the opening and closing tags that pair up and are properly nested."""
    pairs: list[tuple[int, int]] = []
    opened: list[int] = []
    open_count: Counter[str] = Counter()
    for index, placeholder in enumerate(placeholders):
        if placeholder.kind == "open":
            opened.append(index)
            open_count[placeholder.tag] += 1
        elif placeholder.kind == "close" and open_count[placeholder.tag]:
            # Tags opened since its partner, such as <br>, have none of their own.
            while placeholders[opened[-1]].tag != placeholder.tag:
                open_count[placeholders[opened.pop()].tag] -= 1
            open_count[placeholder.tag] -= 1
            pairs.append((opened.pop(), index))
    return pairs


def placeholder_faults(source: str, translation: str) -> list[str]:
    """What the translation does wrong with the source's placeholders; nothing if all is well."""
    return differences(find_placeholders(source), find_placeholders(translation))


def differences(
    wanted: list[Placeholder], found: list[Placeholder], checks_order: bool = True
) -> list[str]:
    if [own.text for own in wanted] == [own.text for own in found]:
        return []
    wanted_count, found_count = (Counter(p.text for p in side) for side in (wanted, found))
    faults = [f"extra placeholder {text}" for text in (found_count - wanted_count).elements()]
    faults += [f"missing placeholder {text}" for text in (wanted_count - found_count).elements()]
    if faults:
        return faults
    if checks_order and _positional(wanted) != _positional(found):
        faults.append("unnumbered placeholders are out of order")
    if len(tag_pairs(found)) < len(tag_pairs(wanted)):
        faults.append("tags are not properly nested")
    return faults


def _positional(placeholders: list[Placeholder]) -> list[str]:
    return [placeholder.text for placeholder in placeholders if placeholder.is_positional]
