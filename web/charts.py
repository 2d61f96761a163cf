"""Geometry for the charts, which templates draw as SVG."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

from app.operations.overview import RunItem
from scoring.text.assessment import BAND_EDGES, BANDS, get_band_index

_COLUMN_COUNT = 25
_MIN_RUN_SLOTS = 20


class DotColumn(NamedTuple):
    x: float
    """In percent of the width."""
    band: int
    size: int
    step: float
    """In pixels, from one dot to the next."""


class RunBar(NamedTuple):
    """`x` and `width` are percentages; `y` and `height` are pixels."""

    run: RunItem
    duration: timedelta
    x: float
    y: float
    width: float
    height: float


def get_scale_position(score: float) -> float:
    """Map `score` to [0, 1] on a piecewise linear scale with equally wide bands."""
    band, edges = get_band_index(score), (0, *BAND_EDGES, 1)
    return (band + (score - edges[band]) / (edges[band + 1] - edges[band])) / len(BANDS)


def build_dot_columns(scores: Iterable[float], step: float, height: float) -> list[DotColumn]:
    """Bin `scores` into columns of dots. `step` is reduced if the tallest column would exceed `height`."""
    sizes = Counter(min(int(get_scale_position(score) * _COLUMN_COUNT), _COLUMN_COUNT - 1) for score in scores)
    step = round(min(step, height / max(sizes.values(), default=1)), 2)
    return [
        DotColumn((column + 0.5) * 100 / _COLUMN_COUNT, column * len(BANDS) // _COLUMN_COUNT, size, step)
        for column, size in sorted(sizes.items())
    ]


def get_axis_maximum(share: float) -> float:
    """Return the smallest round axis maximum that is at least `share`."""
    return next(top for top in (0.02, 0.05, 0.1, 0.2, 0.5, 1) if share <= top)


def get_scale_percent(score: float) -> float:
    return round(get_scale_position(score) * 100, 1)


def get_baseline_y(columns: Sequence[DotColumn]) -> int:
    """Return the y coordinate, in pixels, that leaves space above it for the tallest column."""
    return int(max(column.size for column in columns) * columns[0].step) + 4


def get_trend_y(share: float, axis_maximum: float) -> float:
    """Map `share` to the trend chart's plot area, which spans y = 10 to 190."""
    return round(190 - 180 * share / axis_maximum, 1)


def build_run_bars(runs: Sequence[RunItem]) -> list[RunBar]:
    """Lay out `runs` from right to left, with heights proportional to their durations."""
    durations = [(run.finished_at or run.alive_at) - run.started_at for run in runs]
    max_seconds = max(durations).total_seconds() or 1
    slot_width = 100 / max(len(runs), _MIN_RUN_SLOTS)
    bars = []
    for number, (run, duration) in enumerate(zip(runs, durations, strict=True), start=1):
        height = 4 + 86 * duration.total_seconds() / max_seconds
        x, y = round(100 - number * slot_width, 2), round(90 - height, 1)
        bars.append(RunBar(run, duration, x, y, round(slot_width * 0.8, 2), round(height, 1)))
    return bars
