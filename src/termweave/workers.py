"""Sharing a list out over processes, since a small network gains little from threads."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import torch

from termweave.allocator import reuse_freed_memory
from termweave.errors import TermweaveError

SMALLEST_SHARE = 64  # items; fewer would not pay for starting a process
PR_SET_PDEATHSIG = 1  # from linux/prctl.h

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_processes(
    work: Callable[[list[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Return `work(items)`, computed in as many forked processes as torch has threads."""
    count = min(torch.get_num_threads(), len(items) // SMALLEST_SHARE)
    if count < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        return work(list(items))
    context, results = multiprocessing.get_context("fork"), list[Any](items)
    workers, pipes = [], {}
    try:
        for first in range(count):
            receiver, sender = context.Pipe(duplex=False)
            arguments = work, list(items[first::count]), sender, os.getpid()
            workers.append(context.Process(target=_serve, args=arguments, daemon=True))
            workers[-1].start()
            sender.close()
            pipes[receiver] = first
        while pipes:
            ready: Any = wait(list(pipes))[0]
            results[pipes.pop(ready) :: count] = _received(ready)
    finally:
        for worker in (worker for worker in workers if worker.pid):
            worker.kill()
            worker.join()
    return results


def _serve(work: Callable[[Any], Any], share: list[Any], sender: Connection, parent: int) -> None:
    # The parent answers signals for all. If it is killed outright, the kernel ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    torch.set_num_threads(1)
    reuse_freed_memory()
    try:
        sender.send(work(share))
    except Exception as error:  # raised again in the parent
        sender.send(error)


def _received(receiver: Connection) -> list[Any]:
    try:
        with receiver:
            result = receiver.recv()
    except (EOFError, OSError):
        raise TermweaveError("a worker process was killed, perhaps for lack of memory") from None
    if isinstance(result, Exception):
        raise result
    return result
