"""Sharing requests out over the worker processes. Those that wait together go as one batch."""

import asyncio
import multiprocessing
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from termweave.errors import TermweaveError
from termweave.server.limits import MAX_WAITING_CHARACTERS, MAX_WAITING_REQUESTS, Refusal
from termweave.server.store import Pair
from termweave.server.worker import Item, Result, Setup, work

BATCH_ITEMS, BATCH_CHARACTERS = 512, 60_000
REMEMBERED_JOBS = 64


@dataclass(eq=False)
class _Job:
    """Some items of one request."""

    items: Sequence[Item]
    answer: "asyncio.Future[list[Result]]" = field(default_factory=asyncio.Future)

    @property
    def characters(self) -> int:
        return _characters(self.items)

    @cached_property
    def longest(self) -> int:
        return max(len(item.source) for item in self.items)


class Worker:
    def __init__(self, setup: Setup, threads: int) -> None:
        self._setup, self._threads = setup, threads
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA and threads do not survive a fork
        self._connection, other_end = context.Pipe()
        arguments = self._setup, other_end, os.getpid(), self._threads
        self._process = context.Process(target=work, args=arguments, daemon=True)
        self._process.start()
        other_end.close()

    def ready(self) -> tuple[list[Pair], bool]:
        """Wait until the models are loaded."""
        try:
            reply = self._connection.recv()
        except EOFError:
            raise TermweaveError("a worker ended while it loaded the models") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def ask(self, items: list[Item]) -> list[Result]:
        self._connection.send(items)
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(descriptor := self._connection.fileno(), readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(descriptor)
        return self._connection.recv()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()


class Queue:
    def __init__(self, workers: Sequence[Worker], seconds: float) -> None:
        self._workers, self._seconds = workers, seconds
        self._jobs: list[_Job] = []
        self._usual_length = 0.0  # a moving average of the jobs' longest texts
        self._arrived = asyncio.Event()
        self._characters = self._requests = self._idle = 0

    async def run(self) -> None:
        await asyncio.gather(*map(self._feed, self._workers))

    async def translate(self, items: Sequence[Item]) -> list[Result]:
        size = _characters(items)
        if (
            self._requests >= MAX_WAITING_REQUESTS
            or self._characters + size > MAX_WAITING_CHARACTERS
        ):
            raise Refusal(429, "Too many requests are waiting; try again later")
        share = min(BATCH_ITEMS, max(16, -(-len(items) // len(self._workers))))
        jobs = [_Job(items[first : first + share]) for first in range(0, len(items), share)]
        self._jobs += jobs
        for job in jobs:
            self._usual_length += (job.longest - self._usual_length) / REMEMBERED_JOBS
        self._arrived.set()
        self._characters, self._requests = self._characters + size, self._requests + 1
        try:
            async with asyncio.timeout(self._seconds):
                answers = await asyncio.gather(*(job.answer for job in jobs))
        except TimeoutError:
            raise Refusal(504, f"No translation within {self._seconds:g} seconds") from None
        finally:
            self._characters, self._requests = self._characters - size, self._requests - 1
        return [result for own in answers for result in own]

    async def _feed(self, worker: Worker) -> None:
        while True:
            self._idle += 1
            while not (jobs := self._next_batch(worker)):
                self._arrived.clear()
                await self._arrived.wait()
            self._idle -= 1
            if not await self._answer(worker, jobs):
                worker.stop()
                worker.start()
                await asyncio.to_thread(worker.ready)

    def _next_batch(self, worker: Worker) -> list[_Job]:
        """Take what waits, but leave a share for each other idle worker."""
        waiting = [job for job in self._jobs if not job.answer.done()]
        most, items, characters = -(-len(waiting) // self._idle), 0, 0
        jobs: list[_Job] = []
        for job in self._suited_to(worker, waiting)[:most]:
            if items >= BATCH_ITEMS or characters >= BATCH_CHARACTERS:
                break
            jobs.append(job)
            items, characters = items + len(job.items), characters + job.characters
        taken = set(jobs)
        self._jobs = [job for job in waiting if job not in taken]
        return jobs

    def _suited_to(self, worker: Worker, jobs: list[_Job]) -> list[_Job]:
        """A batch takes as many steps as its longest text, so half the workers prefer long ones."""
        if len(self._workers) == 1:
            return jobs
        takes_long = self._workers.index(worker) % 2 == 1
        return [job for job in jobs if (job.longest > self._usual_length) == takes_long] or jobs

    async def _answer(self, worker: Worker, jobs: list[_Job]) -> bool:
        """Tell whether the worker is still fit: it has not died, nor outlasted every request."""
        results: Any
        try:
            async with asyncio.timeout(self._seconds):
                results = await worker.ask([item for job in jobs for item in job.items])
            is_fit = True
        except (EOFError, OSError):  # TimeoutError is one
            failure = TermweaveError("a worker was killed, perhaps for lack of memory")
            results, is_fit = [failure] * sum(len(job.items) for job in jobs), False
        for job in jobs:
            own, results = results[: len(job.items)], results[len(job.items) :]
            if not job.answer.done():
                job.answer.set_result(own)
        return is_fit


def _characters(items: Sequence[Item]) -> int:
    return sum(len(item.source) + len(item.draft) for item in items)
