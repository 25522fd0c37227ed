"""A measurement beside its baseline."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

TURNS = 5


@dataclass(frozen=True)
class Figure:
    """The goal is met if `value / baseline_value` is between `least` and `most`."""

    work: str
    value: float
    baseline: str
    baseline_value: float
    least: float | None = None
    most: float | None = None

    @property
    def ratio(self) -> float:
        return self.value / self.baseline_value

    @property
    def met(self) -> bool:
        return (self.least or 0) <= self.ratio <= (self.most or math.inf)

    @property
    def verdict(self) -> str:
        goal = f"{self.least:g} or more" if self.least else f"{self.most:.2g} or less"
        return f"{goal}: {'met' if self.met else 'MISSED'}"


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians[T](
    measure: Callable[[T], float], sides: Sequence[T], turns: int = TURNS
) -> list[float]:
    """Measure the sides in turn, so that a machine whose speed drifts favours none of them."""
    rows = [[measure(side) for side in sides] for _ in range(turns)]
    return [median(values) for values in zip(*rows, strict=True)]
