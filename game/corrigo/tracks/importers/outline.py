"""A track as a file gives it: in its own scale, and not yet drivable."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corrigo.errors import UserError
from corrigo.tracks.track import Floats

MAX_ROWS = 200_000
MAX_UNITS = 1e8
OPEN_STEPS = 2.5
OPEN_WIDTHS = 2.0
"""A line is open if its ends are further apart than both of these: its longest step, its width."""


@dataclass(frozen=True)
class Outline:
    """`line` (n, 2) is closed, with no repeats. `left` and `right` (n,) reach to the edges."""

    line: Floats
    left: Floats
    right: Floats
    unit: str = "m"

    @classmethod
    def of(cls, line: Floats, left: Floats, right: Floats, unit: str = "m") -> "Outline":
        """From raw rows, which are checked."""
        rows = np.column_stack([line, left, right])
        if len(rows) > MAX_ROWS:
            raise UserError(f"a track may have at most {MAX_ROWS:,} points")
        if (bad := ~(np.abs(rows) < MAX_UNITS).all(axis=1)).any():
            raise UserError(
                f"point {bad.argmax() + 1} has a value that is NaN, infinite or too large"
            )
        if (bad := (rows[:, 2:] <= 0).any(axis=1)).any():
            raise UserError(f"point {bad.argmax() + 1} has a width that is zero or negative")
        kept = steps_of(line) > 1e-3 * (left + right)
        if kept.sum() < 4:
            raise UserError("a track needs at least 4 different points")
        *steps, gap = steps_of(line)
        if gap > max(OPEN_STEPS * max(steps), OPEN_WIDTHS * float(np.median(left + right))):
            raise UserError(f"this line is open, not a loop: its ends are {gap:,.1f} {unit} apart")
        return cls(line[kept], left[kept], right[kept], unit)

    @property
    def length(self) -> float:
        return float(steps_of(self.line).sum())

    @property
    def widths(self) -> Floats:
        return self.left + self.right


def steps_of(line: Floats) -> Floats:
    """From each point of a closed line to the next."""
    return np.asarray(np.linalg.norm(np.roll(line, -1, axis=0) - line, axis=1))


def evenly(line: Floats, step: float, *more: Floats) -> list[Floats]:
    """A closed line with its points about `step` apart, then each of `more` at those points."""
    along = np.concatenate([[0], np.cumsum(steps_of(line))])
    at = np.linspace(0, along[-1], max(round(along[-1] / step), 8), endpoint=False)
    x, y, *rest = (np.interp(at, along[:-1], v, period=along[-1]) for v in (*line.T, *more))
    return [np.column_stack([x, y]), *rest]


def read_within(path: Path, most_bytes: int) -> bytes:
    if path.stat().st_size > most_bytes:
        raise UserError(f"this kind of file may hold at most {most_bytes:,} bytes")
    if not (data := path.read_bytes()).strip():
        raise UserError("the file is empty")
    return data
