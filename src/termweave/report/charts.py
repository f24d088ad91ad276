"""The geometry of the page's charts; templates/charts.html draws them as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from termweave.metrics.scoring import Scores
from termweave.report.axes import Axis, linear_ticks, log_ticks

WIDTH, HEIGHT = 440, 270
LEFT, RIGHT, TOP, FOOT = 46, WIDTH - 20, 14, 40
HEIGHT_PER_DOT = 28  # A crowded chart grows, to make room for its labels.
LETTER_WIDTH, LINE_HEIGHT, DOT_CLEARANCE = 6.2, 13, 8

Box = tuple[float, float, float]  # The left, right and middle height of a line of text.


@dataclass(frozen=True)
class Dot:
    row: Scores
    x: float
    y: float
    label: Box | None  # None where there is no room; the tooltip still names it.


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    dots: list[Dot] = field(default_factory=list)
    lines: dict[str, list[tuple[float, float]]] = field(default_factory=dict)

    @property
    def size(self) -> tuple[float, float]:
        return WIDTH, self.y.extent[0] + FOOT


def speed_chart(rows: Sequence[Scores]) -> Chart | None:
    timed = sorted((row for row in rows if row["sec_per_sentence"]), key=lambda row: -row["fs"])
    if not timed:
        return None
    times, scores = [row["sec_per_sentence"] * 1000 for row in timed], [row["fs"] for row in timed]
    x = Axis("milliseconds a sentence (log scale)", log_ticks(times), (LEFT, RIGHT), True)
    bottom = max(HEIGHT, HEIGHT_PER_DOT * len(timed)) - FOOT
    y = Axis("FS", linear_ticks(scores), (bottom, TOP))
    places = list(zip(map(x.place, times), map(y.place, scores), strict=True))
    taken: list[Box] = [(left - 5, left + 5, middle) for left, middle in places]
    dots = []
    for row, place in zip(timed, places, strict=True):
        label = _free_box(*place, len(row["system"]) * LETTER_WIDTH, taken, bottom)
        taken += [label] if label else []
        dots.append(Dot(row, *place, label))
    return Chart(x, y, dots=dots)


def curve_chart(rows: Sequence[Mapping[str, str]]) -> Chart | None:
    series = {name: _points(rows, f"{name}_loss") for name in ("train", "dev")}
    points = [point for line in series.values() for point in line]
    if not points:
        return None
    x = Axis("updates", linear_ticks([0, *(update for update, _ in points)]), (LEFT, RIGHT))
    y = Axis("loss", linear_ticks([loss for _, loss in points]), (HEIGHT - FOOT, TOP))
    lines = {
        name: [(x.place(update), y.place(loss)) for update, loss in line]
        for name, line in series.items()
    }
    return Chart(x, y, lines=lines)


def _points(rows: Sequence[Mapping[str, str]], column: str) -> list[tuple[float, float]]:
    points = ((float(row["update"]), float(row[column])) for row in rows)
    return [(update, loss) for update, loss in points if math.isfinite(loss)]


def _free_box(x: float, y: float, width: float, taken: Sequence[Box], bottom: int) -> Box | None:
    """The nearest room for a label beside a dot."""
    for step in range(2 * bottom // LINE_HEIGHT):
        shift = step * LINE_HEIGHT / 2
        gap = DOT_CLEARANCE * (2 if step else 1)  # A shifted label needs room for its leader.
        for middle in (y + shift, y - shift):
            for left in (x + gap, x - gap - width):
                box = (left, left + width, middle)
                if _is_inside(box, bottom) and not any(_scorer(box, other) for other in taken):
                    return box
    return None


def _is_inside(box: Box, bottom: int) -> bool:
    return box[0] >= LEFT and box[1] <= WIDTH and LINE_HEIGHT / 2 <= box[2] <= bottom


def _scorer(one: Box, other: Box) -> bool:
    return one[0] < other[1] and other[0] < one[1] and abs(one[2] - other[2]) < LINE_HEIGHT
