"""HTML pages. Only runs of text, and attributes such as `alt`, are rewritten."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from html import unescape
from itertools import accumulate

from termweave.files import StrPath, read_text
from termweave.formats.documents import Document, Markup, Passage, Piece, Written, joined
from termweave.formats.html_nodes import INLINE, Node, parse

_TEXT_ATTRIBUTES = frozenset({"alt", "title", "placeholder", "aria-label", "aria-description"})
_TEXT_META = re.compile(r"(?:\w+:)?(?:description|title)|keywords", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s([^\s=/>]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_CHARSET = re.compile(rb"""<meta[^>]{0,200}charset\s*=\s*["']?([\w.-]+)""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_SPACE = re.compile(r"[ \t\r\n\f]+")


def read_html(path: StrPath) -> Document:
    text, encoding = read_text(path, _CHARSET)
    nodes = parse(text)
    document = Document(path, text, list(passages(nodes, text)), encoding)
    for root in (node for node in nodes if node.name == "html"):
        for match in _ATTRIBUTE.finditer(text, root.start, root.end):
            if match[1].lower() == "lang" and (code := match[2].strip("\"'")):
                start = text.index(code, match.start(2))
                document.language, document.language_span = code, (start, start + len(code))
    return document


def passages(nodes: Sequence[Node], text: str) -> Iterator[Passage]:
    run: list[Node] = []
    kind = "text"
    for node in [*nodes, Node("block", "", len(text), 0, len(text))]:
        if node.kind != "block":
            run.append(node)
            continue
        yield from _run_passages(_paired(run), text, kind)
        yield from attribute_passages(node, text)
        run, kind = [], f"<{node.name}>" if node.name[:1].isalpha() else "text"


def _paired(run: list[Node]) -> list[Node]:
    """Make a tag stand alone if its partner lies outside the run."""
    run, opened = list(run), []
    for index, node in enumerate(run):
        if node.kind == "open":
            opened.append(index)
            run[index] = replace(node, kind="lone")
        elif node.kind == "close" and opened and run[opened[-1]].name == node.name:
            opener = run[opened[-1]] = replace(run[opened[-1]], kind="open")
            run[index] = replace(node, attributes=opener.attributes)
            opened.pop()
        elif node.kind == "close":
            run[index] = replace(node, kind="lone")
    return run


def _run_passages(run: list[Node], text: str, kind: str) -> Iterator[Passage]:
    """A run with no words outside its elements, such as a row of links, is a passage for each."""
    depths = list(accumulate((node.kind == "open") - (node.kind == "close") for node in run))
    outer = (
        node for node, depth in zip(run, depths, strict=True) if node.kind == "text" and not depth
    )
    if any(_has_words(text[node.start : node.end]) for node in outer):
        yield from _sentence_passages(run, text, kind)
        return
    start = 0
    for index, (node, depth) in enumerate(zip(run, depths, strict=True)):
        if not depth:
            yield from attribute_passages(run[start], text)
            if node.kind == "close":
                yield from _run_passages(run[start + 1 : index], text, kind)
            start = index + 1


def _has_words(markup: str) -> bool:
    return any(map(str.isalnum, unescape(markup)))


def _sentence_passages(run: list[Node], text: str, kind: str) -> Iterator[Passage]:
    """Pictures, comments and line breaks at either end stay there."""
    inner = [i for i, node in enumerate(run) if not _is_layout(node, text)]
    first, last = inner[0], inner[-1]
    for node in run[:first]:
        yield from attribute_passages(node, text)
    markup = text[run[first].start : run[last].end]
    start = run[first].start + len(markup) - len(markup.lstrip(" \t\r\n\ufeff"))
    end = run[first].start + len(markup.rstrip(" \t\r\n"))
    clipped = (
        replace(n, start=max(n.start, start), end=min(n.end, end)) for n in run[first : last + 1]
    )
    line = run[first].line + text.count("\n", run[first].start, start)
    yield Passage([piece(node, text) for node in clipped], (start, end), line, _write, kind)
    for node in run[last + 1 :]:
        yield from attribute_passages(node, text)


def _is_layout(node: Node, text: str) -> bool:
    if node.kind == "text":
        return not text[node.start : node.end].strip(" \t\r\n\ufeff")
    return node.kind == "break" or (
        node.kind == "lone" and node.name in INLINE | {"comment"} and not _has_end_tag(node, text)
    )


def _has_end_tag(node: Node, text: str) -> bool:
    return text.count("<", node.start, node.end) > 1


def piece(node: Node, text: str) -> Piece:
    markup = text[node.start : node.end]
    if node.kind == "text":
        return readable_text(markup)
    parts: list[str | Passage] = []
    done = node.start
    for passage in attribute_passages(node, text):
        parts += [text[done : passage.span[0]], passage]
        done = passage.span[1]
    is_whole = node.kind == "lone" and not node.attributes
    kind = "lone" if node.kind == "block" else node.kind
    return Markup(kind, markup if is_whole else _identity(node), [*parts, text[done : node.end]])


def _identity(node: Node) -> str:
    kept = [pair for pair in node.attributes if pair[0] not in _text_attributes(node)]
    return f"{node.name} {sorted(map(str, kept))}"


def _text_attributes(node: Node) -> frozenset[str]:
    values = {name: value or "" for name, value in node.attributes}
    if node.name == "meta" and _TEXT_META.fullmatch(
        values.get("name") or values.get("property", "")
    ):
        return frozenset({"content"})
    is_button = node.name == "input" and values.get("type", "").lower() in (
        "submit",
        "button",
        "reset",
    )
    return _TEXT_ATTRIBUTES | {"value"} if is_button else _TEXT_ATTRIBUTES


def attribute_passages(node: Node, text: str) -> Iterator[Passage]:
    if node.kind == "close" or not node.attributes:
        return
    names = _text_attributes(node)
    for match in _ATTRIBUTE.finditer(text, node.start, node.end):
        quote = match[2][0] if match[2][0] in "\"'" else ""
        value = match[2][len(quote) : len(match[2]) - len(quote)]
        if match[1].lower() in names and _has_words(value):
            write, key = partial(_write_value, quote or '"'), (match[1].lower(), _identity(node))
            yield Passage([readable_text(value)], match.span(2), node.line, write, key=key)


def readable_text(markup: str) -> str:
    """Resolve the entities that are parts of words. The others are carried over as written."""

    def read(entity: re.Match[str]) -> str:
        character = unescape(entity[0])
        return character if character.isalpha() or character in "'’" else entity[0]

    return _ENTITY.sub(read, _SPACE.sub(" ", markup))


def escape(text: str) -> str:
    """Template code, in `{{ }}` or `{% %}`, stays as it is."""
    found = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|&(?!#?\w+;)|<")
    return found.sub(lambda own: {"&": "&amp;", "<": "&lt;"}.get(own[0], own[0]), text)


def _write(pieces: Written) -> str:
    return joined(pieces, escape)


def _write_value(quote: str, pieces: Written) -> str:
    return quote + _write(pieces).replace(quote, f"&#{ord(quote)};") + quote
