"""The entries of a PO file, each with the lines it stands on.

polib rewraps and reorders a file when it saves it, and takes a cut-off string for a whole one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polib

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.limits import MAX_LINE_BYTES

_STRING_LINE = re.compile(
    r'(msgctxt|msgid_plural|msgid|msgstr(?:\[[0-9]{1,2}\])?)?\s*"((?:[^"\\]++|\\.)*+)"(?:\s*#.*)?'
)
_ESCAPE = re.compile(rb"\\(?:([0-3]?[0-7]{1,2})|x([0-9A-Fa-f]{1,2})|(.))")
_ESCAPES = re.compile(r"(?:\\(?:[0-3]?[0-7]{1,2}|x[0-9A-Fa-f]{1,2}|.))+")
_ESCAPED = dict(zip(b"abfnrtv\\\"'?", b"\a\b\f\n\r\t\v\\\"'?", strict=True))


@dataclass
class PoEntry:
    """`strings` and `starts` are keyed by keyword. Line indices count from 0."""

    strings: dict[str, str] = field(default_factory=dict)
    starts: dict[str, int] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)
    end: int = 0

    @property
    def target_keywords(self) -> list[str]:
        return [keyword for keyword in self.strings if keyword.startswith("msgstr")]

    @property
    def target_start(self) -> int:
        return self.starts[self.target_keywords[0]]

    @property
    def is_header(self) -> bool:
        return not self.strings["msgid"] and self.strings.keys() == {"msgid", "msgstr"}

    @property
    def flags(self) -> tuple[str, ...]:
        lines = (line[2:].split(",") for line in self.comments.values() if line.startswith("#,"))
        return tuple(flag.strip() for line in lines for flag in line)

    @property
    def context(self) -> str:
        """Its `msgctxt`, and then the comments that were extracted from the code."""
        notes = (line[2:].strip() for line in self.comments.values() if line.startswith("#."))
        return "\n".join([self.strings.get("msgctxt", ""), *notes]).rstrip()

    @property
    def is_fuzzy(self) -> bool:
        return "fuzzy" in self.flags


def parse_entries(lines: Sequence[str], path: StrPath, encoding: str) -> Iterator[PoEntry]:
    """Every entry but the obsolete ones, which are comments."""
    entry, keyword = PoEntry(), ""
    for index, line in enumerate(map(str.strip, lines)):
        if not line:
            continue
        if keyword.startswith("msgstr") and not line.startswith(('"', "msgstr")):
            yield _checked(entry, path)
            entry, keyword = PoEntry(), ""
        if line.startswith("#~"):
            entry.comments.clear()  # they were the obsolete entry's
        elif line.startswith("#"):
            entry.comments[index] = line
        else:
            try:
                keyword = _add_string(entry, keyword, line, index, encoding)
            except ValueError as error:
                raise InputError(f"cannot read this PO entry: {error}", path, index + 1) from error
    if keyword:
        yield _checked(entry, path)


def string_lines(keyword: str, text: str) -> list[str]:
    """A keyword and its string, broken after each line break as gettext does."""
    pieces = [f'"{polib.escape(piece)}"' for piece in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{keyword} {pieces[0]}"] if len(pieces) == 1 else [f'{keyword} ""', *pieces]


def _add_string(entry: PoEntry, keyword: str, line: str, index: int, encoding: str) -> str:
    match = _STRING_LINE.fullmatch(line)
    if not match or not (match[1] or keyword):
        raise ValueError("expected a comment, or a keyword and a string in double quotes")
    if match[1] in entry.strings:
        raise ValueError(f"the entry has a second {match[1]}")
    keyword = match[1] or keyword
    entry.starts.setdefault(keyword, index)
    entry.strings[keyword] = entry.strings.get(keyword, "") + _unescape(match[2], encoding)
    if len(entry.strings[keyword]) > MAX_LINE_BYTES:
        raise ValueError(f"the text is longer than {MAX_LINE_BYTES:,} bytes")
    entry.end = index + 1
    return keyword


def _unescape(text: str, encoding: str) -> str:
    # A numeric escape stands for a byte, so a run of escapes is decoded together.
    encoding = "utf-8" if encoding.startswith("utf-16") else encoding
    return _ESCAPES.sub(
        lambda run: _ESCAPE.sub(_escaped_byte, run[0].encode()).decode(encoding), text
    )


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, letter = match.groups()
    if letter is None:
        return bytes([int(octal, 8) if octal else int(hexadecimal, 16)])
    if letter[0] not in _ESCAPED:
        raise ValueError(f"unknown escape {match[0].decode(errors='replace')}")
    return bytes([_ESCAPED[letter[0]]])


def _checked(entry: PoEntry, path: StrPath) -> PoEntry:
    keywords = [keyword for keyword in entry.strings if keyword != "msgctxt"]
    forms = [f"msgstr[{form}]" for form in range(max(1, len(keywords) - 2))]
    if keywords not in (["msgid", "msgstr"], ["msgid", "msgid_plural", *forms]):
        raise InputError(
            "not valid PO: an entry needs msgid and msgstr, or msgid, msgid_plural and msgstr[0]",
            path,
            min(entry.starts.values()) + 1,
        )
    return entry
