"""DeepL's `tag_handling`: a text that is XML or HTML, as a document."""

from collections.abc import Collection, Iterator
from functools import partial
from io import BytesIO

from termweave.formats import html
from termweave.formats.document_pairs import DocumentPair
from termweave.formats.documents import Document, Markup, Passage, Piece, joined
from termweave.formats.html_nodes import parse
from termweave.formats.xml_edits import XmlSource, escape_text
from termweave.formats.xml_tree import Element, stream_elements

_NAME = "text"


def as_document(
    text: str, handling: str, ignored: Collection[str], splitting: Collection[str]
) -> DocumentPair:
    """What lies in an `ignored` tag is kept, and a `splitting` tag ends a sentence."""
    if handling == "html":
        passages = list(html.passages(parse(text, ignored), text))
    else:
        xml = XmlSource(f"<{_NAME}>{text}</{_NAME}>")
        (root,) = stream_elements(BytesIO(xml.data), _NAME, [_NAME], [_NAME], "utf-8")
        pieces = list(_pieces(root, xml, ignored, splitting))
        passages = [Passage(pieces, (0, len(text)), 1, partial(joined, escape=escape_text))]
    return DocumentPair(Document(_NAME, text, passages), None, None, False)


def _pieces(
    parent: Element, xml: XmlSource, ignored: Collection[str], splitting: Collection[str]
) -> Iterator[Piece]:
    """Without text beside them, elements are a structure, and each holds its own sentences."""
    is_structure = not any(isinstance(item, str) and item.strip() for item in parent.content)
    for item in parent.content:
        if isinstance(item, str):
            yield item
        elif item.name in ignored or not item.content:
            yield Markup(
                "break" if item.name in splitting else "lone", item.name, [xml.markup(item)]
            )
        else:
            is_break = is_structure or item.name in splitting
            yield Markup("break" if is_break else "open", item.name, [xml.start_tag(item)])
            yield from _pieces(item, xml, ignored, splitting)
            yield Markup(
                "break" if is_break else "close", item.name, [f"</{xml.qualified_name(item)}>"]
            )
