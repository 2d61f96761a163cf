"""Evaluation reports and bootstrap confidence intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLE_COUNT = 300

Column = Sequence[Any] | NDArray[Any]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Report:
    title: str
    columns: Sequence[str]
    rows: dict[str, Sequence[Estimate | float | int | str | None]]


def bootstrap_metric(metric: Callable[..., float], *columns: Column, groups: Column | None = None) -> Estimate:
    """Return `metric(*columns)` with a 95% interval. Rows with the same `groups` value are resampled together."""
    arrays = [np.asarray(column) for column in columns]
    _, group_of = np.unique(range(len(arrays[0])) if groups is None else groups, return_inverse=True)
    rng, count = np.random.default_rng(0), group_of.max() + 1
    values = []
    for _ in range(RESAMPLE_COUNT):
        draws = np.bincount(rng.integers(count, size=count), minlength=count)
        rows = np.repeat(np.arange(len(group_of)), draws[group_of])
        values.append(metric(*(array[rows] for array in arrays)))
    return Estimate(float(metric(*arrays)), *map(float, np.nanpercentile(values, [2.5, 97.5])))
