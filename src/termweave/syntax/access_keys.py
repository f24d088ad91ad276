"""Access keys: the `&` of `&Save` and the `_` of `_Open`, which mark a letter of a label."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from termweave.morphology import morphology
from termweave.syntax.literals import without_literals
from termweave.text.languages import base_language
from termweave.text.placeholders import without_placeholders

LONGEST_LABEL = 120
# These languages keep the source's letter, in brackets after the label.
_IN_BRACKETS = frozenset({"ja", "ko", "zh"})
_MARKED_WORD = regex.compile(
    r"""(?<![^\s"'(/‘“-])(?P<before>\p{L}*+)(?P<sign>[&_])(?P<after>\p{L}++)(?![\w&;=]|\.\w)"""
)
_ENDING = regex.compile(r"(?r)(?:\.\.\.|[…:：。.?？!！\s>])*+\Z")


class AccessKey(NamedTuple):
    sign: str
    letter: str


def split_access_key(source: str, language: str) -> tuple[str, AccessKey | None]:
    """Return a label without the sign of its access key, and that key."""
    if len(source) > LONGEST_LABEL or not ("&" in source or "_" in source):
        return source, None
    text = without_placeholders(source).replace("&&", "  ")
    found = [m for m in _MARKED_WORD.finditer(text) if text.count(m["sign"]) == 1]
    if len(found) != 1 or "`" in text or not _is_access_key(found[0], text, language):
        return source, None
    index = found[0].start("sign")
    return source[:index] + source[index + 1 :], AccessKey(source[index], source[index + 1])


def _is_access_key(match: regex.Match[str], text: str, language: str) -> bool:
    """Tell it from `R&D` and from identifiers such as `file_name` and `_private`."""
    before, after, knows = match["before"], match["after"], morphology(language).knows
    word = before + after
    if match["sign"] == "&":
        return not (before and word.isupper()) or word == "OK"
    if not before:
        is_short = len(text.split()) <= 6 and text[0].isupper()
        return after[0].isupper() or (is_short and knows(after))
    is_two_words = (
        min(len(before), len(after)) > 2 and before.islower() and knows(before) and knows(after)
    )
    is_label = text[0].isupper() and (word == "OK" or word[1:].islower())
    return is_label and not is_two_words and (knows(word.lower()) or knows(word))


def without_access_key(translation: str, sign: str) -> tuple[str, AccessKey | None]:
    """Return a translation without the access key that has this sign, and that key."""
    text = without_placeholders(translation).replace("&&", "  ")
    if match := regex.search(rf" ?[(（]{sign}(\w)[)）]|{sign}(?![A-Za-z]\w*;)(\w)", text):
        rest = translation[: match.start()] + (match[2] or "") + translation[match.end() :]
        return rest, AccessKey(sign, match[1] or match[2])
    return translation, None


def with_access_key(
    text: str, key: AccessKey, language: str, terms: Sequence[tuple[int, int]]
) -> str:
    """Mark the key's letter if the text has it, or else the first letter. No term is split."""
    prose = without_literals(text)
    letters = [match.start() for match in regex.finditer(r"\p{L}", prose)]
    if base_language(language) in _IN_BRACKETS or not letters:
        end = len(text) - len(_ENDING.findall(text)[0])
        return f"{text[:end]}({key.sign}{key.letter.upper()}){text[end:]}"
    same = [i for i in letters if text[i].lower() == key.letter.lower()]
    free = [i for i in same if not any(start < i < end for start, end in terms)]
    index = min(free, key=lambda i: prose[i - 1 : i].isalpha(), default=letters[0])
    return text[:index] + key.sign + text[index:]
