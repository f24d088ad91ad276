"""Sharing records out over processes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from termweave import InputError, Translator
from termweave.workers import map_chunks, map_in_processes


@pytest.fixture
def three_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_results_come_back_in_order_from_several_processes():
    results = map_in_processes(lambda items: [(item, os.getpid()) for item in items], range(200), 3)
    assert [item for item, _ in results] == list(range(200))
    assert len({process for _, process in results} - {os.getpid()}) == 3


def test_an_error_names_the_record_by_its_number_in_the_whole(model_folder, three_threads):
    terms = [["%d of %s"] * (number == 100) for number in range(200)]
    with pytest.raises(InputError, match="record 101: no valid"):
        Translator.load(model_folder, beam=1).translate(["%s %d"] * 200, terms)


def test_a_stream_comes_back_in_order_from_several_processes(three_threads):
    chunks = list(map_chunks(lambda own: (own, os.getpid()), range(60_000)))
    assert [item for own, _ in chunks for item in own] == list(range(60_000))
    assert os.getpid() not in {process for _, process in chunks}


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


@pytest.mark.parametrize(
    ("victim", "number", "status", "lines"),
    [("command", signal.SIGTERM, 143, 0), ("command", signal.SIGKILL, -9, 0), ("worker", 9, 2, 1)],
)
def test_when_one_process_is_killed_all_end(model_folder, tmp_path, victim, number, status, lines):
    (tmp_path / "in.txt").write_text("".join(f"Open the file of {n}.\n" for n in range(20_000)))
    command = [
        sys.executable,
        "-m",
        "termweave.cli",
        "translate",
        "in.txt",
        "-o",
        "out",
        "--device",
        "cpu",
    ]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    options["env"] = os.environ | {"OMP_NUM_THREADS": "2"}
    with subprocess.Popen([*command, "--model", model_folder], **options) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while len(workers := children.read_text().split()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid if victim == "command" else int(workers[0]), number)
        errors = process.stderr.read()  # ends only once the workers have gone too
    assert (process.returncode, len(errors.splitlines())) == (status, lines)
    assert status == -9 or not any(map(is_alive, workers))
    assert status == -9 or [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_processes_translate_as_one_does(model_folder, toy, monkeypatch):
    translator = Translator.load(model_folder, device="cpu", precision="float64")
    sources, _, terms = zip(*toy.pairs(130, "workers"), strict=True)
    alone = translator.translate(sources, terms)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert translator.translate(sources, terms) == alone
