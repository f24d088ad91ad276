"""The inline elements of XLIFF and TMX, as short tags that a translator keeps: <g1>, <x2/>."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from termweave.formats.xml_edits import Edit, XmlSource, escape_text
from termweave.formats.xml_tree import Element
from termweave.syntax.icu import has_choices

Content = list[Element | str]

_WRAPPERS = frozenset({"g", "pc", "mrk", "hi"})
_OPENERS = frozenset({"bx", "bpt", "sc", "sm"})
_CLOSERS = frozenset({"ex", "ept", "ec", "em"})
# What pairs an opener with its closer, and what pairs a source's element with its target's.
_LINKS = ("startRef", "rid", "i", "id")
_IDENTIFIERS = ("x", "id", "i", "hex")
_ANGULAR = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")
_INDENTATION = re.compile(r"(?<=\S)[ \t]*+\n[ \t]++(?=\S)")
_TAG_LIKE = re.compile(r"</?[gx](\d{1,9})/?>")


@dataclass
class _Side:
    """What has been read so far of a source or a target."""

    is_protected: bool  # by an <sm translate="no"> whose <em> is yet to come
    seen: Counter[tuple[str, str]] = field(default_factory=Counter)
    opened: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


class InlineText:
    """A source and its target as text, in which the same element is the same tag.

    `in_protected_span` says that an earlier segment's <sm translate="no"> is still open.
    """

    def __init__(self, source: Element, target: Element | None, in_protected_span: bool = False):
        sides = [source] if target is None or is_blank(target) else [source, target]
        # An annotation need not be on both sides, so one that isn't counts as plain text.
        self._shows_annotations = len({_annotation_count(side) for side in sides}) == 1
        literal = (int(number) for side in sides for number in _TAG_LIKE.findall(side.text))
        self._first_number = max(literal, default=0) + 1
        self._repeats = has_choices(source.text)  # each branch has the same elements again
        self._numbers: dict[tuple[str, str, int], int] = {}
        self._contents: dict[str, Content] = {}
        states = [_Side(in_protected_span) for _ in sides]
        self.source, self.target, *_ = *map(self._read, sides, states), ""
        self.ends_protected = states[0].is_protected

    def markup(self, text: str, document: XmlSource, edits: Sequence[Edit] = ()) -> str:
        """Write the text as XML, with each tag as the file has it, but for `edits` inside it."""
        pieces, done = [], 0
        for match in _TAG_LIKE.finditer(text):
            if content := self._contents.get(match[0]):
                pieces += [escape_text(text[done : match.start()])]
                pieces += [_markup(match[0], item, document, edits) for item in content]
                done = match.end()
        return "".join(pieces) + escape_text(text[done:])

    def _read(self, side: Element, state: _Side) -> str:
        text = "".join(self._pieces(side, state))
        # An indented line break inside a sentence is the file's layout.
        return text if side.inherited("xml:space") == "preserve" else _INDENTATION.sub(" ", text)

    def _pieces(self, parent: Element, side: _Side) -> Iterator[str]:
        kept: Content = []
        for item in parent.content:
            is_start = isinstance(item, Element) and item.name == "sm" and _says_protected(item)
            if side.is_protected or is_start or (isinstance(item, str) and _is_protected(parent)):
                kept.append(item)
                is_end = isinstance(item, Element) and item.name == "em" and _closes(item, kept)
                side.is_protected = (side.is_protected or is_start) and not is_end
                continue
            yield from self._kept(kept, side)
            kept = []
            yield from [item] if isinstance(item, str) else self._element(item, side)
        yield from self._kept(kept, side)

    def _kept(self, content: Content, side: _Side) -> Iterator[str]:
        if content:
            yield self._tag(f"<x{self._number('protected', '', side.seen)}/>", content)

    def _element(self, item: Element, side: _Side) -> Iterator[str]:
        if _is_annotation(item) and not self._shows_annotations:
            yield from self._pieces(item, side)
            return
        role, link = _role(item)
        if role == "close" and side.opened[link]:
            yield self._tag(f"</g{side.opened[link].pop()}>", [item])
            return
        # Annotations may have other ids in the target, so they pair up by position.
        name = "" if item.name == "mrk" else _first_of(item, _IDENTIFIERS)
        number = self._number(item.name, name, side.seen)
        if _is_wrapper(item):
            yield self._tag(f"<g{number}>", [item])
            yield from self._pieces(item, side)
            yield self._tag(f"</g{number}>", [item])
        elif item.name in _WRAPPERS and not item.content and f"<g{number}>" in self._contents:
            yield f"<g{number}></g{number}>"  # it holds text in the source, and none in the target
        elif role == "open":
            side.opened[link].append(number)
            yield self._tag(f"<g{number}>", [item])
        else:
            yield self._tag(f"<x{number}/>", [item])

    def _number(self, name: str, identifier: str, seen: Counter[tuple[str, str]]) -> int:
        seen[name, identifier] += not (self._repeats and identifier)
        key = name, identifier, seen[name, identifier]
        return self._numbers.setdefault(key, self._first_number + len(self._numbers))

    def _tag(self, tag: str, content: Content) -> str:
        self._contents[tag] = content
        return tag


def is_blank(element: Element) -> bool:
    return not element.text.strip() and all(map(_is_annotation, element.descendants()))


def has_translatable_part(element: Element) -> bool:
    return any(own.attributes.get("translate") == "yes" for own in element.descendants())


def _role(element: Element) -> tuple[str, str]:
    """Tell whether an element opens or closes a pair, and what names the pair."""
    if (
        angular := _ANGULAR.fullmatch(element.attributes.get("id", ""))
        if element.name == "x"
        else None
    ):
        return "open" if angular[1] == "START" else "close", angular[2]
    if element.name == "it":
        opens = element.attributes.get("pos") in ("open", "begin")
        return "open" if opens else "close", f"it {element.attributes.get('rid', '')}"
    role = "open" if element.name in _OPENERS else "close" if element.name in _CLOSERS else ""
    return role, _first_of(element, _LINKS)


def _closes(end: Element, kept: Content) -> bool:
    """An <em> ends the protection unless it belongs to a marker that began inside it."""
    inner = (own for own in kept[1:] if isinstance(own, Element) and own.name == "sm")
    return all(own.attributes.get("id") != end.attributes.get("startRef") for own in inner)


def _markup(tag: str, item: Element | str, document: XmlSource, edits: Sequence[Edit]) -> str:
    if isinstance(item, str):
        return escape_text(item)
    if tag.endswith("/>") or not _is_wrapper(item):
        return document.markup(item, edits)
    return (
        f"</{document.qualified_name(item)}>" if tag.startswith("</") else document.start_tag(item)
    )


def _says_protected(element: Element) -> bool:
    attributes = element.attributes
    return attributes.get("translate") == "no" or attributes.get("mtype") == "protected"


def _is_protected(element: Element) -> bool:
    return _says_protected(element) or element.inherited("translate") == "no"


def _is_wrapper(element: Element) -> bool:
    is_open = not _is_protected(element) or has_translatable_part(element)
    return element.name in _WRAPPERS and bool(element.content) and is_open


def _is_annotation(element: Element) -> bool:
    return (
        element.name == "mrk"
        and "translate" not in element.attributes
        and not _is_protected(element)
    )


def _annotation_count(side: Element) -> int:
    return sum(map(_is_annotation, side.descendants()))


def _first_of(element: Element, names: tuple[str, ...]) -> str:
    return next((element.attributes[name] for name in names if name in element.attributes), "")
