import gzip
import json
import subprocess
import sys

import pytest

from termweave.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, model_folder):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text("en,ja\nfile,書類\n")

    def run(command, files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        model = [] if command.startswith("check") else ["--model", str(model_folder)]
        return main([*command.split(), *model])

    return run


SENTENCE = "Open the file of the user."
PO = f'msgid "{SENTENCE}"\nmsgstr ""\n'


def test_several_inputs_go_into_a_folder_and_a_bad_one_loses_no_other(run, tmp_path, capsys):
    files = {
        "en/a.json": json.dumps({"a": SENTENCE}),
        "en/bad.json": "{",
        "doc/b.md": f"# {SENTENCE}\n",
    }
    files["en/m.po.gz"] = gzip.compress(PO.encode())
    assert run(f"translate {' '.join(files)} --glossary g.csv -o ja", files) == 2
    assert "en/bad.json:1: broken JSON" in capsys.readouterr().err
    assert "書類" in json.loads((tmp_path / "ja/en/a.json").read_text())["a"]
    assert (
        f'msgid "{SENTENCE}"' in gzip.decompress((tmp_path / "ja/en/m.po.gz").read_bytes()).decode()
    )
    assert run("check ja/doc/b.md --source doc/b.md --glossary g.csv", {}) == 0
    assert run("check ja/en/m.po.gz --glossary g.csv --fail-on-untranslated", {}) == 0


def test_a_second_file_is_checked_and_post_edited(run, tmp_path, capsys):
    files = {
        "en.html": f"<p>{SENTENCE}</p>",
        "ja.html": "\n<p id=a>利用者のファイルを開きます。</p>",
    }
    assert run("check ja.html --source en.html --glossary g.csv", files) == 1
    assert capsys.readouterr().out.startswith("ja.html:2: missing term 書類")
    assert run("post-edit en.html --draft ja.html --glossary g.csv -o new.html", {}) == 0
    assert (tmp_path / "new.html").read_text() == files["ja.html"].replace("ファイル", "書類")


@pytest.mark.parametrize(
    ("command", "files", "message"),
    [
        *[
            (f"translate a{s}", {f"a{s}": "a: b"}, f"{s} files are not read")
            for s in (".yml", ".srt", ".ts")
        ],
        ("translate a.properties.gz", {"a.properties.gz": "a"}, ".properties files are not read"),
        ("translate a", {"a": f"# note\n{PO}"}, "a:2: this looks like a PO file"),
        ("translate a.txt -o x.xlsx", {"a.txt": "a"}, "not .xlsx"),
        ("translate a.md -o x.html", {"a.md": "a"}, "must have the format of a.md"),
        ("translate a.txt b.txt", {"a.txt": "a", "b.txt": "b"}, "-o FOLDER"),
        ("translate a.txt", {"a.txt": "a\nb\0c"}, "a.txt:2: has a NUL"),
        ("translate a.txt", {"a.txt": "a\rb\nc"}, "a.txt:1: has a lone CR"),
        ("translate a.tsv", {"a.tsv": '"a\nb"\n'}, "a.tsv:1: a quotation runs over several lines"),
        ("check a.json", {"a.json": "{}"}, "give its original as --source"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(run, capsys, command, files, message):
    assert run(command, files) == 2
    assert message in capsys.readouterr().err


def test_a_catalogue_on_standard_input_is_refused(model_folder):
    command = [sys.executable, "-m", "termweave.cli", "translate", "--model", model_folder]
    done = subprocess.run(command, input=PO, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and "--format text" in done.stderr


@pytest.mark.parametrize(
    "content",
    [b"a\tx\nb\ty\n", b"a\tx\rb\ty\r", "a\tx\r\nb\ty\r\n".encode("utf-16"), b'"a\n"\tx\nb\ty\n'],
)
def test_rows_never_shift(run, tmp_path, content):
    assert run("translate a.tsv -o a.jsonl", {"a.tsv": content}) == 0
    rows = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    assert [(r["source"].strip(), r["terms"][0]["term"]) for r in rows] == [("a", "x"), ("b", "y")]


def test_a_draft_may_stand_beside_its_source_and_never_becomes_a_formula(run, tmp_path):
    assert (
        run("post-edit a.txt --draft d.tsv -o out.tsv", {"a.txt": "Sum", "d.tsv": "Sum\t=1+1"}) == 0
    )
    assert (tmp_path / "out.tsv").read_text() == "'=1+1\n"
    assert run("post-edit a.txt --draft out.tsv -o out.txt", {}) == 0
    assert (tmp_path / "out.txt").read_text() == "=1+1\n"


def test_a_glossary_under_proper_is_looked_up_in_each_source(run, tmp_path):
    glossary = {f"thing{number}": ["物"] for number in range(1000)} | {"file": ["書類"]}
    record = json.dumps({"en": SENTENCE, "proper": glossary})
    assert run("translate a.jsonl -o b.jsonl", {"a.jsonl": record}) == 0
    assert [own["term"] for own in json.loads((tmp_path / "b.jsonl").read_text())["terms"]] == [
        "書類"
    ]


@pytest.mark.parametrize(
    ("encoding", "word"), [("EUC-JP", "表"), ("Shift_JIS", "表"), ("ISO-8859-1", "é")]
)
def test_a_catalogue_is_read_in_the_encoding_that_it_declares(run, tmp_path, encoding, word):
    header = f'msgid ""\nmsgstr "Content-Type: text/plain; charset={encoding}\\n"\n\n'
    assert (
        run(
            "translate a.po -o b.po",
            {"a.po": f'{header}msgid "a"\nmsgstr "{word}"\n'.encode(encoding)},
        )
        == 0
    )
    text = (tmp_path / "b.po").read_text()
    assert f'msgstr "{word}"' in text and "charset=UTF-8" in text
