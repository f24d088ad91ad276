"""The formats of the files that are translated, by file name."""

from collections.abc import Callable
from pkgutil import resolve_name

from termweave.files import StrPath, suffix_of
from termweave.formats.documents import Document
from termweave.formats.po import PoCatalogue
from termweave.formats.units import Catalogue
from termweave.formats.xliff import XliffCatalogue

# A reader takes the path and, if known, the language that the file will be translated into.
Reader = Callable[[StrPath, str | None], Catalogue]

CATALOGUE_READERS: dict[str, Reader] = {
    ".po": PoCatalogue,
    ".pot": PoCatalogue,
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff"), XliffCatalogue),
}
# Files that hold one language. A reader is imported when it is needed.
DOCUMENT_READERS = {
    **dict.fromkeys((".json", ".arb"), "termweave.formats.json_locale:read_json_locale"),
    ".xml": "termweave.formats.android:read_android",
    **dict.fromkeys((".md", ".markdown"), "termweave.formats.markdown:read_markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "termweave.formats.html:read_html"),
}


def catalogue_reader(path: StrPath) -> Reader | None:
    return CATALOGUE_READERS.get(suffix_of(path))


def document_reader(path: StrPath) -> Callable[[StrPath], Document] | None:
    name = DOCUMENT_READERS.get(suffix_of(path))
    return resolve_name(name) if name else None
