"""The text inside one Markdown block: reading it as pieces, and writing its translation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from termweave.formats import html
from termweave.formats.documents import Markup, Passage, Piece, Written, joined
from termweave.formats.html_nodes import CODE, Node, parse

Rule = Callable[[StateInline, bool], bool]

_PROSE = ("text", "text_special", "softbreak")
# A task's box and an alert's name at the start, and a heading's id at the end.
_LABEL = re.compile(r"^\[(?:[ xX]|![A-Z]+)\]\s*|\s*\{#[\w-]+\}$")
_TITLE = re.compile(r'(?<=\s")(?:[^"\\]|\\.)+(?="\s*\)$)')
_SPECIAL = re.compile(r"https?://\S+|([\\`*\[\]<~$]|(?<![^\W_])_|_(?![^\W_]))")
_BLOCK_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[-+#>=|]))")


@cache
def parser() -> MarkdownIt:
    """Make a parser whose inline tokens know where they lie in their block's text."""
    markdown = MarkdownIt().enable(["table", "strikethrough"]).disable("text_join")
    markdown.use(front_matter_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False)
    ruler = markdown.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        ruler.at(name, partial(_located, rule))
    return markdown


def _located(rule: Rule, state: StateInline, silent: bool) -> bool:
    start, count = state.pos, len(state.tokens)
    if not rule(state, silent):
        return False
    made = [token for token in state.tokens[count:] if token.type not in _PROSE]
    if made and not silent:
        span = {"start": start, "end": state.pos}
        if made[0].type in ("link_open", "image") and made[0].markup != "autolink":
            bracket = state.src.index("[", start)
            span["label_end"] = state.md.helpers.parseLinkLabel(state, bracket)
        made[0].meta = made[-1].meta = made[0].meta | span
    return True


class InlineReader:
    """`gaps` has what stands in the file between each two lines of `content`."""

    def __init__(self, content: str, gaps: Sequence[str], line: int, in_table: bool) -> None:
        self._content, self._gaps, self._line, self._in_table = content, gaps, line, in_table

    def pieces(self, tokens: Sequence[Token]) -> list[Piece]:
        """Return nothing if there is no text, as in a line of badges without `alt`."""
        pieces: list[Piece] = []
        for piece in self._pieces(iter(tokens)):
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            elif piece:
                pieces.append(piece)
        return [own for index, piece in enumerate(pieces) for own in self._labels(piece, index)]

    def _labels(self, piece: Piece, index: int) -> list[Piece]:
        if not (isinstance(piece, str) and (label := _LABEL.search(piece))):
            return [piece]
        if label[0].startswith("[") and index:
            return [piece]
        # An alert's name has a line to itself.
        written = label[0].rstrip() + self._gaps[0] if "!" in label[0] and self._gaps else label[0]
        return [piece[: label.start()], Markup("break", "label", [written]), piece[label.end() :]]

    def _pieces(self, tokens: Iterator[Token]) -> Iterator[Piece]:
        opened: list[tuple[str, str]] = []  # the name and identity of each open HTML element
        for token in tokens:
            if token.type in _PROSE:
                is_entity = token.info == "entity"
                yield (
                    html.readable_text(token.markup)
                    if is_entity
                    else token.content or " " * (token.type == "softbreak")
                )
            elif token.type == "html_inline":
                yield self._html(token, tokens, opened)
            elif token.markup == "autolink":
                _, closing = next(tokens), next(tokens)
                yield Markup("lone", self._written(closing), [self._written(closing)])
            elif token.type in ("link_open", "link_close", "image"):
                yield self._link(token)
            elif token.nesting:
                yield Markup("open" if token.nesting > 0 else "close", token.tag, [token.markup])
            elif token.type == "hardbreak":
                gap = self._gaps[self._content.count("\n", 0, token.meta["start"])]
                yield Markup("break", "", ["\\" * self._written(token).startswith("\\") + gap])
            else:
                yield Markup("lone", self._written(token), [self._written(token)])

    def _written(self, token: Token, start: int | None = None, end: int | None = None) -> str:
        first = token.meta["start"] if start is None else start
        text = self._content[first : token.meta["end"] if end is None else end].replace("\n", " ")
        return text.replace("|", r"\|") if self._in_table else text

    def _link(self, token: Token) -> Markup:
        start, label_end = token.meta["start"], token.meta["label_end"]
        label = self._written(token, self._content.index("[", start) + 1, label_end)
        target = self._written(token, label_end)
        if target in ("]", "][]"):  # the text was the reference's name too, and will change
            target = f"][{label}]"
        identity = _TITLE.sub("", target)
        if token.type == "link_open":
            return Markup("open", identity, ["["])
        parts: list[str | Passage] = [target]
        if title := _TITLE.search(target):
            own = self._nested(title[0].replace('\\"', '"'), ("title", identity), '"')
            parts = [target[: title.start()], own, target[title.end() :]]
        if token.type == "link_close":
            return Markup("close", identity, parts)
        alt = [self._nested(label, ("alt", identity), "[]")] if label else []
        return Markup("lone", identity, ["![", *alt, *parts])

    def _nested(self, text: str, key: tuple[str, str], special: str) -> Passage:
        escape = partial(
            re.sub, rf"(?<!\\)[{re.escape(special + '|' * self._in_table)}]", r"\\\g<0>"
        )
        return Passage([text], (0, 0), self._line, partial(joined, escape=escape), key=key)

    def _html(self, token: Token, tokens: Iterator[Token], opened: list[tuple[str, str]]) -> Piece:
        markup = self._written(token)
        node = next(iter(parse(markup)), Node("lone", "", 0, 0, len(markup)))
        if node.name in CODE:
            closers = (own for own in tokens if own.content.lower() == f"</{node.name}>")
            markup = self._written(
                token,
                end=next(closers, token).meta["end"]
                if f"</{node.name}>" in self._content.lower()[token.meta["end"] :]
                else None,
            )
            return Markup("lone", markup, [markup])
        if node.kind == "close" and opened and opened[-1][0] == node.name:
            return Markup("close", opened.pop()[1], [markup])
        piece = html.piece(node, markup)
        if node.kind == "open" and isinstance(piece, Markup):
            opened.append((node.name, piece.identity))
        return piece


def writer(token: Token, references: dict[str, Any], kind: str) -> Callable[[Written], str]:
    """Make the function that writes a translation so that it parses as the original did."""
    structure = _structure(token.children or [])

    def write(pieces: Written) -> str:
        pieces = _tightened(pieces)
        for text in (joined(pieces, str), joined(pieces, _escape), _spaced(pieces)):
            if _structure(parser().parseInline(text, references)[0].children or []) == structure:
                break
        if kind == "table cell":
            return re.sub(r"(?<!\\)\|", r"\\|", text)
        is_prose = [own.type for own in parser().parse(text)][:1] == ["paragraph_open"]
        return text if is_prose or kind == "heading" else _BLOCK_MARKER.sub(r"\1\\", text)

    return write


def _structure(tokens: Sequence[Token]) -> Counter[str]:
    return Counter(token.type for token in tokens if token.type not in _PROSE)


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda own: f"\\{own[1]}" if own[1] else own[0], text)


def _tightened(pieces: Written) -> Written:
    """Move spaces out of emphasis, since `** bold**` is not bold."""
    pieces = [piece for piece in pieces if piece[1]]
    for index in range(len(pieces) - 1):
        (first, left), (second, right) = pieces[index : index + 2]
        if first == "open" and second == "text" and right[:1] == " ":
            pieces[index : index + 2] = (
                (first, " " * bool(index) + left),
                (second, right.lstrip(" ")),
            )
        elif first == "text" and second == "close" and left[-1:] == " ":
            is_last = index == len(pieces) - 2
            pieces[index : index + 2] = (
                (first, left.rstrip(" ")),
                (second, right + " " * (not is_last)),
            )
    return pieces


def _spaced(pieces: Written) -> str:
    """Between a letter and punctuation, as in `**「x」**は`, emphasis needs a space outside it."""
    forms = {"open": " {}", "close": "{} "}
    texts = (
        _escape(text)
        if kind == "text"
        else forms.get(kind if text[:1] in "*_~" else "", "{}").format(text)
        for kind, text in pieces
    )
    return "".join(texts).strip(" ")
