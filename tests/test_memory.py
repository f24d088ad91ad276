import polib
import pytest

from termweave import InputError, Memory, Translator
from termweave.cli import main


@pytest.mark.parametrize(
    ("language", "source", "target", "asked", "expected"),
    [
        ("de", "Page 2 of 9", "Seite 2 von 9", "Page 3 of 12", "Seite 3 von 12"),
        ("de", "Hi {a}, from {b}", "Von {b} an {a}", "Hi {x}, from {y}", "Von {y} an {x}"),
        ("de", "Wait 2 min", "2 Minuten warten", "Wait 1 min", None),
        ("de", "Wait 2 min", "Zwei Minuten warten", "Wait 3 min", None),
        ("de", "2 of 2", "2 von 2", "2 of 3", None),
        ("ru", "2 files", "2 файла", "23 files", "23 файла"),
        ("ru", "2 files", "2 файла", "5 files", None),
    ],
)
def test_a_match_is_adapted_only_where_that_is_safe(language, source, target, asked, expected):
    match = Memory([(source, target, "")], "en", language).match(asked)
    assert match == (expected and (expected, False))


def test_the_context_chooses_among_translations():
    memory = Memory([("Open", "Offen", "state"), ("Open", "Öffnen", "")], "en", "de")
    assert [memory.match("Open", own).text for own in ("state", "menu")] == ["Offen", "Öffnen"]


def test_a_match_is_approved_unless_it_breaks_a_term(model_folder):
    source, target = "Open the file of the user.", "ユーザーのファイルを開きます。"
    translator, memory = Translator.load(model_folder), Memory([(source, target, "")], "en", "ja")
    kept, edited = translator.translate([source] * 2, [[], {"file": "書類"}], tm=memory)
    assert (kept.text, kept.stage) == (target, "memory")
    assert "書類" in edited.text
    assert edited.stage != "memory"
    with pytest.raises(InputError, match="the memory is en to de"):
        translator.translate([source], tm=Memory([(source, "x", "")], "en", "de"))


def test_in_a_catalogue_only_exact_matches_need_no_review(model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes("\ufeffen;ja\r\nSave;保存\r\nPage 2;2 ページ\r\n".encode())
    (tmp_path / "b.po").write_text(
        'msgid "Save"\nmsgstr "セーブ"\n\n#, fuzzy\nmsgid "Open the key."\nmsgstr "誤訳"\n'
    )
    sources = "Save", "Page 7", "Open the key."
    (tmp_path / "in.pot").write_text("".join(f'msgid "{own}"\nmsgstr ""\n\n' for own in sources))
    assert (
        main(f"translate in.pot -o ja.po --tm a.csv --tm b.po --model {model_folder}".split()) == 0
    )
    exact, adapted, fresh = polib.pofile("ja.po")
    assert (exact.msgstr, exact.fuzzy) == ("保存", False)
    assert (adapted.msgstr, adapted.fuzzy) == ("7 ページ", True)
    assert fresh.fuzzy
    assert fresh.msgstr != "誤訳"
