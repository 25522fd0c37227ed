"""A track as a file gives it: in its own scale, and not yet drivable."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from corrigo.errors import UserError
from corrigo.tracks.polyline import chords_of, steps_of
from corrigo.tracks.track import Floats

MAX_ROWS = 200_000
MAX_UNITS = 1e8
FAR_SPANS = 5
JUMP_STEPS = 2.5
JUMP_WIDTHS = 2.0
"""A step is a jump if it is this many usual steps and widths long, and not along a straight."""
STRAIGHT_RAD = 0.2


@dataclass(frozen=True)
class Outline:
    """`line` (n, 2) is closed, with no repeats. `left` and `right` (n,) reach to the edges."""

    line: Floats
    left: Floats
    right: Floats
    unit: str = "m"
    origin: tuple[float, float] = (0.0, 0.0)
    """What has been taken off the file's coordinates, if they were as large as a survey's."""
    obstacles: tuple[tuple[float, float, float], ...] = ()
    """Each is a disc, as x, y and radius."""

    @classmethod
    def of(
        cls,
        line: Floats,
        left: Floats,
        right: Floats,
        unit: str = "m",
        obstacles: Iterable[Floats] = (),
    ) -> Outline:
        """Check a file's raw rows, and drop the points that repeat."""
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
        if len(line) > 3 and 0 < np.ptp(line, axis=0).max() < np.median(left + right) / 2:
            raise UserError(
                "it is wider than it is long. Are x and y in degrees, and not in metres?"
            )
        if kept.sum() < 4:
            raise UserError("a track needs at least 4 different points")
        _refuse_jumps(line[kept], np.flatnonzero(kept) + 1, float(np.median(left + right)), unit)
        _refuse_second_lap(line[kept], float(np.median(left + right)))
        origin = line[0] * (np.abs(line[0]).max() > FAR_SPANS * np.ptp(line, axis=0).max())
        discs = tuple((x - origin[0], y - origin[1], radius) for x, y, radius in obstacles)
        return cls(line[kept] - origin, left[kept], right[kept], unit, tuple(origin), discs)

    @property
    def length(self) -> float:
        return float(steps_of(self.line).sum())

    @property
    def widths(self) -> Floats:
        return self.left + self.right


def _refuse_jumps(line: Floats, numbers: NDArray[np.intp], width: float, unit: str) -> None:
    steps = chords_of(line) @ np.array([1, 1j])
    turns, lengths = np.abs(np.angle(steps / np.roll(steps, 1))), np.abs(steps)
    usual = np.percentile(lengths[:-1], 90, method="higher")
    jumps = lengths > max(JUMP_STEPS * usual, JUMP_WIDTHS * width)
    jumps &= np.maximum(turns, np.roll(turns, -1)) > STRAIGHT_RAD
    if jumps[-1]:
        raise UserError(
            f"this line is open, not a loop: its ends are {lengths[-1]:,.1f} {unit} apart"
        )
    if jumps.any():
        raise UserError(
            f"it jumps {lengths[jumps][0]:,.1f} {unit} after point {numbers[jumps][0]}. "
            "Are rows missing, or is a point out of place?"
        )


def _refuse_second_lap(line: Floats, width: float) -> None:
    step = max(width / 3, steps_of(line).sum() / MAX_ROWS)
    (points,) = evenly(line, step)
    nearest = np.asarray(KDTree(points).query(points, 2)[0])[:, 1]
    if np.mean(nearest < 0.6 * step) > 0.25:
        raise UserError(
            "it runs over itself. Does it hold more than one lap, or is it out of driving order?"
        )


def evenly(line: Floats, step: float, *more: Floats) -> list[Floats]:
    """Resample a closed line about `step` apart, and interpolate each of `more` to match."""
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
