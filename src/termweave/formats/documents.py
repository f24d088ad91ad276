"""Files that hold one language, as passages of text with markup in them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import regex

from termweave.files import StrPath
from termweave.syntax.rules import PLAIN, Syntax
from termweave.text.languages import language_tag

_TAG = regex.compile(r"""</?[gx](\d{1,9})(?: f="[^"]*")?/?>|<br n="(\d{1,9})"/>""")
_TAG_FORMS = {"open": "<g{}{}>", "close": "</g{}>", "lone": "<x{}{}/>", "break": '<br n="{}"/>'}


@dataclass(frozen=True, eq=False)
class Markup:
    """Markup inside a passage. What has the same `identity` in two files is the same thing."""

    kind: Literal["open", "close", "lone", "break"]
    identity: str
    parts: "Sequence[str | Passage]"  # as written; a passage in it is a text such as a title
    fields: str = ""  # the format directives in it, which the checker must see


Piece = str | Markup
Written = Sequence[tuple[str, str]]  # each piece as "text" or the kind of its markup, and its text


@dataclass(frozen=True, eq=False)
class Passage:
    """One text of a document. `write` gives what replaces its span in the file."""

    pieces: Sequence[Piece]
    span: tuple[int, int]
    line: int
    write: Callable[[Written], str]
    kind: str = "text"
    key: Hashable = None  # without one, it is paired with its translation by position
    syntax: Syntax = PLAIN
    note: str = ""  # for the translator
    plural: tuple[Hashable, str] | None = None  # its set of plural forms, and its own category
    # For the form `other`: makes a like passage, to be inserted for another category.
    sibling: "Callable[[str], Passage] | None" = None

    def with_nested(self) -> "Iterator[Passage]":
        yield self
        for piece in self.pieces:
            if isinstance(piece, Markup):
                yield from (part for part in piece.parts if isinstance(part, Passage))


@dataclass
class Document:
    path: StrPath
    text: str
    passages: list[Passage]
    encoding: str = "utf-8"
    language: str | None = None  # as the file states it
    language_span: tuple[int, int] | None = None
    write_language: Callable[[str], str] = language_tag


@dataclass
class TagTable:
    """Shows markup as short tags, such as <g1>. One table serves a source and its translation."""

    first: int
    numbers: dict[tuple[str, int], int] = field(default_factory=dict)
    markup: dict[str, Markup] = field(default_factory=dict)

    @classmethod
    def for_passages(cls, passages: Iterable[Passage]) -> "TagTable":
        texts = (own for passage in passages for own in passage.pieces if isinstance(own, str))
        taken = (int(match[1] or match[2]) for text in texts for match in _TAG.finditer(text))
        return cls(max(taken, default=0) + 1)

    def text(self, passage: Passage) -> str:
        seen: Counter[tuple[str, str]] = Counter()
        return "".join(p if isinstance(p, str) else self._tag(p, seen) for p in passage.pieces)

    def pieces(self, text: str) -> Iterator[Piece]:
        done = 0
        for match in _TAG.finditer(text):
            if match[0] in self.markup:
                yield from (text[done : match.start()], self.markup[match[0]])
                done = match.end()
        yield text[done:]

    def _tag(self, markup: Markup, seen: Counter[tuple[str, str]]) -> str:
        seen[markup.kind, markup.identity] += 1
        key = markup.identity, seen[markup.kind, markup.identity]
        number = self.numbers.setdefault(key, self.first + len(self.numbers))
        fields = f' f="{markup.fields}"' * bool(markup.fields)
        tag = _TAG_FORMS[markup.kind].format(number, fields)
        self.markup[tag] = markup
        return tag


def written(passage: Passage, texts: Mapping[Passage, Sequence[Piece]]) -> str:
    pieces = texts.get(passage, passage.pieces)
    return passage.write(
        [("text", p) if isinstance(p, str) else (p.kind, written_markup(p, texts)) for p in pieces]
    )


def written_markup(markup: Markup, texts: Mapping[Passage, Sequence[Piece]]) -> str:
    return "".join(own if isinstance(own, str) else written(own, texts) for own in markup.parts)


def joined(pieces: Written, escape: Callable[[str], str]) -> str:
    return "".join(escape(text) if kind == "text" else text for kind, text in pieces)
