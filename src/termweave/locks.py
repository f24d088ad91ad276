"""Locks that end with their process, so that `kill -9` leaves nothing to clear by hand."""

import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

logger = logging.getLogger(__name__)


def hold_lock(path: Path, wait: bool = False, shared: bool = False) -> int | None:
    """Lock `path` until exit or until the result is closed. None: another process has it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(
            descriptor,
            (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB),
        )
    except BlockingIOError:
        os.close(descriptor)
        return None
    except OSError as error:  # Some cluster file systems are mounted without locks.
        logger.warning(f"{path} can't be locked ({error.strerror}): run one workflow at a time")
    # A job that turns into torchrun keeps its locks.
    os.set_inheritable(descriptor, True)
    return descriptor


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for the lock on `path`, and hold it during the block."""
    descriptor = hold_lock(path, wait=True)
    assert descriptor is not None
    try:
        yield
    finally:
        os.close(descriptor)
