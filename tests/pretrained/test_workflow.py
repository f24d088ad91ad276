"""The two experiments on pretrained models, from a config to a model folder."""

import csv
import subprocess
import sys

import pytest
import yaml

from termweave import Translator
from termweave.files import write_lines

TRAINING = {"updates": 40, "batch_tokens": 300, "learning_rate": 0.005, "dropout": 0}


def termweave(folder, *arguments, check=True):
    command = [sys.executable, "-m", "termweave.cli", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr[-5000:]
    return done


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.fixture
def folder(tmp_path, toy_pairs, family):
    for split, count in (("train", 100), ("dev", 10)):
        sources, post_edits = zip(*toy_pairs(count, split), strict=True)
        drafts = [text.replace("den", "die") for text in post_edits]
        for side, lines in {"src": sources, "mt": drafts, "pe": post_edits}.items():
            write_lines(tmp_path / f"en-de/{split}.{side}", lines)
    write_lines(tmp_path / "labels.csv", ["Line;Draft;Post-edit;Label", "1;die;den;=gender"])
    base = str(family("marian").folder)
    config = {"name": "ape", "directions": ["en-de"], "triplets": "{direction}", "base": base}
    config |= {"adapters": TRAINING, "labels": "labels.csv", "systems": ["draft", "adapters"]}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    return tmp_path


def test_triplets_become_a_post_editor_and_its_tables(folder):
    termweave(folder, "run")
    results = folder / "results/ape"
    scores = {(row["system"], row["split"]): row for row in table(results / "scores.tsv")}
    assert float(scores["draft", "dev"]["ter"]) > 10
    assert scores["adapters", "dev-held-out"]["ter"] == "0.00"
    assert scores["adapters", "dev-held-out"]["sentences"] == "5"
    assert table(results / "en-de/statistics.tsv")[0]["triplets"] == "100"
    edits = [list(row.values()) for row in table(results / "en-de/edits.tsv")]
    assert ["adapters", "rule", "other word choice", "10", "10", "0"] in edits
    assert ["adapters", "user", "'=gender", "1", "1", ""] in edits
    assert "Sentences" in (results / "report.html").read_text()
    editor = Translator.load(results / "en-de/model")
    (edited,) = editor.post_edit(["The dog sees the tree."], ["Der Hund sieht die Baum."])
    assert edited.text == "Der Hund sieht den Baum."


def test_the_papers_rows_are_planned(folder):
    systems = "systems=[second,finetuned,adapters+second_ensemble_unguarded]"
    missing = termweave(folder, "run", "-n", "--config", systems, check=False)
    assert missing.returncode and "en-de/train.mt2: no such file" in missing.stderr
    plan = termweave(folder, "run", "-n", "--config", systems, "second={model: other}").stdout
    assert plan.count("rule train_editor:") == 3 and plan.count("rule translate_again:") == 2


def test_unequal_files_stop_the_run_before_any_job(folder):
    write_lines(folder / "en-de/dev.mt", ["Eins."])
    done = termweave(folder, "run", check=False)
    message = "dev.mt:2: ends after line 1, but en-de/dev.src has text on line 2"
    assert done.returncode and message in done.stderr
    assert not (folder / "results/ape/en-de").exists()


def test_a_corpus_and_a_base_become_a_translator(folder, family):
    corpus = {s: {"en": f"en-de/{s}.src", "de": f"en-de/{s}.pe"} for s in ("train", "dev")}
    base = {"base": str(family("marian").folder), "adapters": TRAINING | {"updates": 2}}
    config = {"name": "own", "directions": ["en-de"], "pretrained": base}
    config["corpus"] = corpus | {"test": corpus["dev"]}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    termweave(folder, "run", "results/own/en-de/model")
    translator = Translator.load(folder / "results/own/en-de/model")
    assert "Köter" in translator.translate(["The dog sees the tree."], [["Köter"]])[0].text
