"""What every script of the workflow runs inside: its log, its threads and its GPUs."""

import logging
import os
import resource
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termweave.allocator import reuse_freed_memory
from termweave.errors import TermweaveError
from termweave.jobs import contents
from termweave.jobs.gpus import claim_gpus, visible_gpus
from termweave.jobs.time_limit import set_deadline
from termweave.jobs.torchrun import torchrun_command
from termweave.locks import hold_lock

logger = logging.getLogger(__name__)
LOCKS = Path(".snakemake/termweave")


def drafts_folder(name: str) -> Path:
    """Where the jobs of an experiment's run share their drafts."""
    return LOCKS / "drafts" / name


@contextmanager
def running(job: Any, distributed: bool = False) -> Iterator[None]:
    """Prepare this process for `job`, the `snakemake` object of a script.

    With `distributed` and several GPUs, the script starts again under torchrun.
    """
    _log_to(job.log[0], job.rule)
    if job.resources.get("gpu") is not None:
        reuse_freed_memory()
    try:
        # Set by torchrun: the process that started it has done the preparing.
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            _take_over_outputs(job)
            cards = _take_gpus(job.resources)
            if distributed:
                set_deadline()
                _spread_over(len(cards), job.resources.get("nodes") or 1, job.threads)
        digests = contents.users_files(job.input, job.output[0])
        yield
        contents.record(digests, job.output[0])
        _log_usage()
    except (TermweaveError, OSError) as error:
        logger.error(f"error: {error}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except Exception:
        logger.exception("failed")
        sys.exit(1)


def _log_to(path: str, rule: str) -> None:
    """Messages go to the terminal too, where long work shows its progress."""
    to_file = logging.FileHandler(path, encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.INFO)
    to_terminal.setFormatter(logging.Formatter(f"{rule}: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[to_file, to_terminal], force=True)
    logging.getLogger("termweave").setLevel(logging.INFO)
    logger.setLevel(logging.DEBUG)


def _log_usage() -> None:
    """Exact, whereas Snakemake's benchmark file samples the process every 30 seconds."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    logger.debug(f"Done: {usage.ru_utime + usage.ru_stime:.1f} CPU seconds, {megabytes:.0f} MB")


def _take_over_outputs(job: Any) -> None:
    """Wait for a job that outlived its Snakemake, and clear what a killed one left half written."""
    lock = LOCKS / "jobs" / f"{job.log[0]}.lock"
    if hold_lock(lock) is None:
        logger.info("Waiting for the same job of an earlier run, which is still at work")
        hold_lock(lock, wait=True)
    for output in map(Path, job.output):
        for partial in output.parent.glob(".partial-*-*"):
            if partial.name.split("-", 2)[2] != output.name:
                continue
            if partial.is_dir():
                shutil.rmtree(partial)
            else:
                partial.unlink()


def _take_gpus(resources: Any) -> list[str]:
    if "gpu" in resources.get("gres", ""):
        cards = visible_gpus()
    elif resources.get("gpu"):
        cards = claim_gpus(resources.get("gpu"), resources.get("jobs_per_gpu") or 1)
    else:
        return []
    if cards:
        logger.info(f"GPUs: {','.join(cards)}")
        if resources.get("require_gpu"):
            os.environ["TERMWEAVE_REQUIRE_GPU"] = "1"
    return cards


def _spread_over(cards: int, nodes: int, threads: int) -> None:
    processes = max(cards, 1)
    if processes * nodes > 1:
        command = torchrun_command(sys.argv[0], processes, nodes, threads)
        logger.info(f"Starting {processes} processes on each of {nodes} nodes")
        os.environ["OMP_NUM_THREADS"] = str(max(threads // processes, 1))
        # In place of this process, so that a scheduler's SIGTERM reaches the trainers.
        os.execvp(command[0], command)
