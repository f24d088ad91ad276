"""Whatever `translate` and `post-edit` write without a complaint, `check` accepts."""

import json
import re
from random import Random

import pytest

from termweave.cli import main
from termweave.files import read_lines, write_lines

RECORDS = 40
NOUNS = ["file", "user", "key", "list", "window"]
PLACEHOLDERS = ["%s", "%d", "{name}", "{}", "<b>it</b>", "<br/>", "%(n)s", "https://example.org/a"]
WORDINGS = [
    "書類",
    "ファイル",
    "利用者",
    "キー",
    "キーキー",
    "合鍵",
    "一覧",
    "R&D",
    "ab",
    "a b",
    "鰯",
]
WITH_SIGNS = ["%s件", "全%d", "{name}様", "100%", "a<b", "{", "<i>", "%d/%s"]


def draw_source(rng):
    def sentence():
        owners = rng.choices([*NOUNS, *PLACEHOLDERS], k=rng.randint(1, 2))
        return f"Open the {rng.choice(NOUNS)}{rng.choice(['', 's'])} of {' and '.join(owners)}."

    return rng.choice([" ", "\n", "<p>"]).join(sentence() for _ in range(rng.randint(1, 3)))


def draw_record(rng):
    wordings = rng.sample([*WORDINGS, *WITH_SIGNS], rng.randint(0, 3))
    as_mapping = dict(zip(rng.sample(NOUNS, len(wordings)), wordings, strict=True))
    return {"source": draw_source(rng), "terms": rng.choice([wordings, as_mapping])}


def draw_draft(source, rng):
    """Random words, with the source's placeholders shuffled and perhaps one lost."""
    fields = re.findall("|".join(map(re.escape, PLACEHOLDERS)), source)
    words = [*fields[rng.random() < 0.2 :], *rng.choices([*WORDINGS, "を", "。"], k=6)]
    return " ".join(words if rng.random() < 0.5 else rng.sample(words, len(words)))


@pytest.mark.parametrize(
    ("command", "repair", "trained", "least"),
    [
        ("translate", "search", True, 35),
        ("translate", "mslevt", True, 35),
        ("translate", "search", False, 35),
        ("post-edit", "search", True, 12),  # most random drafts are left for review
    ],
)
def test_check_objects_only_to_the_lines_that_were_named(
    command, repair, trained, least, model_folder, untrained, tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.chdir(tmp_path)
    rng = Random(f"{command} {repair} {trained}")
    records = [draw_record(rng) for _ in range(RECORDS)]
    write_lines("in.jsonl", map(json.dumps, records))
    write_lines("drafts.txt", (draw_draft(record["source"], rng) for record in records))
    rows = ["file,書類,ファイル", "key,キーキー,キー", "list,,一覧", "window,画面|ab,a b"]
    write_lines("g.csv", ["en,ja,forbidden", *rows])
    if not trained:
        untrained().export(model_folder := tmp_path / "model")
    options = [
        "--model",
        str(model_folder),
        "--repair",
        repair,
        "--glossary",
        "g.csv",
        "--beam",
        "2",
    ]
    options += ["--draft", "drafts.txt"] * (command == "post-edit")
    status = main([command, "in.jsonl", "-o", "out.jsonl", *options])
    named = set(re.findall(r"in\.jsonl:(\d+):", caplog.text))
    assert status == bool(named) and RECORDS - len(named) >= least
    assert sum(1 for _ in read_lines("out.jsonl")) == RECORDS
    for glossary in (["--glossary", "g.csv"], []):
        assert main(["check", "out.jsonl", "--target-lang", "ja", *glossary]) <= status
        assert set(re.findall(r"out\.jsonl:(\d+):", capsys.readouterr().out)) <= named
