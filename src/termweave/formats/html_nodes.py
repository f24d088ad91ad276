"""HTML as a flat list of nodes that know their place in the text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from itertools import accumulate
from typing import Literal

Kind = Literal["text", "open", "close", "lone", "break", "block"]

INLINE = frozenset(
    "a abbr b bdi bdo big cite data del dfn em font i ins mark q s small span strike strong sub "  # noqa: SIM905
    "sup time u img input wbr br".split()
)
CODE = frozenset({"code", "kbd", "samp", "var", "tt", "svg", "math", "ruby"})
_NOT_TEXT = frozenset({"script", "style", "pre", "textarea", "xmp"})
_VOID = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Node:
    """A stretch of the page. An element that is not translated is one node, whole."""

    kind: Kind
    name: str
    start: int
    line: int
    end: int = 0
    attributes: Sequence[tuple[str, str | None]] = ()


class _Parser(HTMLParser):
    def __init__(self, text: str, ignored: Collection[str]) -> None:
        super().__init__()
        self._code = CODE.union(ignored)
        self.nodes: list[Node] = []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._skipped, self._depth = "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == self._skipped
            return
        values = {name: (value or "").lower() for name, value in attrs}
        is_kept = (
            values.get("translate") == "no" or "notranslate" in values.get("class", "").split()
        )
        is_inline = tag in INLINE or tag in self._code
        if is_kept or tag in self._code or tag in _NOT_TEXT:
            self._add("lone" if is_inline else "block", tag)
            self._skipped, self._depth = tag, tag not in _VOID
        elif is_inline:
            self._add("break" if tag == "br" else "lone" if tag in _VOID else "open", tag, attrs)
        else:
            self._add("block", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._depth:
            kind: Kind = (
                "break" if tag == "br" else "lone" if tag in INLINE | self._code else "block"
            )
            self._add(kind, tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._skipped
        else:
            self._add("close" if tag in INLINE else "block", tag if tag in INLINE else f"/{tag}")

    def handle_data(self, data: str) -> None:
        if not (self.nodes and self.nodes[-1].kind == "text"):
            self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("lone", "comment")

    handle_pi = handle_comment

    def handle_decl(self, decl: str) -> None:
        self._add("block")

    def unknown_decl(self, data: str) -> None:
        self._add("block")

    def _add(
        self, kind: Kind, name: str = "", attrs: Sequence[tuple[str, str | None]] = ()
    ) -> None:
        if not self._depth:
            line, column = self.getpos()
            self.nodes.append(
                Node(kind, name, self._line_starts[line - 1] + column, line, 0, attrs)
            )


def parse(text: str, ignored: Collection[str] = ()) -> list[Node]:
    """The `ignored` elements are kept whole, as code is."""
    parser = _Parser(text, ignored)
    parser.feed(text)
    parser.close()
    ends = [*(node.start for node in parser.nodes[1:]), len(text)]
    return [replace(node, end=end) for node, end in zip(parser.nodes, ends, strict=False)]
