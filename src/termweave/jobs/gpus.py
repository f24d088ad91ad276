"""Giving each job its GPUs, with or without a scheduler."""

import itertools
import logging
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from termweave.errors import TermweaveError
from termweave.locks import hold_lock

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_TRIES = 1


def visible_gpus() -> list[str]:
    """The cards that this process may use, found without starting CUDA, which fixes the choice."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = (name.strip() for name in listed.split(","))
        # As in CUDA, the list ends at the first entry that names no card.
        return list(itertools.takewhile(lambda name: name not in ("", "-1", "NoDevFiles"), names))
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    # CUDA numbers the cards as nvidia-smi does only when told to.
    os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    return answer.stdout.split() if answer.returncode == 0 else []


def claim_gpus(count: int, jobs_per_gpu: int = 1) -> list[str]:
    """Wait for `count` free cards, and hide the others from CUDA. Without any card, claim none.

    With `jobs_per_gpu` above 1, a card is free while fewer such jobs, and no others, have it.
    """
    cards = visible_gpus()
    if not cards:
        return []
    if count > len(cards):
        raise TermweaveError(f"the job asks for {count} GPUs, and this machine shows {len(cards)}")
    if not (claimed := _try_to_claim(cards, count, jobs_per_gpu)):
        logger.info(f"Waiting for {count} of the GPUs {','.join(cards)}")
    while not claimed:
        time.sleep(SECONDS_BETWEEN_TRIES)
        claimed = _try_to_claim(cards, count, jobs_per_gpu)
    os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(claimed)
    return claimed


def _try_to_claim(cards: list[str], count: int, jobs_per_gpu: int) -> list[str]:
    """Every card gets its first job before any gets a second."""
    held: dict[str, list[int]] = {}
    for place, card in itertools.product(range(jobs_per_gpu), cards):
        if card not in held and (locks := _lock_card(card, place, jobs_per_gpu > 1)):
            held[card] = locks
        if len(held) == count:
            return list(held)
    # Two jobs that each kept some cards would wait for each other for ever.
    for descriptor in itertools.chain(*held.values()):
        os.close(descriptor)
    return []


def _lock_card(card: str, place: int, is_shared: bool) -> list[int]:
    """Lock the card, and one of its places for jobs."""
    # Each SLURM job numbers its own cards from 0.
    owner = f"{os.getuid()}-{os.environ.get('SLURM_JOB_ID', 'local')}"
    path = Path(tempfile.gettempdir(), f"termweave-gpus-{owner}", card.replace("/", "-"))
    if (whole := hold_lock(path, shared=is_shared)) is None:
        return []
    if (own := hold_lock(Path(f"{path}.{place}"))) is None:
        os.close(whole)
        return []
    return [whole, own]
