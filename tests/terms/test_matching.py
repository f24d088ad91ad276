import pytest

from termweave.errors import InputError
from termweave.terms.matching import Matcher
from termweave.terms.term import Term


@pytest.mark.parametrize(
    ("language", "match", "term", "text", "span"),
    [
        ("en", "word", "ion", "the station", None),
        ("en", "word", "ion", "station, ion.", (9, 12)),
        ("en", "substring", "ion", "the station", (8, 11)),
        ("en", "word", "file", "File it.", (0, 4)),
        ("en", "word", "file", "Go. File it.", (4, 8)),
        ("en", "word", "file", "The File", None),
        ("de", "word", "datei", "Datei", None),
        ("en", "wat", "file", "İ PROFILES", (5, 9)),
        ("ja", "wat", "pdf", "PDF", None),
        ("ja", "word", "PDF", "PDFファイル", (0, 3)),
        ("ja", "word", "PDF", "サーバーPDF", (4, 7)),
        ("ja", "word", "PDF", "PDF2", None),
        ("ja", "word", "ファイル", "PDFファイル名", (3, 7)),
        ("en", "word", "C++", "C++17", (0, 3)),
        ("en", "word", "a.c", "abc", None),
        ("fr", "word", "cafe", "cafe\u0301", None),
    ],
)
def test_presence(language, match, term, text, span):
    assert Matcher(language, match).find(term, text) == span


def test_terms_are_only_trimmed():
    assert Term((" CO₂  x\u3000",)).text == "CO₂  x"


@pytest.mark.parametrize("text", ["a\nb", "a\u2028b", " ", "x" * 501, "\ud800"])
def test_impossible_terms_are_refused(text):
    with pytest.raises(InputError):
        Term((text,))
