"""The tiny experiment on real SLURM daemons, with fake GPUs: `make test-slurm`."""

import re
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.slurm

DAEMONS = Path(__file__).with_name("slurm-local.sh")
TWO_NODES = {"gpu": 0, "gres": "gpu:1", "nodes": 2, "tasks": 2, "tasks_per_gpu": 0, "mpi": "srun"}
TRANSLATION = "results/tiny/en-ja/translations/leca+mslevt.dev.txt"


@pytest.fixture(scope="module")
def cluster():
    # Not under pytest's folder: munged insists that everyone can reach its socket.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        try:
            subprocess.run([DAEMONS, "start", folder], check=True)
            yield
        finally:
            subprocess.run([DAEMONS, "stop", folder], check=True)


def write_profile(workspace, name, require_gpu, retries, training=TWO_NODES):
    """The shipped profile, filled in as its comments say."""
    text = (workspace.root / "workflow/profiles/slurm/config.yaml").read_text()
    text = re.sub(r"# ( *slurm_partition|gpu_model|slurm-status-command|default-res)", r"\1", text)
    text = text.replace("require_gpu: 1", f"require_gpu: {require_gpu}")
    profile = yaml.safe_load(text.replace("a100", "fake"))
    profile |= {"slurm-init-seconds-before-status-checks": 5, "retries": retries}
    rules = profile["set-resources"]
    rules["train_leca"] = {"slurm_partition": "gpu", **training}
    rules["train_mslevt"] = rules["train_mslevt"] | {"gpu": 2, "nodes": 1}
    profile["set-threads"] = dict.fromkeys(["train_leca", "train_mslevt", "train_fasttext"], 2)
    (workspace.folder / name).mkdir()
    (workspace.folder / name / "config.yaml").write_text(yaml.safe_dump(profile))
    return name


def submitted(rule=r"\w+"):
    """What SLURM itself recorded of each job."""
    listing = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True)
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in listing.splitlines()]
    return [job for job in jobs if re.fullmatch(f"rule_{rule}(_wildcards.*)?", job["Comment"])]


@pytest.fixture(scope="module")
def finished(cluster, make_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    workspace = make_workspace(folder, systems=["leca+mslevt"], distil={"shards": 2})
    profile = write_profile(workspace, "fake-gpus", require_gpu=0, retries=0)
    workspace.run("results/tiny/scores.tsv", "--profile", profile)
    return workspace


def test_the_experiment_runs_to_its_scores(finished):
    assert [float(row["cs"]) for row in finished.table("scores.tsv")] == [1]


def test_jobs_ask_for_what_their_rules_declare(finished):
    (job,) = submitted("filter_corpus")
    assert (job["Partition"], job["MinMemoryNode"], job["TimeLimit"]) == (
        "cpu",
        "1000M",
        "00:10:00",
    )
    assert "gpu" not in str(job)
    assert len(submitted("distil")) == 3
    for job in submitted("distil"):
        assert (job["Partition"], job["TresPerJob"]) == ("gpu", "gres:gpu:fake:1")
        assert (job["MinMemoryNode"], job["TimeLimit"]) == ("4000M", "00:30:00")


def test_tiny_rules_run_locally(finished):
    assert not submitted("(list_terms|gather_scores)")


def test_training_spans_gpus_and_nodes(finished):
    (leca,), (mslevt,) = submitted("train_leca"), submitted("train_mslevt")
    assert (leca["NodeList"], leca["TresPerNode"]) == ("n[1-2]", "gres:gpu:1")
    assert mslevt["TresPerJob"] == "gres:gpu:fake:2"
    assert "1 processes on each of 2" in str(finished.lines("logs/train_leca/en-ja.0.log"))
    assert "2 processes on each of 1" in str(finished.lines("logs/train_mslevt/en-ja.dist+org.log"))


def test_a_job_that_cannot_use_its_gpu_fails_and_its_retry_asks_for_more(finished):
    profile = write_profile(finished, "real-gpus", require_gpu=1, retries=1)
    assert finished.run(TRANSLATION, "--force", "--profile", profile, check=False).returncode
    assert "was given a GPU" in str(finished.lines("logs/translate/en-ja.leca+mslevt.dev.log"))
    failed = [job for job in submitted("translate") if job["JobState"] == "FAILED"]
    limits = sorted((job["MinMemoryNode"], job["TimeLimit"]) for job in failed)
    assert limits == [("4000M", "01:00:00"), ("6001M", "01:30:00")]


def test_a_training_writes_its_checkpoint_ahead_of_the_time_limit(
    cluster, make_workspace, tmp_path
):
    workspace = make_workspace(tmp_path, leca={"training": {"updates": 10**6}})
    workspace.run("--until", "encode", "align")
    profile = write_profile(workspace, "short", 0, 0, training={"gpu": 1, "runtime": 1})
    model = "results/tiny/en-ja/leca/0.safetensors"
    assert workspace.run(model, "--profile", profile, check=False).returncode
    assert "will resume after update" in workspace.lines("logs/train_leca/en-ja.0.log")[-1]
    assert list((workspace.results / "en-ja/training/leca-0").glob("checkpoint*"))
    (job,) = (own for own in submitted("train_leca") if own["WorkDir"] == str(tmp_path))
    assert (job["TimeLimit"], job["JobState"]) == ("00:01:00", "FAILED")  # and not TIMEOUT
