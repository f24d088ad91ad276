"""The drafts that the jobs of one run share, since most systems differ only in their repair."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from termweave.backends.base import Backend, ScoringBackend
from termweave.files import StrPath, write_lines
from termweave.locks import locked
from termweave.model_folder import ModelFiles
from termweave.records import Segment

# The parts of a manifest that no draft depends on.
REPAIR_SETTINGS: dict[str, Any] = {
    "has_mslevt": True,
    "repair": True,
    "decoding": {"ordering", "rounds"},
}


class SharedDrafts:
    """Has the first job that asks for a list of drafts make it, while the others wait."""

    def __init__(self, model: ModelFiles, backend: ScoringBackend, folder: Path) -> None:
        self.saved_seconds = 0.0  # that making the drafts itself would have added to this job
        self._backend, self._folder, self._process = backend, folder, os.getpid()
        weights = [(str(path), path.stat().st_mtime_ns) for path in model.weights]
        self._model = model.manifest.model_dump(exclude=REPAIR_SETTINGS), weights, backend.placement

    def __call__(self, segments: Sequence[Segment], beam: int) -> list[str]:
        if os.getpid() != self._process:  # the job would not learn of the time that a worker saved
            return self._backend.translate(segments, beam)
        started = time.perf_counter()
        name = hashlib.sha256(repr((self._model, list(segments), beam)).encode()).hexdigest()
        path = self._folder / f"{name}.json"
        with locked(path.with_suffix(".lock")):
            stored = json.loads(path.read_bytes()) if path.exists() else None
            texts, seconds = stored or self._make(segments, beam, path)
        self.saved_seconds += seconds - (time.perf_counter() - started)
        return texts

    def _make(self, segments: Sequence[Segment], beam: int, path: Path) -> tuple[list[str], float]:
        started = time.perf_counter()
        made = self._backend.translate(segments, beam), time.perf_counter() - started
        write_lines(path, [json.dumps(made)])
        return made


def share_drafts(
    model: ModelFiles, backend: Backend, folder: StrPath | None
) -> SharedDrafts | None:
    """Have `backend` share its drafts through `folder`, which a run empties when it starts."""
    if not (folder and isinstance(backend, ScoringBackend)):
        return None
    backend.shared_drafts = shared = SharedDrafts(model, backend, Path(folder))
    return shared
