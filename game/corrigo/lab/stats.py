"""Means over seeds, and their intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np
from scipy.special import stdtrit

from corrigo.lab.runner import ResultRow


def half_interval(values: Sequence[float]) -> float:
    """Half the width of the mean's 95% t interval, or NaN for one value."""
    if len(values) < 2:
        return math.nan
    return float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))


def mean_text(values: Sequence[float], decimals: int = 2) -> str:
    if not values:
        return "–"
    interval = f" ± {half_interval(values):,.{decimals}f}" if len(values) > 1 else ""
    return f"{fmean(values):,.{decimals}f}{interval}"


def grouped(rows: Iterable[ResultRow], key: str) -> dict[Any, list[ResultRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return dict(groups)


def column(rows: Iterable[ResultRow], key: str) -> list[float]:
    return [row[key] for row in rows if row.get(key) is not None]


def last_of(rows: Sequence[ResultRow], key: str = "round") -> list[ResultRow]:
    most = max(column(rows, key))
    return [row for row in rows if row[key] == most]


def log_slope(xs: Sequence[float], ys: Sequence[float]) -> float:
    """The slope of a straight line fitted to the positive points on log-log axes."""
    points = np.log([(x, y) for x, y in zip(xs, ys, strict=True) if y > 0])
    return float(np.polyfit(*points.T, 1)[0]) if len(points) > 1 else math.nan  # type: ignore[call-overload]
