"""Where a track crosses itself. The later passage goes over the earlier one, on a bridge."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from corrigo.errors import UserError

MAX_CROSSINGS = 12
LEAST_SINE = 0.3
RAMP_M = 3.0


class Crossing(NamedTuple):
    """All in centre-line samples. The roads overlap within `reach` of `under` and of `over`."""

    under: int
    over: int
    reach: int
    shallow: bool

    def holds(self, rows: NDArray[np.intp], samples: int, margin: int = 0) -> NDArray[np.bool_]:
        nearest = np.minimum(apart(rows, self.under, samples), apart(rows, self.over, samples))
        return np.asarray(nearest <= self.reach + margin)


def apart(rows: NDArray[np.intp] | int, row: int, samples: int) -> NDArray[np.intp]:
    """The number of samples from `rows` to `row`, going the shorter way round the lap."""
    return np.asarray(np.abs((rows - row + samples // 2) % samples - samples // 2))


def find_crossings(line: NDArray[np.float64], half_widths: NDArray[np.float64]) -> list[Crossing]:
    """Find where an evenly sampled closed line crosses itself."""
    if shapely.LinearRing(line).is_simple:
        return []
    steps, found = np.roll(line, -1, axis=0) - line, list[Crossing]()
    for a, b in touching(line):
        if found and a - found[-1].under <= 1 and abs(b - found[-1].over) <= 1:
            continue
        if len(found) == MAX_CROSSINGS:
            raise UserError(
                f"it crosses itself over {MAX_CROSSINGS} times. Are its points in driving order?"
            )
        turn = complex(*steps[a]) * complex(*steps[b]).conjugate() or 1
        sine, cosine = abs(turn.imag) / abs(turn), abs(turn.real) / abs(turn)
        reach_m = (
            max(half_widths[a], half_widths[b]) * (1 + cosine) / max(sine, LEAST_SINE) + RAMP_M
        )
        reach = round(reach_m / np.linalg.norm(steps, axis=1).mean())
        found.append(Crossing(a, b, reach, sine < LEAST_SINE))
    return found


def pieces_of(loop: NDArray[np.float64]) -> NDArray[np.object_]:
    return np.asarray(shapely.linestrings(np.stack([loop, np.roll(loop, -1, axis=0)], axis=1)))


def touching(*loops: NDArray[np.float64]) -> list[tuple[int, int]]:
    """The sorted pairs of samples whose segments intersect, leaving out neighbouring segments."""
    samples = len(loops[0])
    pieces = np.concatenate([pieces_of(loop) for loop in loops])
    a, b = shapely.STRtree(pieces).query(pieces, "intersects") % samples
    far = (b - a > 1) & (b - a < samples - 1)
    return sorted(zip(a[far].tolist(), b[far].tolist(), strict=True))
