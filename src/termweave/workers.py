"""A process for each core: a small network gains little from threads."""

import multiprocessing
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader

from termweave.allocator import reuse_freed_memory
from termweave.errors import InputError

SMALLEST_SHARE = 64  # records; fewer would not pay for starting a process

Item = TypeVar("Item")
Result = TypeVar("Result")


def shared_out(work: Callable[[list[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
    """`work(items)`, in as many processes as torch has threads. Errors name an item's number."""
    count = min(torch.get_num_threads(), len(items) // SMALLEST_SHARE)
    if count < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        return work(list(items))

    def attempt(first: int) -> list[Result] | InputError:
        reuse_freed_memory()
        try:
            return work(list(items[first::count]))
        except InputError as error:
            return InputError(error.cause, line=error.line and first + (error.line - 1) * count + 1)

    results: list[Any] = [None] * len(items)
    for first, share in enumerate(_in_processes(attempt, count)):
        if isinstance(share, InputError):
            raise share
        results[first::count] = share
    return results


def _in_processes(work: Callable[[Any], Result], count: int) -> list[Result]:
    """torch's loader forks workers of one thread, which share the weights and end with us."""
    numbers: Any = range(count)
    options: dict[str, Any] = {"multiprocessing_context": "fork", "generator": torch.Generator()}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # on having many workers
        return list(
            DataLoader(numbers, batch_size=None, num_workers=count, collate_fn=work, **options)
        )
