"""Reading records in chunks that suit where they come from, and writing output safely."""

import gzip
import os
import queue
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from termweave.errors import InputError
from termweave.files import atomic_path, decode_lines, read_lines
from termweave.formats.records import InputLine

STANDARD_STREAM = "-"
# Large chunks let the translator batch sentences of like length; their limit keeps memory flat.
CHUNK_RECORDS = 2000
CHUNK_CHARACTERS = 400_000
PAUSE_SECONDS = 0.02
MAX_WAIT_SECONDS = 0.25
_READ_AHEAD = 64


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def is_rereadable(path: str) -> bool:
    return path != STANDARD_STREAM and Path(path).is_file() and not path.startswith("/dev/")


def input_lines(path: str) -> Iterator[str]:
    if path != STANDARD_STREAM:
        yield from read_lines(path)
        return
    # Not sys.stdin.buffer: Python aborts at exit if a thread is still waiting on that.
    yield from decode_lines(os.fdopen(sys.stdin.fileno(), "rb", closefd=False), display_name(path))


def chunks(records: Iterable[InputLine]) -> Iterator[list[InputLine]]:
    return _chunks(iter(records))


def live_chunks(records: Iterable[InputLine]) -> Iterator[list[InputLine]]:
    """Chunks that also end when the writer pauses, so that a terminal is answered line by line."""
    return _chunks(_with_pauses(records))


def _chunks(records: Iterator[InputLine | None]) -> Iterator[list[InputLine]]:
    chunk: list[InputLine] = []
    size = 0
    for record in records:
        if record is not None:
            chunk.append(record)
            size += len(record.source) + len(record.draft)
        if chunk and (record is None or len(chunk) >= CHUNK_RECORDS or size >= CHUNK_CHARACTERS):
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _with_pauses(records: Iterable[InputLine]) -> Iterator[InputLine | None]:
    """The records, with None wherever those so far should not wait for the next."""
    arrivals: queue.Queue[InputLine | Exception | None] = queue.Queue(_READ_AHEAD)
    threading.Thread(target=_read_ahead, args=(records, arrivals), daemon=True).start()
    waited = None  # since the first record that has not been answered
    while True:
        started = time.monotonic()
        try:
            item = arrivals.get(timeout=None if waited is None else PAUSE_SECONDS)
        except queue.Empty:
            waited = MAX_WAIT_SECONDS
        else:
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            waited = 0.0 if waited is None else waited + time.monotonic() - started
            yield item
        if waited >= MAX_WAIT_SECONDS:
            waited = None
            yield None


def _read_ahead(
    records: Iterable[InputLine], arrivals: queue.Queue[InputLine | Exception | None]
) -> None:
    try:
        for record in records:
            arrivals.put(record)
    except Exception as error:  # raised again in the main thread
        arrivals.put(error)
    arrivals.put(None)


def check_output(output: str | None, inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    if output is None or output == STANDARD_STREAM:
        return
    if Path(output).is_dir() or output.endswith("/"):
        raise InputError("the output is a folder; name a file", output)
    if not Path(output).is_file():
        return
    for path in filter(None, inputs):
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else Path(path).stat()
        if os.path.samestat(status, Path(output).stat()):
            raise InputError("the output is also an input; choose another name", output)


@contextmanager
def open_output(path: str | None) -> Iterator[BinaryIO | BufferedIOBase]:
    """A file appears only if the block succeeds. Streams and devices are written as they come."""
    if path in (None, STANDARD_STREAM, "/dev/stdout"):
        yield sys.stdout.buffer
        return
    target = Path(path or "")
    is_device = target.exists() and not target.is_file()
    opener = gzip.open if target.suffix.lower() == ".gz" else open
    place = nullcontext(target) if is_device else atomic_path(target)
    with place as partial, opener(partial, "wb") as stream:
        yield stream
