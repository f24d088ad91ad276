"""Reading text, and writing files that are whole or absent."""

from __future__ import annotations

import codecs
import gzip
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from termweave.errors import InputError
from termweave.limits import MAX_FILE_BYTES, MAX_LINE_BYTES

StrPath = str | PathLike[str]

HAS_CR = "has a lone CR among other line endings; save the file with LF or CRLF"
HAS_NUL = "has a NUL character, so it is not text, or is UTF-16 without a BOM; save it as UTF-8"
_BOMS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_UNDECLARED = (b"charset", b"ascii", b"us-ascii")  # a template's word, and what UTF-8 includes


def cache_folder() -> Path:
    """Return the folder for what can be made again, such as `~/.cache/termweave`."""
    from platformdirs import user_cache_path  # the networks need only torch and numpy

    return Path(os.environ.get("TERMWEAVE_CACHE") or user_cache_path("termweave"))


def suffix_of(path: StrPath) -> str:
    """Return the suffix that names a file's format: `.po` for `Messages.PO.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


@contextmanager
def open_binary(path: StrPath) -> Iterator[BufferedReader[Any]]:
    """Open a file, which is gzipped if its name ends in `.gz`."""
    try:
        is_gzipped = str(path).lower().endswith(".gz")
        with BufferedReader(gzip.open(path)) if is_gzipped else Path(path).open("rb") as raw:
            yield raw
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), path) from error


def read_bytes(path: StrPath) -> bytes:
    with open_binary(path) as raw:
        if len(content := raw.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than {MAX_FILE_BYTES:,} bytes", path)
    return content


def read_text(path: StrPath, declaration: re.Pattern[bytes] | None = None) -> tuple[str, str]:
    """Return a file's text, with any BOM, and the encoding that it states, or else UTF-8."""
    raw = read_bytes(path)
    stated = (
        declaration.search(raw) if declaration and not raw.startswith(codecs.BOM_UTF8) else None
    )
    is_stated = stated and stated[1].lower() not in _UNDECLARED
    encoding = _BOMS.get(raw[:2], stated[1].decode() if stated and is_stated else "utf-8")
    try:
        text = raw.decode(encoding)
    except (LookupError, UnicodeError) as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"not {encoding.upper()} text; save the file as UTF-8", path, line
        ) from error
    if "\0" in text:
        raise InputError(HAS_NUL, path, text.count("\n", 0, text.index("\0")) + 1)
    return text, encoding


def read_lines(path: StrPath) -> Iterator[str]:
    """Stream the lines of a text file."""
    with open_binary(path) as raw:
        yield from decode_lines(raw, path)


def plain_lines(lines: Iterable[str], name: StrPath) -> Iterator[str]:
    """Refuse a NUL, and a CR that may or may not have been meant to end a line."""
    for number, line in enumerate(lines, 1):
        if "\0" in line or "\r" in line:
            raise InputError(HAS_NUL if "\0" in line else HAS_CR, name, number)
        yield line


def read_in_step(paths: Sequence[StrPath]) -> Iterator[tuple[str, ...]]:
    """Stream parallel files, a line of each. Only blank lines may follow the shortest one's end."""
    rows, last = zip_longest(*map(read_lines, paths)), ("",) * len(paths)
    for number, row in enumerate(rows, 1):
        if None not in row:
            yield (last := row)
        elif extra := _first_text(chain([row], rows), paths, number):
            if "\r" in last[row.index(None)]:
                raise InputError(HAS_CR, paths[row.index(None)], number - 1)
            ending = f"ends after line {number - 1:,}" if number > 1 else "is empty"
            raise InputError(f"{ending}, but {extra}", paths[row.index(None)], number)


def _first_text(
    rows: Iterable[Sequence[str | None]], paths: Sequence[StrPath], first: int
) -> str | None:
    """Where these rows, which begin at line `first`, have anything but blanks."""
    for number, row in enumerate(rows, first):
        for path, line in zip(paths, row, strict=True):
            if line and line.strip():
                return f"{path} has text on line {number:,}"
    return None


def decode_lines(raw: BufferedReader, name: StrPath) -> Iterator[str]:
    """Read UTF-8, or UTF-16 after its BOM.

    LF and CRLF end a line, and CR in a file that has neither. So a stray CR or U+2028 never
    shifts the lines after it.
    """
    lines = _utf16_lines(raw, name) if raw.peek(2)[:2] in _BOMS else _byte_lines(raw)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_BYTES:
            hint = "; if lines end in CR alone, save it with LF" * (b"\r" in line)
            raise InputError(
                f"the line is longer than {MAX_LINE_BYTES:,} bytes{hint}", name, number
            )
        try:
            text = line.rstrip(b"\r\n").decode("utf-8-sig" if number == 1 else "utf-8")
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text; save the file as UTF-8", name, number) from error
        yield from text.split("\r") if number == 1 and not line.endswith(b"\n") else (text,)


def _byte_lines(raw: BufferedReader) -> Iterator[bytes]:
    return iter(lambda: raw.readline(MAX_LINE_BYTES + 1), b"")


def _utf16_lines(raw: BufferedReader, name: StrPath) -> Iterator[bytes]:
    text = TextIOWrapper(raw, "utf-16", newline="\n")
    try:
        yield from map(str.encode, iter(lambda: text.readline(MAX_LINE_BYTES + 1), ""))
    except UnicodeError as error:
        raise InputError(
            "not UTF-16 text, as its BOM says; save the file as UTF-8", name
        ) from error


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
