"""Literals: the parts of a text that are not language, and that no format string marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from termweave.text.placeholders import Kind, Placeholder, blanked, without_placeholders

_WORD = "[A-Za-z0-9_]"
_STEP = r"[\w.*~$@+-]*[\w*]"  # of a path
_OPENS = r"""(?<![\w.)\]/\\>*~$%@+\ufffc-])"""
_PICTURE = r"(?:\p{Extended_Pictographic}|\p{Regional_Indicator})"
_PICTURE_PART = r"[\p{Emoji_Modifier}\ufe0f\u200d\U000e0020-\U000e007f]"
EMOJI = rf"(?:{_PICTURE}{_PICTURE_PART}*+|[\#*0-9]\ufe0f\u20e3)++"
_MARKUP = regex.compile(
    rf"""(?P<code>(?::[a-z:]{{1,20}}:)?(?<!`)(?P<ticks>`{{1,3}}+)(?!\s)[^`\n]{{1,500}}+(?<!\s)(?P=ticks))
    |(?P<link>!?\[(?=[^\[\]\n]{{1,500}}+\]\([^()\s]{{2,2000}}+(?:\ "[^"\n]*+")?\)))
    |(?P<target>\]\([^()\s]{{2,2000}}+(?:\ "[^"\n]*+")?\)(?<=\[[^\[\]\n]{{1,500}}\]\(.*))
    |(?P<entity>(?!(?<=\p{{L}})&(?:apos|rsquo|\#0?39|\#8217);)&(?:[A-Za-z][\w.-]{{1,60}}+|\#\w{{1,7}}+);)
    |(?P<emoji>{EMOJI})""",
    regex.VERBOSE,
)
_TOKEN = regex.compile(
    rf"""(?<!\w)(?:
        (?P<address>(?<![.+-])[\w.+-]{{1,64}}+@[\w-]++(?:\.[\w-]++)++
            |www\.[\w-]++(?:[./][\w-]++)++)
        |(?P<path>{_OPENS}(?:~|\.\.?)?(?:/(?=[\w.*]){_STEP})++/?(?<!{_OPENS}/[a-z]{{1,5}})
            |(?:[A-Z]:|\\\\{_STEP})(?:\\{_STEP})++\\?
            |{_OPENS}[\w.-]{{1,100}}+(?:/{_STEP})++(?<=[A-Za-z]\.[a-z]\w{{0,5}})
            |{_OPENS}\*?\.[a-z][\w-]++(?:\.[a-z]\w*+)*+)
        |(?P<identifier>{_OPENS}--[a-z][\w-]*\w
            |\$t\([^()\n]{{1,200}}\)|\$[A-Za-z_]\w*+\$?
            |(?<![.-])[A-Za-z_][\w-]{{1,100}}+(?:(?:\.(?![A-Z][a-z]*+\b)|::)[A-Za-z_]\w*+)++(?:\(\))?
            |[A-Za-z_]\w*+\(\)
            |_*+[A-Za-z][A-Za-z0-9]*+(?:_++[A-Za-z0-9]++)++_*+|__[a-z]++__
            |[a-z]{{2,}}+(?:[A-Z][a-z]++)++(?!\w))
        |(?P<version>(?<![.,])(?!\d\d?\.\d\d?\.\d{{4}}\b)v?\d++(?:\.\d++){{2,}}+(?!\w))
    )""",
    regex.VERBOSE | regex.ASCII,
)
_MAY_HAVE_LITERAL = regex.compile(
    r"[`&@/\\$_]|\]\(|--|::|\(\)|\.\w|[a-z][A-Z]|[\xa9\xae\u203c-\U0010ffff]"
)
# Names and numbers are usually copied well, and a model needs them to word the sentence.
_NAME_OR_NUMBER = regex.compile(
    rf"""(?<!{_WORD})(?:(?P<number>\d++(?:[.,:/-]\d++)*+)(?:(?:st|nd|rd|th)(?!{_WORD}))?
    |(?P<name>(?=[A-Za-z])(?:{_WORD}*[a-z][A-Z]|[A-Z]++&[A-Z]|[A-Z]{{2}}|[A-Za-z]++\d){_WORD}*+(?:[.-]\d++)*+
        |(?<!\S)-[A-Za-z](?!{_WORD})))""",
    regex.VERBOSE,
)
_PAIRED: dict[str, Kind] = {"link": "open", "target": "close"}
_QUOTATION_MARKS = frozenset({"&quot;", "&apos;", "&ldquo;", "&rdquo;", "&lsquo;", "&rsquo;"})


@dataclass(frozen=True)
class Literal(Placeholder):
    category: str = ""


@lru_cache(4000)
def find_literals(text: str) -> list[Literal]:
    """List the code spans, link targets, entities, emoji, addresses, paths and identifiers."""
    if not _MAY_HAVE_LITERAL.search(text):
        return []
    prose = without_placeholders(text)
    markup = list(_literals(_MARKUP, text, prose))
    tokens = _literals(_TOKEN, text, blanked(prose, markup))
    return sorted([*markup, *tokens], key=lambda own: own.start)


def find_names_and_numbers(text: str) -> list[Literal]:
    """List the numbers, and names such as `URL`, `IPv6` or `GitHub`, outside other literals."""
    return list(_literals(_NAME_OR_NUMBER, text, without_literals(text)))


def without_literals(text: str) -> str:
    return blanked(without_placeholders(text), find_literals(text))


def _literals(pattern: regex.Pattern[str], text: str, searched: str) -> Iterator[Literal]:
    for match in pattern.finditer(searched):
        category = next(name for name, own in match.groupdict().items() if own)
        kind = _PAIRED.get(category, "named")
        yield Literal(text[slice(*match.span())], match.start(), kind, category=category)


def is_inside_literal(text: str, span: tuple[int, int]) -> bool:
    """Tell whether a span holds only a part of some literal, as `file` does of `file.txt`."""
    start, end = span
    return any(
        own.start < end and start < own.end and not (start <= own.start and own.end <= end)
        for own in find_literals(text)
    )


def is_kept(literal: Literal, translation: str) -> bool:
    """Tell whether a translation has a literal, or what may stand for it."""
    text = literal.text
    if literal.category == "code":  # quotation marks may take the place of the backticks
        content = regex.escape(text[text.index("`") :].strip("`")).replace("%", r"%(?:\d+\$)?")
        return regex.search(rf"[`'\"\p{{Pi}}\p{{Pf}}\p{{Ps}}]\s?{content}", translation) is not None
    if literal.category == "version":
        return (
            regex.search(rf"(?<!\d){regex.escape(text.lstrip('v'))}(?!\d)", translation) is not None
        )
    return text in _QUOTATION_MARKS or text.replace("\ufe0f", "") in translation.replace(
        "\ufe0f", ""
    )
