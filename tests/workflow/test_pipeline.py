"""The whole DAG, run once on the tiny corpus."""

import os
import re
import shutil

import pytest

from termweave import Translator
from termweave.formats.term_lists import read_term_list

SYSTEMS = ["leca", "mslevt", "leca+search_ensemble", "leca+mslevt_ensemble"]
SCORING = {"score", "score_house", "gather_house_scores", "gather_scores", "write_report"}
DECODING = {"tune_mslevt", "translate", "export_model"}
MSLEVT = {"train_mslevt", *DECODING}
DISTILLING = {"distil", "merge_shards", *MSLEVT}


@pytest.fixture(scope="module")
def finished(make_workspace, tmp_path_factory):
    workspace = make_workspace(
        tmp_path_factory.mktemp("pipeline") / "作業 folder",
        filter={"best": 150},
        leca={"ensemble": 2},
        distil={"shards": 2},
        systems=SYSTEMS,
        outputs={"chatty-v2": "theirs.{split}.txt"},
    )
    rows = (workspace.folder / "ASPEC-JE/dev/dev.txt").read_text().splitlines()
    references = "".join(f"{row.split(' ||| ')[2]}\n" for row in rows)
    (workspace.folder / "theirs.dev.txt").write_text(references)
    workspace.printed = workspace.run().stdout
    return workspace


def test_every_system_is_scored_and_every_repair_holds_its_terms(finished):
    scores = {row["system"]: row for row in finished.table("scores.tsv")}
    assert list(scores) == [*SYSTEMS, "chatty-v2"]
    assert [float(scores[system]["cs"]) for system in SYSTEMS[1:]] == [1, 1, 1]
    assert "leca+search_ensemble" in (finished.results / "report.html").read_text()


def test_another_systems_file_is_scored_and_compared(finished):
    theirs = finished.table("scores.tsv")[-1]
    assert [theirs[name] for name in ("bleu", "fs", "sec_per_sentence")] == ["100.00", "100.00", ""]
    assert all(float(theirs[f"{name}_p"]) < 0.01 for name in ("bleu", "chrf", "fs"))
    assert "chatty-v2" in (finished.results / "report.html").read_text()


def test_a_run_ends_with_its_scores_and_the_command_for_its_model(finished):
    ending = finished.printed.rpartition("(100%) done")[2]
    assert re.search(r"chatty-v2 +100.00 +100.00", ending)
    assert ending.endswith("termweave translate FILE --model results/tiny/en-ja/model\n")


def test_every_system_is_scored_on_house_wordings_too(finished):
    rows = finished.table("house.tsv")
    assert [row["system"] for row in rows] == SYSTEMS
    assert {int(row["sentences"]) for row in rows} == {len(finished.lines("en-ja/dev.house.jsonl"))}
    assert all(0 <= float(row["usual_stays"]) <= 1 for row in rows)
    assert "house wording" in (finished.results / "report.html").read_text().lower()


def test_translations_are_full_width_and_in_line_with_the_users_term_list(finished):
    terms = read_term_list(finished.folder / "ASPEC-JE/dev/dev.dic.ja")
    assert read_term_list(finished.results / "en-ja/dev.dic") == terms
    translations = finished.lines("en-ja/translations/leca+search_ensemble.dev.txt")
    for translation, required in zip(translations, terms, strict=True):
        assert all(term in translation for term in required)
        assert not re.search("[ -~]", translation)


def test_the_filters_report_what_they_dropped(finished):
    dropped = {row["filter"]: int(row["dropped"]) for row in finished.table("corpus/filters.tsv")}
    assert dropped == {
        "alignment score": 26,
        "empty": 0,
        "overlong": 0,
        "in dev or test": 1,
        "duplicate": 1,
    }
    assert len(finished.lines("corpus/train.ja")) == 148
    assert len(finished.lines("corpus/all.ja")) == 174
    assert all(line.endswith("。") for line in finished.lines("corpus/train.ja"))


def test_ensemble_members_differ(finished):
    first, second = sorted((finished.results / "en-ja/leca").glob("*.safetensors"))
    assert first.read_bytes() != second.read_bytes()


def test_the_model_folder_translates_from_elsewhere(finished, tmp_path):
    copy = shutil.copytree(finished.results / "en-ja/model", tmp_path / "model")
    translator = Translator.load(copy)
    assert "超伝導" in translator.translate(["It was measured."], [["超伝導"]])[0].text
    fs = {row["system"]: float(row["fs"]) for row in finished.table("scores.tsv")}
    assert fs[f"leca+{translator.repair}_ensemble"] == max(fs[system] for system in SYSTEMS[2:])


def test_every_job_left_a_log_and_a_benchmark(finished):
    def jobs(kind):
        folder = finished.results / kind
        return {path.relative_to(folder).with_suffix("") for path in folder.glob("*/*")}

    assert len(jobs("logs")) > 30
    assert jobs("logs") == jobs("benchmarks")


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run().stdout


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"decoding": {"beam": 3}}, DECODING),
        ({"mslevt": {"training": {"updates": 5}}}, MSLEVT),
        ({"fasttext": {"dimension": 4}}, {"train_fasttext", *DISTILLING}),
        ({"leca": {"training": {"seed": 7}}}, {"train_leca", *DISTILLING}),
        (
            {
                "leca": {"training": {"checkpoint_seconds": 9}},
                "mslevt": {"regimes": ["dist+org", "org"]},
                "corpus": {"hold_out": {"pairs": 3}},
            },
            set(),
        ),
    ],
)
def test_a_setting_reruns_what_depends_on_it_and_nothing_else(finished, changes, expected):
    models = ["results/tiny/scores.tsv", "results/tiny/en-ja/model"]
    assert finished.planned_rules(*models, **changes) - SCORING == expected


def test_a_new_term_list_trains_nothing(finished):
    path = finished.folder / "ASPEC-JE/dev/dev.dic.ja"
    original, times = path.read_bytes(), path.stat()
    try:
        path.write_bytes("測定\n".encode() + original)
        assert finished.planned_rules() - SCORING == {"list_terms", "copy_outputs", *DECODING}
    finally:
        path.write_bytes(original)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_an_experiment_that_release_0_1_began_keeps_its_training_method(make_workspace, tmp_path):
    """It has trained models and no version.txt."""
    old = make_workspace(tmp_path, mslevt={"regimes": []}, systems=["leca"])
    model = "results/tiny/en-ja/leca/0.safetensors"
    old.run(model, "--configfile", old.write_config("old.yaml", leca={"aligned_terms": False}))
    (old.results / "version.txt").unlink()
    assert not old.planned_rules(model)
    assert old.planned_rules(model, leca={"aligned_terms": True}) >= {"align", "train_leca"}
