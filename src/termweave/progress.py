"""Progress on standard error: a bar on a terminal, plain lines in a log."""

import logging
import sys
import time
from types import TracebackType
from typing import Self

from tqdm import tqdm

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_LINES = 15


class Progress:
    """Counts work done. Work that ends quickly shows nothing."""

    def __init__(self, label: str, total: int | None = None, unit: str = "it", done: int = 0):
        self._label, self._total, self._unit, self._done = label, total, unit, done
        self._last_line = time.monotonic()
        self._start: tuple[float, float] | None = None  # a time, and the share done by then
        self._bar = tqdm(
            desc=label,
            total=total,
            unit=f" {unit}",
            initial=done,
            delay=1,
            disable=not sys.stderr.isatty(),
        )

    def advance(self, count: int = 1, note: str = "", share_done: float | None = None) -> None:
        """`share_done` tells the time left of work whose total is not known."""
        self._done += count
        share_done = self._done / self._total if self._total else share_done
        if self._bar.disable or not self._total:
            note = f"{note} {self._time_left(share_done)}".strip()
        if not self._bar.disable:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(count)
        elif time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            total = "" if self._total is None else f" of {self._total:,}"
            logger.info(f"{self._label}: {self._done:,}{total} {self._unit} {note}".rstrip())

    def _time_left(self, share_done: float | None) -> str:
        if share_done is None:
            return ""
        self._start = self._start or (time.monotonic(), share_done)
        started, share_before = self._start
        if share_done <= share_before:
            return ""
        seconds = (time.monotonic() - started) * (1 - share_done) / (share_done - share_before)
        return f"{tqdm.format_interval(max(seconds, 0))} left"

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._bar.close()
