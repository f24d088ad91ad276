import pytest

from termweave.formats.concepts import Concept
from termweave.glossary import Glossary
from termweave.terms.term import Term
from termweave.terms.violations import Checker
from termweave.terms.wording import tidy


def found(entries, sentence, language="en"):
    """The entries that match, each being its own translation."""
    glossary = Glossary([Concept(1, [entry], [entry]) for entry in entries], language)
    return [term.text for term in glossary.terms(sentence)]


@pytest.mark.parametrize(
    ("entries", "sentence", "expected"),
    [
        (["ion"], "The station has an Ion.", ["ion"]),
        (["ion", "user", "don"], "Don't station user_name", []),
        (["IT", "API"], "Is it in the APIs?", ["API"]),
        (["IT", "C++", "C"], "IT uses C++, plan c", ["IT", "C++"]),
        (["user", "user account", "account"], "A User\n account", ["user account"]),
        (["user", "user account type"], "A user account", ["user"]),
        (["file"], "File the file's files", ["file"]),
        (["setting", "settings"], "Settings", ["settings"]),
        (["new", "us"], "The news uses it", []),
        (["file", "name", "a href"], '{file} %(name)s <a href="x">', []),
        (["file"], "<b>_File</b>", ["file"]),
        (["café", "owner's"], "The owner’s CAFE\u0301", ["owner's", "café"]),
    ],
)
def test_english_matching(entries, sentence, expected):
    assert found(entries, sentence) == expected


@pytest.mark.parametrize(
    "pair",
    [
        *["query queries", "key keys", "box boxes", "branch branches", "status statuses"],
        *["index indices", "analysis analyses", "leaf leaves", "child children", "cache caches"],
        *["point-of-sale point-of-sales", "photo photos"],
    ],
)
def test_an_english_plural_finds_its_singular(pair):
    singular, plural = pair.split()
    assert found([f"big {singular}"], f"Two big {plural}.") == [f"big {singular}"]


def test_japanese_matching_follows_mecab():
    entries = ["京都", "東京", "PDF", "ガイド", "の"]
    assert found(entries, "東京都のＰＤＦのカ\u3099イド", "ja") == ["東京", "PDF", "ガイド"]


def test_a_term_knows_its_wording_in_the_source():
    glossary = Glossary([Concept(1, ["Webhook"], untranslated=True)], "en")
    (term,) = glossary.terms("Two webhooks")
    assert (term.source, term.targets) == ("Webhook", ("Webhook", "webhooks"))


def test_function_words_and_untranslated_rows_are_skipped_and_counted(tmp_path, caplog):
    (tmp_path / "g.csv").write_text("To,藤\nthe,其\nUS,米国\nmap,\n")
    glossary = Glossary.load(tmp_path / "g.csv", "en", "ja")
    assert [term.text for term in glossary.terms("To the US map")] == ["米国"]
    assert "2 entries with a lone function word (To, the)" in caplog.text
    assert "1 entry with no translation (map)" in caplog.text


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("hall (a (small) one) of  mirrors ", "hall of mirrors"),
        ("金筋（きんすじ）", "金筋"),
        ("run [verb]", "run"),
        *[(kept, kept) for kept in ["items[0]", "printf()", "O(n)", "(none)"]],
    ],
)
def test_glosses_are_not_part_of_a_term(wording, expected):
    assert tidy(wording) == expected


@pytest.mark.parametrize(
    ("target", "forbidden", "translation", "faults"),
    [
        ("サーバー", "サーバ", "サーバーです", []),
        ("サーバー", "サーバ", "サーバーとサーバ", ["forbidden"]),
        ("サーバ", "サーバー", "サーバーです", ["missing", "forbidden"]),
        ("サーバ", "サーバー", "機械です", ["missing"]),
    ],
)
def test_a_forbidden_wording_never_satisfies_an_entry(target, forbidden, translation, faults):
    terms = Glossary([Concept(1, ["server"], [target], [forbidden])], "en").terms("A server")
    assert [
        v.kind for v in Checker("en", "ja").violations("A server", translation, terms)
    ] == faults


@pytest.mark.parametrize("source", ["Two files", "The FILE", "A file name"])
def test_a_records_own_term_outranks_the_entry_for_the_same_words(source):
    concepts = [Concept(1, ["file"], ["書類"]), Concept(2, ["file name"], ["書名"])]
    own = Term("ファイル", "file")
    assert Glossary(concepts, "en").terms(source, [own]) == [own]
