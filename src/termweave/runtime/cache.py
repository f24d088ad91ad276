"""The cache of converted models. An entry is named after the files that it was made from."""

import atexit
import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from termweave.errors import InputError
from termweave.files import cache_folder

MOST_BYTES = 10_000_000_000  # beyond it, the entries that were used longest ago go
UNUSED_SECONDS, IN_USE_SECONDS = 30 * 24 * 3600, 24 * 3600
_SIZES = "sizes.txt"
_CODE = [Path(__file__).parents[1] / name for name in ("models", "pretrained", "runtime")]


def cached_folder(kind: str, files: Sequence[Path], fill: Callable[[Path], None]) -> Path:
    """Return the folder that `fill` made for these files, and make it if there is none.

    Processes may race: each fills a folder of its own, and the first to finish renames it.
    """
    root = cache_folder() / "models"
    entry = root / f"{kind}-{_digest(files)}"
    if _is_whole(entry):
        with contextlib.suppress(OSError):
            entry.touch()
        return entry
    try:
        root.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(prefix=".partial-", dir=root))
    except OSError:  # without a cache folder, each run converts again
        entry = partial = Path(tempfile.mkdtemp(prefix="termweave-"))
    atexit.register(shutil.rmtree, partial, ignore_errors=True)
    fill(partial)
    (partial / _SIZES).write_text(_sizes(partial))
    if partial != entry:
        _publish(partial, entry)
        _evict(root)
    return entry


def _digest(files: Sequence[Path]) -> str:
    """Replacing a file changes its ctime, whatever date it is given. So does an upgrade."""
    code = (path for folder in _CODE for path in sorted(folder.glob("*.py")))
    try:
        found = [(str(path.resolve()), path.stat()) for path in (*files, *code)]
    except OSError as error:
        raise InputError(error.strerror or str(error), error.filename) from error
    facts = [(name, own.st_size, own.st_mtime_ns, own.st_ctime_ns) for name, own in found]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _sizes(folder: Path) -> str:
    files = (path for path in sorted(folder.iterdir()) if path.name != _SIZES)
    return "".join(f"{path.name} {path.stat().st_size}\n" for path in files)


def _is_whole(entry: Path) -> bool:
    try:
        return (entry / _SIZES).read_text() == _sizes(entry)
    except OSError:
        return False


def _publish(partial: Path, entry: Path) -> None:
    if entry.exists() and not _is_whole(entry):
        shutil.rmtree(entry, ignore_errors=True)
    try:
        partial.rename(entry)
    except OSError:
        if not _is_whole(entry):
            raise


def _evict(root: Path) -> None:
    total = 0
    with contextlib.suppress(OSError):  # another process is at it too
        for entry in sorted(root.iterdir(), key=os.path.getmtime, reverse=True):
            total += sum(path.stat().st_size for path in entry.iterdir())
            age = time.time() - entry.stat().st_mtime
            if age > UNUSED_SECONDS or (total > MOST_BYTES and age > IN_USE_SECONDS):
                shutil.rmtree(entry)
