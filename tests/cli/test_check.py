import json
import subprocess
import sys

import pytest

from termweave import __version__
from termweave.cli import main

CATALOGUE = """msgid ""
msgstr "Language: ja\\n"

msgid "Open the file"
msgstr "ファイルを開く"

#, fuzzy
msgid "%d files"
msgstr "複数の書類"

msgid "An untranslated file"
msgstr ""

msgid "{n, plural, one {item} other {items}}"
msgstr "{n, plural, other {項目}}"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text("en,ja,forbidden\nfile,ファイル,書類\n")
    return tmp_path


def test_faults_are_listed_with_their_lines(folder, capsys, caplog):
    (folder / "ja.po").write_text(CATALOGUE)
    assert main(["check", "ja.po", "--glossary", "g.csv"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        'ja.po:8: missing term ファイル (for files): "複数の書類"',
        'ja.po:8: forbidden term 書類 (for files): "複数の書類"',
        'ja.po:8: missing placeholder %d: "複数の書類"',
    ]
    assert "1 of 3 translations have faults (2 terms checked, 1 texts untranslated)" in caplog.text


@pytest.mark.parametrize(("translation", "status"), [("ファイル", 0), ("別物", 1)])
@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl", "out.tmx"])
def test_other_bilingual_files(folder, name, translation, status):
    texts = {
        "out.tsv": f"A file\t{translation}\n\n",
        "out.jsonl": json.dumps({"source": "A file", "translation": translation}),
        "out.tmx": '<tmx><tu><tuv xml:lang="en"><seg>A file</seg></tuv>'
        f'<tuv xml:lang="ja"><seg>{translation}</seg></tuv></tu></tmx>',
    }
    (folder / name).write_text(texts[name])
    language = ["--target-lang", "ja"] if name == "out.tmx" else []
    assert main(["check", name, "--glossary", "g.csv", *language]) == status


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("de.po", "g.csv:1: needs columns for en and de, but has en, ja"),
        ("absent.xlf", "absent.xlf: No such file or directory"),
        ("g.csv", "g.csv: needs sources beside their translations"),
    ],
)
def test_an_error_is_one_line_and_not_a_fault(folder, capsys, name, message):
    (folder / "de.po").write_text(CATALOGUE.replace("ja", "de"))
    assert main(["check", name, "--glossary", "g.csv"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"termweave: {message}")


@pytest.mark.parametrize(
    "arguments", [["translate", "--help"], ["check", "ja.po", "--glossary=g.csv"]]
)
def test_help_and_check_never_import_torch(folder, arguments):
    (folder / "ja.po").write_text(CATALOGUE)
    command = [sys.executable, "-X", "importtime", "-m", "termweave.cli", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout
    assert "torch" not in result.stderr


@pytest.mark.parametrize("glossary", [[], ["--glossary", "g.csv"]])
@pytest.mark.parametrize(
    "terms", [["鰯"], [["鰯", "鯖"]], {"sardine": "鰯"}, [{"term": "鰯", "span": [0, 1]}]]
)
def test_the_terms_of_json_lines_are_checked(folder, capsys, terms, glossary):
    records = ({"source": "A sardine", "translation": text, "terms": terms} for text in "鰯魚")
    (folder / "out.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert main(["check", "out.jsonl", *glossary]) == 1
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("out.jsonl:2: missing term 鰯")


def test_a_new_glossary_outranks_the_one_that_a_file_was_translated_with(folder):
    term = {"term": "文書", "span": [0, 2], "source": "file", "glossary": True}
    record = {"source": "A file", "translation": "文書", "terms": [term]}
    (folder / "out.jsonl").write_text(json.dumps(record))
    assert main(["check", "out.jsonl"]) == 0
    assert main(["check", "out.jsonl", "--glossary", "g.csv"]) == 1


def test_many_files_as_json_and_one_that_cannot_be_read(folder, capsys):
    (folder / "a.tsv").write_text("A file\tこの書類とファイル\n")
    (folder / "b.po").write_text(CATALOGUE)
    assert main(["check", "a.tsv", "absent.po", "b.po", "--glossary=g.csv", "--format=json"]) == 2
    first, *others = json.loads(capsys.readouterr().out)
    assert first == {
        "file": "a.tsv",
        "line": 1,
        "kind": "forbidden",
        "message": "forbidden term 書類 (for file)",
        "source": "A file",
        "translation": "この書類とファイル",
        "span": [2, 4],
    }
    assert [(fault["file"], fault["line"]) for fault in others] == [("b.po", 8)] * 3


def test_an_untranslated_entry_is_a_fault_only_on_request(folder, capsys):
    (folder / "ja.po").write_text(CATALOGUE.replace("複数の書類", "%d個のファイル"))
    assert main(["check", "ja.po"]) == 0
    assert main(["check", "ja.po", "--fail-on-untranslated"]) == 1
    assert capsys.readouterr().out == 'ja.po:11: not translated: "An untranslated file"\n'


NOTED = {
    "ja.po": '# {}\nmsgid "A file"\nmsgstr "書類"\n',
    "ja.jsonl": '{{"source": "A file", "translation": "書類", "note": "{}"}}',
    "ja.xlf": '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    '<file source-language="en"><body><trans-unit id="1"><source>A file</source>'
    "<target>書類</target><note>{}</note></trans-unit></body></file></xliff>",
    "ja.xliff": '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">'
    '<file id="f"><unit id="1"><notes><note>{}</note></notes><segment><source>A file</source>'
    "<target>書類</target></segment></unit></file></xliff>",
    "ja.tmx": '<tmx><tu><note>{}</note><tuv xml:lang="en"><seg>A file</seg></tuv>'
    '<tuv xml:lang="ja"><seg>書類</seg></tuv></tu></tmx>',
}


@pytest.mark.parametrize("name", NOTED)
@pytest.mark.parametrize(
    ("note", "status"),
    [("termweave: accept user, File", 0), ("termweave: accept user", 1), ("accept file", 1)],
)
def test_a_note_on_an_entry_accepts_an_exception_for_the_terms_it_names(folder, name, note, status):
    (folder / name).write_text(NOTED[name].format(note))
    assert main(["check", name, "--glossary", "g.csv", "--target-lang", "ja"]) == status


def test_an_exception_excuses_no_broken_placeholder(folder, capsys):
    (folder / "ja.po").write_text('# termweave: accept file\nmsgid "%d files"\nmsgstr "書類"\n')
    assert main(["check", "ja.po", "--glossary", "g.csv"]) == 1
    assert capsys.readouterr().out == 'ja.po:2: missing placeholder %d: "書類"\n'


@pytest.mark.parametrize(
    ("arguments", "text"), [(["--version"], f"termweave {__version__}"), (["run", "-h"], "--dag")]
)
def test_the_version_and_our_own_short_help(capsys, arguments, text):
    with pytest.raises(SystemExit) as ended:
        main(arguments)
    printed = capsys.readouterr().out
    assert ended.value.code == 0 and text in printed and printed.count("\n") < 25
