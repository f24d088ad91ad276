import gzip
import json
import os
import signal
import subprocess
import sys

import polib
import pytest

from termweave.cli import main, streams
from termweave.formats.xliff import XliffCatalogue


@pytest.fixture
def run(tmp_path, monkeypatch, model_folder):
    """Writes the files given as `in_tsv=...`, then runs a command in their folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text("en,ja\nfile,ファイル\n")

    def run(command, **files):
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name.replace("_", ".")).write_bytes(data)
        model = [] if command.startswith("check") else ["--model", str(model_folder)]
        return main([*command.split(), *model])

    return run


def test_terms_from_a_row_a_list_and_a_glossary_add_up(run, capsys, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_RECORDS", 2)
    rows = "\ufeffSave the file.\t鰯\r\n\r\nOne\u2028two\tR&D"
    command = "translate in.tsv --terms t.dic --glossary g.csv"
    assert run(command, in_tsv=rows, t_dic="鯖\n\n\n鮪\n\n") == 0
    first, second, third, end = capsys.readouterr().out.split("\n")
    assert all(term in first for term in ["鰯", "鯖", "ファイル"])
    assert all(term in third for term in ["R&D", "鮪"])
    assert second == end == ""


def test_json_lines_out_has_spans_and_a_records_own_term_outranks_the_glossary(run, tmp_path):
    record = json.dumps({"en": "Save the File\nto %s.", "proper": {"file": "鰯"}})
    assert run("translate in.jsonl --glossary g.csv -o out.jsonl.gz", in_jsonl=record) == 0
    result = json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()))
    (term,) = result["terms"]
    assert result["translation"][slice(*term["span"])] == term["term"] == "鰯"
    assert result["translation"].count("\n") == result["translation"].count("%s") == 1


def test_a_line_break_in_a_record_never_adds_a_line_of_text(run, capsys):
    assert run("translate in.jsonl", in_jsonl='{"source": "Save.\\nOpen."}') == 0
    assert capsys.readouterr().out.count("\n") == 1


def test_repair_none_counts_the_misses(run, capsys, caplog):
    assert run("post-edit in.tsv --draft d.txt --repair none", in_tsv="Save\t鰯", d_txt="保存") == 0
    assert capsys.readouterr().out == "保存\n"
    assert "1 of 1 terms are missing" in caplog.text


def test_post_edit_leaves_good_drafts_untouched(run, capsys):
    files = {"in_txt": "The file\nThe file\n", "d_txt": " その ファイル\nその書類\n"}
    assert run("post-edit in.txt --draft d.txt --glossary g.csv", **files) == 0
    good, mended = capsys.readouterr().out.splitlines()
    assert good == " その ファイル"
    assert "ファイル" in mended


PO = """msgid "Open the file {name}\\n"
msgstr ""

msgid "A file"
msgstr "書類"

msgid "{n, plural, one {file} other {files}}"
msgstr ""
"""


def test_a_catalogue_is_translated_then_post_edited_until_check_passes(run, tmp_path):
    assert run("translate in.pot --glossary g.csv -o a.po", in_pot=PO) == 0
    new, finished, icu = polib.pofile(str(tmp_path / "a.po"))
    assert new.fuzzy and new.msgstr.endswith("\n")
    assert (finished.fuzzy, finished.msgstr) == (False, "書類")
    assert icu.msgstr.startswith("{n, plural, other {") and "ファイル" in icu.msgstr
    assert run("check a.po --glossary g.csv") == 1

    assert run("post-edit a.po --glossary g.csv -o b.po") == 0
    kept, mended, _ = polib.pofile(str(tmp_path / "b.po"))
    assert kept.msgstr == new.msgstr
    assert mended.fuzzy
    assert run("check b.po --glossary g.csv") == 0


def test_a_draft_without_a_sound_edit_is_kept_named_and_marked(run, tmp_path, caplog):
    entries = 'msgid "The file %s"\nmsgstr "%s。"\n\n'
    entries += '# termweave: accept file\nmsgid "A file"\nmsgstr "書類"\n'
    assert run("post-edit in.po --glossary g.csv -o out.po", in_po=entries) == 1
    unsound, accepted = polib.pofile(str(tmp_path / "out.po"))
    assert (unsound.msgstr, unsound.fuzzy) == ("%s。", True)
    assert (accepted.msgstr, accepted.fuzzy) == ("書類", False)
    assert "in.po:1: no sound edit was found" in caplog.text


def test_inline_tags_survive(run, tmp_path):
    xliff = (
        '<xliff version="2.0" srcLang="en"><file><unit><segment><source>Save <pc id="1">the '
        '<pc id="2">file</pc></pc> <ph id="3"/>.</source></segment></unit></file></xliff>'
    )
    assert run("translate in.xlf --glossary g.csv -o out.xliff", in_xlf=xliff) == 0
    assert XliffCatalogue(tmp_path / "out.xliff").units[0].status == "unreviewed"
    assert run("check out.xliff --glossary g.csv") == 0


@pytest.mark.parametrize(
    ("command", "files", "message"),
    [
        ("translate absent.txt", {}, "absent.txt: No such file"),
        ("translate in.txt", {"in_txt": b"a\n\xe9"}, "in.txt:2: not UTF-8"),
        ("translate in.txt", {"in_txt": "a" * 2_000_000}, "in.txt:1: the line is longer"),
        ("translate in.txt", {"in_txt": "a\n" + "%s " * 1001}, "in.txt:2: the text has more"),
        ("translate out", {}, "out: the output is also an input"),
        ("translate g.csv", {}, "g.csv: .csv files are not read"),
        ("translate i.txt --terms t", {"i_txt": "a\nb", "t": "c"}, "t: has terms for 1 sentences"),
        ("post-edit i.txt --draft d", {"i_txt": "a", "d": "b\nc"}, "d: has 2 drafts, but there"),
        ("post-edit i.txt", {"i_txt": "a"}, "post-edit needs --draft"),
        (
            "translate de.po",
            {"de_po": f'msgid ""\nmsgstr "Language: de"\n{PO}'},
            "de.po:3: the file is en to de, but the model translates en to ja",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_is_one_line_and_keeps_the_old_output(
    run, tmp_path, capsys, command, files, message
):
    assert run(f"{command} -o out", out="old", **files) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"termweave: {message}")
    assert (tmp_path / "out").read_text() == "old"
    assert not list(tmp_path.glob(".partial*"))


@pytest.mark.parametrize(("ending", "status"), [("interrupt", 130), ("closed pipe", 141)])
def test_a_slow_pipe_is_answered_line_by_line_and_ends_quietly(model_folder, ending, status):
    command = [sys.executable, "-m", "termweave.cli", "translate", "--format", "tsv"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*command, "--model", model_folder],
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        **pipes,
    ) as process:
        for term in ["鰯", "鯖"]:
            os.write(process.stdin.fileno(), f"Save it.\t{term}\n".encode())
            assert term in process.stdout.readline().decode()
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            os.write(process.stdin.fileno(), b"One more.\n")
        assert process.wait() == status
        assert process.stderr.read() == b""


def test_a_record_without_a_valid_translation_is_named_and_the_others_are_kept(run, capsys, caplog):
    rows = "Send the key of %s.\t合鍵\nMove %s to %d.\t%d of %s\nOpen the key of %s.\t合鍵\n"
    assert run("translate in.tsv", in_tsv=rows) == 1
    assert capsys.readouterr().out == "%sの合鍵を送ります。\n\n%sの合鍵を開きます。\n"
    assert "in.tsv:2: no valid translation" in caplog.text


def test_n_best_writes_json_lines_and_never_drops_them_silently(run, capsys):
    assert run("translate in.txt --glossary g.csv --n-best 3", in_txt="Open the file of %s.") == 0
    record = json.loads(capsys.readouterr().out)
    assert [list(own) for own in record["alternatives"]] == [["translation", "score"]] * 3
    assert all("ファイル" in own["translation"] for own in record["alternatives"])
    assert run("translate in.txt --n-best 3 -o out.txt") == 2
    assert "suffix .jsonl" in capsys.readouterr().err
