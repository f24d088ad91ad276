"""Changing parts of an XML file while every other byte stays."""

import re
from collections.abc import Iterable, Mapping
from xml.sax.saxutils import escape, quoteattr

from termweave.files import StrPath, read_text
from termweave.formats.xml_tree import Element

# Bytes [start, end) and the markup to put in their place.
Edit = tuple[int, int, str]

_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_DECLARED_ENCODING = re.compile(rb"""\A<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


class XmlSource:
    """A file's markup, held as UTF-8 and written back in the encoding it came in."""

    def __init__(self, text: str, encoding: str = "utf-8") -> None:
        self.data, self.encoding = text.encode(), encoding

    @classmethod
    def read(cls, path: StrPath) -> "XmlSource":
        return cls(*read_text(path, _DECLARED_ENCODING))

    def start_tag(self, element: Element) -> str:
        return self._tag(element)[0].decode()

    def qualified_name(self, element: Element) -> str:
        return self._tag(element)[1].decode()

    def end(self, element: Element) -> int:
        tag = self._tag(element)
        return tag.end() if tag[0].endswith(b"/>") else self.data.index(b">", element.close) + 1

    def markup(self, element: Element, edits: Iterable[Edit] = ()) -> str:
        """Return an element as it is written, with those of the edits that lie inside it."""
        start, end = element.start, self.end(element)
        return self._spliced((edit for edit in edits if start <= edit[0] < end), start, end)

    def inner_markup(self, element: Element, edits: Iterable[Edit] = ()) -> str:
        tag = self._tag(element)
        return "" if tag[0].endswith(b"/>") else self._spliced(edits, tag.end(), element.close)

    def indentation(self, element: Element) -> str:
        """The line break and indentation before an element that starts its line."""
        before = self.data[max(0, element.start - 200) : element.start]
        space = before[len(before.rstrip()) :].decode()
        match = re.search(r"\r?\n[ \t]*\Z", space)
        return match[0] if match else ""

    def set_attributes(self, element: Element, values: Mapping[str, str]) -> Edit:
        tag = self._tag(element)
        return tag.start(), tag.end(), with_attributes(tag[0].decode(), values)

    def replace(self, element: Element, content: str, values: Mapping[str, str]) -> Edit:
        """Give an element new content, and set some of its attributes."""
        tag = with_attributes(self.start_tag(element), values)[:-1].removesuffix("/")
        markup = f"{tag}>{content}</{self.qualified_name(element)}>"
        return element.start, self.end(element), markup

    def edited(self, edits: Iterable[Edit]) -> bytes:
        return self._spliced(edits, 0, len(self.data)).encode(self.encoding, "xmlcharrefreplace")

    def _spliced(self, edits: Iterable[Edit], start: int, end: int) -> str:
        pieces = []
        for edit_start, edit_end, markup in sorted(edits):
            pieces += [self.data[start:edit_start].decode(), markup]
            start = edit_end
        return "".join(pieces) + self.data[start:end].decode()

    def _tag(self, element: Element) -> re.Match[bytes]:
        match = _TAG.match(self.data, element.start)
        assert match, "the parser found a tag here"
        return match


def with_attributes(tag: str, values: Mapping[str, str]) -> str:
    unset = {name: f"{name}={quoteattr(value)}" for name, value in values.items()}
    tag = _ATTRIBUTE.sub(lambda attribute: unset.pop(attribute[1], attribute[0]), tag)
    ending = "/>" if tag.endswith("/>") else ">"
    return " ".join([tag.removesuffix(ending), *unset.values()]) + ending


def escape_text(text: str) -> str:
    return escape(text, {"\r": "&#13;"})
