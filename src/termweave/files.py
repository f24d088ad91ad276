"""Reading lines, and writing files that are whole or absent."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TextIO

from termweave.errors import InputError
from termweave.limits import MAX_LINE_BYTES

StrPath = str | PathLike[str]


def read_lines(path: StrPath) -> Iterator[str]:
    """Stream the lines of a UTF-8 file, which is gzipped if its name ends in `.gz`."""
    try:
        is_gzipped = str(path).lower().endswith(".gz")
        with BufferedReader(gzip.open(path)) if is_gzipped else Path(path).open("rb") as raw:
            yield from decode_lines(raw, path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), path) from error


def read_in_step(paths: Sequence[StrPath]) -> Iterator[tuple[str, ...]]:
    """Stream parallel files, a line of each. Only blank lines may follow the shortest one's end."""
    rows, last = zip_longest(*map(read_lines, paths)), ("",) * len(paths)
    for number, row in enumerate(rows, 1):
        if None not in row:
            yield (last := row)
        elif extra := _first_text(chain([row], rows), paths, number):
            shorter = row.index(None)
            cause = f"{_how_it_ends(number - 1, last[shorter])}, but {extra}"
            raise InputError(cause, paths[shorter], number)


def _first_text(
    rows: Iterable[Sequence[str | None]], paths: Sequence[StrPath], first: int
) -> str | None:
    """Where these rows, which begin at line `first`, have anything but blanks."""
    for number, row in enumerate(rows, first):
        for path, line in zip(paths, row, strict=True):
            if line and line.strip():
                return f"{path} has text on line {number:,}"
    return None


def _how_it_ends(lines: int, last: str) -> str:
    if "\r" in last:
        return "ends early (a lone CR ends no line: save the file with LF or CRLF)"
    return f"ends after line {lines:,}" if lines else "is empty"


def decode_lines(raw: BinaryIO | BufferedIOBase, name: StrPath) -> Iterator[str]:
    """Only LF and CRLF end a line, so U+2028 and its kin never shift the lines after them."""
    for number, line in enumerate(iter(lambda: raw.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"the line is longer than {MAX_LINE_BYTES:,} bytes", name, number)
        try:
            yield line.rstrip(b"\r\n").decode("utf-8-sig" if number == 1 else "utf-8")
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text; save the file as UTF-8", name, number) from error


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a name beside `path` for a new file or folder, which replaces `path` on success."""
    final = Path(path).resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial-{os.getpid()}-{final.name}")
    _remove(partial)
    try:
        yield partial
        if partial.is_dir():
            _remove(final)
        elif final.exists():
            shutil.copymode(final, partial)
        partial.replace(final)
    finally:
        _remove(partial)


@contextmanager
def atomic_text(path: StrPath) -> Iterator[TextIO]:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        yield stream


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    with atomic_text(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
