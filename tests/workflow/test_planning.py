"""What Snakemake plans and refuses, without running a network."""

import os
import re
import shutil
import signal
import subprocess

import pytest
import yaml

from termweave.formats.term_lists import read_term_list
from termweave.locks import hold_lock


def job_counts(plan):
    return {name: int(count) for name, count in re.findall(r"^(\w+) +(\d+)$", plan, re.MULTILINE)}


def refusal(workspace, *arguments):
    done = workspace.run(*arguments, check=False)
    assert done.returncode != 0
    assert "Traceback" not in done.stdout
    assert not list(workspace.folder.rglob("*.safetensors"))
    return done.stdout


def test_the_linter_finds_nothing(workspace):
    assert "good condition" in workspace.run("--lint").stdout


def test_a_plan_ends_quietly_when_its_reader_leaves(workspace):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(workspace.command("--dag"), cwd=workspace.folder, **pipes) as process:
        process.stdout.close()
        assert "BrokenPipe" not in process.stderr.read()
    assert process.returncode == -signal.SIGPIPE


@pytest.mark.parametrize("graph", ["--dag", "--rulegraph"])
def test_graphs_name_the_rules_that_users_rerun(workspace, graph):
    dot = workspace.run(graph).stdout
    for rule in ("train_fasttext", "train_leca", "distil", "train_mslevt", "score"):
        assert f'label = "{rule}' in dot


def test_the_demo_is_the_default_and_plans_for_slurm_unedited(workspace):
    (workspace.folder / "config.yaml").unlink()
    plan = workspace.run("--dry-run", "--profile", "workflow/profiles/slurm").stdout
    assert job_counts(plan)["download_wheel"] == 11
    assert "results/demo/scores.tsv" in plan


def test_the_papers_experiment_inherits_nothing_from_the_default(workspace):
    (workspace.folder / "resources").mkdir()
    shutil.move(workspace.folder / "ASPEC-JE", workspace.folder / "resources")
    (workspace.folder / "config.yaml").unlink()
    jobs = job_counts(workspace.run("--dry-run", "--configfile", "config/aspec.yaml").stdout)
    assert (jobs["train_leca"], jobs["train_mslevt"], jobs["distil"]) == (10, 6, 34)
    assert "download_wheel" not in jobs


def test_without_regimes_nothing_of_mslevt_runs(workspace):
    rules = workspace.planned_rules(mslevt={"regimes": []})
    assert "export_model" in rules
    assert not rules & {"train_fasttext", "distil", "train_mslevt", "tune_mslevt"}


def test_without_aspec_its_jobs_are_planned_and_a_run_says_where_to_get_it(workspace):
    plan = workspace.run("--dry-run", "--configfile", "config/aspec.yaml").stdout
    assert job_counts(plan)["train_leca"] == 10
    message = refusal(workspace, "--configfile", "config/aspec.yaml")
    assert "https://jipsti.jst.go.jp/aspec/" in message
    assert "resources/ASPEC-JE/train/train-1.txt" in message


def test_an_unknown_key_is_named_with_its_line(workspace):
    path = workspace.folder / "config.yaml"
    line = len(path.read_text().splitlines()) + 2
    path.write_text(path.read_text() + "distil:\n  bean: 2\n")
    assert f"config.yaml:{line}: distil.bean: unknown key" in refusal(workspace)


def test_a_term_list_of_the_wrong_length_stops_before_any_job(workspace):
    (workspace.folder / "ASPEC-JE/test/test.dic.ja").write_text("温度\n\n")
    assert "test.dic.ja: has terms for 1 sentences, but there are 6" in refusal(workspace)
    assert not workspace.results.exists()


def test_a_malformed_corpus_line_is_named(workspace):
    with (workspace.folder / "ASPEC-JE/train/train-2.txt").open("a") as corpus:
        corpus.write("0.5 ||| only two\n")
    last_line = refusal(workspace, "train_subwords").splitlines()[-1]
    assert "train-2.txt:61: expected `score" in last_line
    assert "train-2.txt:61" in workspace.lines("logs/read_corpus/train.log")[0]


def test_two_runs_never_share_an_experiment(workspace):
    assert hold_lock(workspace.folder / ".snakemake/termweave/tiny.lock") is not None
    assert "another run is at work on results/tiny" in refusal(workspace)


def test_a_users_table_and_glossary_give_a_held_out_test_set(workspace):
    rows = [f"Open valve number {n} now\tVentil Nummer {n} jetzt öffnen\n" for n in range(9)]
    (workspace.folder / "my corpus.tsv").write_text("".join(["English\tGerman\n", *rows]))
    (workspace.folder / "glossary.csv").write_text("en,de\nvalve,Ventil\npump,Pumpe\n")
    (workspace.folder / "config.yaml").write_text(
        "name: tiny\ndirections: [en-de]\nterms: {glossary: glossary.csv}\n"
        "corpus: {train: my corpus.tsv, hold_out: {pairs: 2}}\n"
    )
    workspace.run("results/tiny/en-de/test.dic")
    assert read_term_list(workspace.results / "en-de/test.dic") == [["Ventil"], ["Ventil"]]
    pairs = zip(workspace.lines("en-de/test.src"), workspace.lines("en-de/test.ref"), strict=True)
    assert {f"{source}\t{reference}\n" for source, reference in pairs} < set(rows)


def test_a_corpus_reruns_its_jobs_by_its_content_and_not_by_its_date(workspace):
    corpus, target = workspace.folder / "ASPEC-JE/dev/dev.txt", "results/tiny/corpus/raw/dev.tsv"
    workspace.run(target)
    corpus.touch()
    assert not workspace.planned_rules(target)
    corpus.write_text(corpus.read_text().replace("The ", "A "))
    os.utime(corpus, (1e9, 1e9))
    workspace.run(target)
    assert "\tA structure of" in workspace.lines("corpus/raw/dev.tsv")[0]


def test_chosen_settings_are_printed_and_kept_on_another_machine(workspace):
    config = {key: workspace.config[key] for key in ("name", "directions", "corpus")}
    (workspace.folder / "config.yaml").write_text(yaml.safe_dump(config))
    printed = workspace.run("results/tiny/corpus/raw/dev.tsv").stdout
    assert "Chosen for 176 pairs" in printed and "pretrained:" in printed
    stored = yaml.safe_load((workspace.results / "chosen.yaml").read_text())
    assert stored["machine"]["device"] == "cpu"
    workspace.run("results/tiny/corpus/raw/test.tsv", env={"CUDA_VISIBLE_DEVICES": "91"})
    assert yaml.safe_load((workspace.results / "chosen.yaml").read_text()) == stored


def test_another_systems_file_of_the_wrong_length_stops_before_any_job(workspace):
    (workspace.folder / "theirs.txt").write_text("one\ntwo\n")
    workspace.write_config("config.yaml", outputs={"theirs": "theirs.txt"})
    assert "theirs.txt: has 2 lines, but dev has 6 sentences" in refusal(workspace)
