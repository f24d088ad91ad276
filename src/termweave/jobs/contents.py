"""Telling by content, and not by date, whether the user's files have changed since a job ran."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from termweave.files import StrPath, write_lines

DIGESTS = Path(".snakemake/termweave/digests")


def digest(path: StrPath) -> str:
    """Return the file's SHA-256. It is computed again only after the file was written or moved."""
    status = Path(path).stat()
    # Tools can keep a file's modification time, but not the time of its last change of status.
    version = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} "
    known = DIGESTS / hashlib.sha256(os.fsencode(path)).hexdigest()
    if known.exists() and (line := known.read_text().strip()).startswith(version):
        return line.removeprefix(version)
    with Path(path).open("rb") as stream:
        found = hashlib.file_digest(stream, "sha256").hexdigest()
    with suppress(OSError):  # a dry run needs no right to write
        write_lines(known, [version + found])
    return found


def users_files(inputs: Iterable[str], output: StrPath) -> dict[str, str]:
    """Return the digest of each input that is not among the results of `output`'s experiment."""
    results = Path(*Path(output).parts[:2])
    own = (path for path in inputs if not Path(path).is_relative_to(results))
    return {os.path.normpath(path): digest(path) for path in own if Path(path).is_file()}


def record(digests: dict[str, str], output: StrPath) -> None:
    """Store what `output` was made from."""
    if digests and Path(output).parts[0] == "results":
        write_lines(_record_of(output), [json.dumps(digests, sort_keys=True)])


def is_current(paths: Sequence[str], output: str) -> bool:
    """Tell whether `output` was made from what `paths` now hold.

    If it was not, it is dated back, so that Snakemake finds it older than any input.
    """
    if not paths or not all(map(os.path.isfile, [*paths, output])):
        return False
    stored, digests = _record_of(output), users_files(paths, output)
    dates = [Path(path).stat().st_mtime for path in paths]
    if not stored.exists():  # release 0.1 kept no record, and went by dates
        if max(dates) > Path(output).stat().st_mtime:
            return False
        with suppress(OSError):
            record(digests, output)
        return True
    if digests.items() <= json.loads(stored.read_bytes()).items():
        return True
    earlier = min(dates) - 1.5  # never 0, which Snakemake reads as no date
    os.utime(output, (earlier, earlier))
    return False


def _record_of(output: StrPath) -> Path:
    parts = Path(output).parts
    return Path(*parts[:2], "inputs", *parts[2:-1], f"{parts[-1]}.json")
