"""Markdown: CommonMark with tables, footnotes and front matter. Only the text is rewritten."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from markdown_it.token import Token

from termweave.errors import InputError
from termweave.files import StrPath, read_text
from termweave.formats import html
from termweave.formats.documents import Document, Passage
from termweave.formats.html_nodes import parse
from termweave.formats.markdown_inline import InlineReader, parser, writer

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_KINDS = {"heading_open": "heading", "th_open": "table cell", "td_open": "table cell"}


def read_markdown(path: StrPath) -> Document:
    text, encoding = read_text(path)
    return Document(path, text, list(_Reader(path, text).passages()), encoding)


class _Reader:
    def __init__(self, path: StrPath, text: str) -> None:
        self._path, self._text, self._done = path, text, 0
        self._line_starts = [0, *accumulate(map(len, _LINE.findall(text)))]
        self._references: dict[str, object] = {}

    def passages(self) -> Iterator[Passage]:
        tokens = parser().parse(self._text.removeprefix("\ufeff"), self._references)
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.type == "html_block":
                yield from self._html(token)
            elif token.type == "inline" and token.content.strip() and before:
                yield from self._inline(token, _KINDS.get(before.type, "paragraph"))

    def _inline(self, token: Token, kind: str) -> Iterator[Passage]:
        spans = list(self._line_spans(token, kind))
        gaps = [self._text[a[1] : b[0]] for a, b in pairwise(spans)]
        line = (token.map or [0])[0] + 1
        reader = InlineReader(token.content, gaps, line, kind == "table cell")
        if pieces := reader.pieces(token.children or []):
            write = writer(token, self._references, kind)
            yield Passage(pieces, (spans[0][0], spans[-1][1]), line, write, kind)

    def _html(self, token: Token) -> Iterator[Passage]:
        """Inside a list or a quotation, each line has a prefix, and is read on its own."""
        first, last = token.map or (0, 0)
        spans: Sequence[tuple[int, int]] = [(self._line_starts[first], self._line_starts[last])]
        if token.level and self._text[slice(*spans[0])].lstrip().startswith(">"):
            spans = list(self._line_spans(token, "html"))
        elif token.level:
            spans = [(next(self._line_spans(token, "html"))[0], spans[0][1])]
        for start, end in spans:
            markup = self._text[start:end]
            for own in html.passages(parse(markup), markup):
                yield replace(
                    own, span=(own.span[0] + start, own.span[1] + start), line=first + own.line
                )

    def _line_spans(self, token: Token, kind: str) -> Iterator[tuple[int, int]]:
        """Find each line of a token's content in the file, after the markers of its blocks."""
        for number, line in enumerate(
            token.content.rstrip("\n").split("\n"), (token.map or [0])[0]
        ):
            start, end = max(self._line_starts[number], self._done), self._line_starts[number + 1]
            written = line.strip(" \t")
            if kind == "table cell":
                written = written.replace("|", r"\|")
            find = self._text.find if kind == "table cell" else self._text.rfind
            if (found := find(written, start, end)) < 0:
                raise InputError(
                    "cannot tell where this text lies in its line", self._path, number + 1
                )
            self._done = found + len(written)
            yield found, self._done
