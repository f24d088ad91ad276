"""Sharing work out over processes, since much of it is Python, which threads do not speed up."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from termweave.allocator import collector_paused, reuse_freed_memory
from termweave.errors import TermweaveError

CHUNK_ITEMS = 5000
PR_SET_PDEATHSIG = 1  # from linux/prctl.h
KILLED = "a worker process was killed, perhaps for lack of memory"

Item = TypeVar("Item")
Result = TypeVar("Result")
_adopted: list[Callable[[Any], Any]] = []


def core_count() -> int:
    """Count the cores that this process may use. `OMP_NUM_THREADS` sets them, as for torch."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    if stated.isdecimal() and int(stated):
        return int(stated)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def process_count(items: int, smallest_share: int) -> int:
    """Count the processes that are worth forking for so many items."""
    is_shared = smallest_share and can_fork()
    return max(1, min(core_count(), items // smallest_share)) if is_shared else 1


def can_fork() -> bool:
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


def map_in_processes(
    work: Callable[[list[Item]], list[Result]], items: Sequence[Item], count: int
) -> list[Result]:
    """Return `work(items)`, computed in `count` forked processes."""
    if count < 2:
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


def map_chunks(work: Callable[[list[Item]], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `work(chunk)` for each chunk of a stream, in order, from a process for each core."""
    stream, work = iter(items), collector_paused()(work)
    chunks = iter(lambda: list(islice(stream, CHUNK_ITEMS)), [])
    first = list(islice(chunks, core_count()))
    if (count := process_count(len(first), 1)) < 2:
        yield from map(work, chain(first, chunks))
        return
    yield from map_ahead(work, chain(first, chunks), count, 2 * count)


def map_ahead(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    count: int,
    ahead: int,
    outlasts_sigterm: bool = False,
) -> Generator[Result, None, None]:
    """Yield `work(item)` for each item, while `count` processes work on the next `ahead`."""
    context, waiting = multiprocessing.get_context("fork"), deque[Future[Result]]()
    try:
        with ProcessPoolExecutor(
            count, context, _adopt, (work, os.getpid(), outlasts_sigterm)
        ) as pool:
            for item in items:
                waiting.append(pool.submit(_work_on, item))
                if len(waiting) > ahead:
                    yield waiting.popleft().result()
            yield from (own.result() for own in waiting)
    except BrokenProcessPool:
        raise TermweaveError(KILLED) from None


def _adopt(work: Callable[[Any], Any], parent: int, outlasts_sigterm: bool) -> None:
    """A forked process inherits `work`, which could not be pickled."""
    become_worker(parent, outlasts_sigterm=outlasts_sigterm)
    _adopted.append(work)


def _work_on(item: Any) -> Any:
    return _adopted[-1](item)


def become_worker(parent: int, threads: int = 1, outlasts_sigterm: bool = False) -> None:
    """Leave signals to the parent. If that is killed outright, the kernel ends this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN if outlasts_sigterm else signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
    gc.freeze()  # or it would copy the pages of what it inherited, and might free a CUDA tensor
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
    reuse_freed_memory()


def _serve(work: Callable[[Any], Any], share: list[Any], sender: Connection, parent: int) -> None:
    become_worker(parent)
    try:
        sender.send(work(share))
    except Exception as error:  # raised again in the parent
        sender.send(error)


def _received(receiver: Connection) -> list[Any]:
    try:
        with receiver:
            result = receiver.recv()
    except (EOFError, OSError):
        raise TermweaveError(KILLED) from None
    if isinstance(result, Exception):
        raise result
    return result
