"""A script's surroundings, in real processes, with card numbers that name no real GPU."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, sys
from types import SimpleNamespace
from termweave.errors import InputError
from termweave.jobs.running import running

job = SimpleNamespace(
    rule="demo", log=["{name}.log"], input=[], output=["out"], threads=2, resources={resources}
)
with running(job, distributed={distributed}):
    {body}
"""
HOLD_CARDS = "print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True); sys.stdin.read()"


@pytest.fixture
def start(tmp_path):
    started = []

    def start(name, body, cards="", distributed=False, **resources):
        code = SCRIPT.format(name=name, body=body, resources=resources, distributed=distributed)
        (tmp_path / f"{name}.py").write_text(code)
        env = {**os.environ, "CUDA_VISIBLE_DEVICES": cards, "TMPDIR": str(tmp_path)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, f"{name}.py"]
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_concurrent_jobs_never_share_a_card_and_a_killed_one_frees_its_own(start):
    first = start("first", HOLD_CARDS, cards="91,92,93", gpu=1)
    assert first.stdout.readline() == "91\n"
    second = start("second", HOLD_CARDS, cards="91,92,93", gpu=1)
    assert second.stdout.readline() == "92\n"
    third = start("third", HOLD_CARDS, cards="91,92,93", gpu=2)
    assert "Waiting for 2" in third.stderr.readline()
    first.kill()
    assert third.stdout.readline() == "91,93\n"


def test_small_jobs_spread_over_the_cards_and_then_share_them_but_never_with_training(start):
    def claim(name, **resources):
        return start(name, HOLD_CARDS, cards="91,92,93", gpu=1, **resources)

    assert claim("training").stdout.readline() == "91\n"
    small = []
    for number, card in enumerate(["92", "93", "92", "93"]):
        small.append(claim(f"small{number}", jobs_per_gpu=2))
        assert small[-1].stdout.readline() == f"{card}\n"
    fifth, training = claim("fifth", jobs_per_gpu=2), claim("more")
    assert all("Waiting for 1" in job.stderr.readline() for job in (fifth, training))
    small[0].kill()
    assert fifth.stdout.readline() == "92\n"
    small[1].kill()
    small[3].kill()
    assert training.stdout.readline() == "93\n"


def test_asking_for_more_cards_than_there_are_fails_at_once(start):
    job = start("job", "pass", cards="91", gpu=2)
    assert "asks for 2 GPUs, and this machine shows 1" in job.communicate()[1]
    assert job.returncode == 1


@pytest.mark.parametrize(
    ("cards", "require_gpu", "required"), [("91", 1, "1"), ("91", 0, "None"), ("", 1, "None")]
)
def test_only_a_job_that_got_a_card_must_use_it(start, cards, require_gpu, required):
    body = "print(os.environ.get('TERMWEAVE_REQUIRE_GPU'))"
    job = start("job", body, cards=cards, gpu=1, require_gpu=require_gpu)
    assert job.communicate()[0] == f"{required}\n"


def test_two_cards_run_the_script_twice_under_torchrun(start):
    body = "sys.stdout.write(f\"{os.environ['RANK']}/{os.environ['WORLD_SIZE']}\\n\")"
    job = start("job", body, cards="91,92", distributed=True, gpu=2)
    assert sorted(job.communicate()[0].split()) == ["0/2", "1/2"]
    assert job.returncode == 0


def test_bad_input_is_one_line_on_the_terminal_and_in_the_log(start, tmp_path):
    job = start("job", "raise InputError('no tab', 'a.tsv', 3)")
    assert job.communicate()[1] == "demo: error: a.tsv:3: no tab\n"
    assert job.returncode == 1
    assert "a.tsv:3: no tab" in (tmp_path / "job.log").read_text()


def test_a_job_clears_only_its_own_leftovers(start, tmp_path):
    (tmp_path / ".partial-17-out").mkdir()
    (tmp_path / ".partial-18-other-out").touch()
    assert start("job", "pass").wait() == 0
    assert [path.name for path in tmp_path.glob(".partial-*")] == [".partial-18-other-out"]
