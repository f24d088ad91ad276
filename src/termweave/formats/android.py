"""Android's strings.xml: strings, string arrays and plurals."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import accumulate

from termweave.files import StrPath
from termweave.formats.documents import Document, Markup, Passage, Piece, Written, joined
from termweave.formats.xml_edits import XmlSource, escape_text, with_attributes
from termweave.formats.xml_tree import Element, stream_elements
from termweave.syntax.rules import PLAIN, Syntax
from termweave.text.placeholders import find_placeholders

_FORMAT = Syntax(("java-printf-format",))
_REFERENCE = re.compile(r"\s*[@?][\w:+./]+\s*")
_TOKEN = re.compile(r'\\u([0-9A-Fa-f]{4})|\\(.)|(")|([ \t\r\n]+)', re.DOTALL)
_UNESCAPED = {"n": "\n", "t": "\t"}
_ESCAPED = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\t": r"\t"})
_HTML_TAG = re.compile(r"""</?(?P<name>\w+)(?P<quoted>\s[^<>"']*["'][^<>]*)?>""")
_CDATA = "<![CDATA["


def read_android(path: StrPath) -> Document:
    return _Reader(path).document


class _Reader:
    def __init__(self, path: StrPath) -> None:
        self._xml = xml = XmlSource.read(path)
        self._offsets = [0, *accumulate(byte & 0xC0 != 0x80 for byte in xml.data)]
        names = {"string", "string-array", "plurals"}
        resources = stream_elements(BytesIO(xml.data), path, ["resources"], names, "utf-8")
        wanted = (own for own in resources if own.inherited("translatable") != "false")
        passages = [passage for own in wanted for passage in self._passages(own)]
        self.document = Document(path, xml.data.decode(), passages, xml.encoding)

    def _passages(self, resource: Element) -> Iterator[Passage]:
        name = resource.name, resource.attributes.get("name"), resource.attributes.get("product")
        items = [resource] if resource.name == "string" else resource.children("item")
        for index, item in enumerate(items):
            if item.text.strip() and not _REFERENCE.fullmatch(item.text):
                category = item.attributes.get("quantity")
                passage = self._passage(item, (*name, category or index))
                yield self._with_plural(passage, item, name, category) if category else passage

    def _passage(self, item: Element, key: Hashable) -> Passage:
        start = item.start + len(self._xml.start_tag(item).encode())
        span = self._offsets[start], self._offsets[item.close]
        has_arguments = any(own.text[0] == "%" for own in find_placeholders(item.text))
        syntax = _FORMAT if has_arguments and item.inherited("formatted") != "false" else PLAIN
        written = self._xml.inner_markup(item).strip()
        in_cdata = written.startswith(_CDATA) and written.find("]]>") == len(written) - 3
        write = partial(_write, in_cdata=in_cdata)
        return Passage(
            _unescaped(list(self._pieces(item, in_cdata))),
            span,
            item.line,
            write,
            "text",
            key,
            syntax,
        )

    def _with_plural(
        self, passage: Passage, item: Element, name: tuple[str | None, ...], category: str
    ) -> Passage:
        def sibling(other: str) -> Passage:
            opening = with_attributes(self._xml.start_tag(item), {"quantity": other})
            closing = f"</item>{self._xml.indentation(item)}"
            return replace(
                passage,
                span=(self._offsets[item.start],) * 2,
                write=lambda pieces: opening + passage.write(pieces) + closing,
                key=(*name, other),
                plural=(name, other),
            )

        return replace(passage, plural=(name, category), sibling=sibling)

    def _pieces(self, parent: Element, in_cdata: bool) -> Iterator[Piece]:
        for item in parent.content:
            if isinstance(item, str):
                yield from _with_html(item, str if in_cdata else escape_text)
            elif item.name == "g" or not item.content:  # <xliff:g> is never translated
                identity = f"{item.name} {item.attributes.get('id', item.text)}"
                yield Markup("lone", identity, [self._xml.markup(item)], _fields(item.text))
            else:
                identity = f"{item.name} {sorted(item.attributes.items())}"
                yield Markup("open", identity, [self._xml.start_tag(item)])
                yield from self._pieces(item, in_cdata)
                yield Markup("close", identity, [f"</{self._xml.qualified_name(item)}>"])


def _with_html(text: str, escape: Callable[[str], str]) -> Iterator[Piece]:
    """Keep as it is written each tag for `Html.fromHtml` whose attributes have quotes."""
    done, opened = 0, []
    for tag in _HTML_TAG.finditer(text):
        if tag["quoted"]:
            opened.append((tag["name"], tag[0].replace("\\", "")))
            markup = Markup("open", opened[-1][1], [escape(tag[0])], _fields(tag[0]))
        elif opened and tag[0] == f"</{opened[-1][0]}>":
            markup = Markup("close", opened.pop()[1], [escape(tag[0])])
        else:
            continue
        yield from (text[done : tag.start()], markup)
        done = tag.end()
    yield text[done:]


def _fields(text: str) -> str:
    return " ".join(re.findall(r"%(?:\d+\$)?[-+#0,.\d]*[sdf]", text))


def _unescaped(pieces: list[Piece]) -> list[Piece]:
    """Read text as Android does: outside double quotes, a run of whitespace is one space."""
    is_quoted = False

    def read(match: re.Match[str]) -> str:
        nonlocal is_quoted
        code, escaped, quote, space = match.groups()
        is_quoted ^= bool(quote)
        if space:
            return space if is_quoted else " "
        return chr(int(code, 16)) if code else _UNESCAPED.get(escaped, escaped or "")

    if isinstance(pieces[0], str):
        pieces[0] = pieces[0].lstrip(" \t\r\n")
    if isinstance(pieces[-1], str):
        pieces[-1] = pieces[-1].rstrip(" \t\r\n")
    texts = (_TOKEN.sub(read, own) if isinstance(own, str) else own for own in pieces)
    # An emoji may be written as two escapes, one for each half of its UTF-16.
    return [
        own.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if isinstance(own, str)
        else own
        for own in texts
    ]


def _write(pieces: Written, in_cdata: bool) -> str:
    text = joined(pieces, lambda own: (str if in_cdata else escape_text)(own.translate(_ESCAPED)))
    text = re.sub(r"^[@?]", r"\\\g<0>", text)
    if text != text.strip(" ") or "  " in text:
        text = f'"{text}"'
    return _CDATA + text.replace("]]>", f"]]]]>{_CDATA}>") + "]]>" if in_cdata else text
