"""A track's geometry, and lane coordinates: progress along it, and offset to the left."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.tracks.crossings import find_crossings
from corrigo.tracks.polyline import chords_of, normals_of, steps_of
from corrigo.tracks.spec import Stretch, TrackSpec

Floats = NDArray[np.float64]

SPACING_M = 1.0
MIN_LENGTH_M = 40.0
MAX_LENGTH_M = 30_000.0
SAME_POINT_M = 0.01
# No vehicle passes this many samples in a tick, so `locate` cannot wander to another leg.
MAX_WALK = 40


class Track:
    """A closed spline through a spec's points, sampled about every metre.

    Arrays have a row a sample: `centre`, `left`, `right` and `tangent` (n, 2); `half_width` and
    `curvature` (n,), the latter in 1/m and positive in a left bend; `grip` (n,).
    `open` (2, n) tells where the left and the right edge have no wall.
    """

    def __init__(self, spec: TrackSpec) -> None:
        # Loading this is half of the time of a command that builds no track, such as `list`.
        from scipy.interpolate import CubicSpline, PchipInterpolator

        self.spec = spec
        self.name = spec.name
        points, knots = _closed_points(spec)
        spline = CubicSpline(knots, points[:, :2], bc_type="periodic")

        fine = np.linspace(0.0, knots[-1], 8 * math.ceil(knots[-1] / SPACING_M))
        along = _distances(spline(fine))
        self.length = float(along[-1])
        self.samples = round(self.length / SPACING_M)
        self.spacing = self.length / self.samples
        at = np.interp(np.arange(self.samples) * self.spacing, along, fine)

        first, second = spline(at, 1), spline(at, 2)
        speed = np.maximum(np.hypot(first[:, 0], first[:, 1]), 1e-9)
        self.centre: Floats = spline(at)
        self.tangent: Floats = first / speed[:, None]
        turning = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
        self.curvature: Floats = turning / speed**3
        # Unlike a spline this never overshoots, so no stretch is narrower than its points say.
        self.half_width: Floats = PchipInterpolator(knots, points[:, 2])(at) / 2
        self.normal: Floats = self.tangent[:, ::-1] * (-1.0, 1.0)
        self.left: Floats = self.centre + self.normal * self.half_width[:, None]
        self.right: Floats = self.centre - self.normal * self.half_width[:, None]

        self.open = np.zeros((2, self.samples), bool)
        for edge in spec.open_edges:
            sides = {"left": slice(0, 1), "right": slice(1, 2), "both": slice(0, 2)}[edge.side]
            self.open[sides, self._within(edge)] = True
        self.grip = np.ones(self.samples)
        for ice in spec.ice:
            self.grip[self._within(ice)] = ice.grip

        self.crossings = find_crossings(self.centre, self.half_width)

        # Plain floats: the tick reads single samples, which is slow from an array.
        self._frames: list[list[float]] = np.hstack([self.centre, self.tangent]).tolist()
        self._half_widths: list[float] = self.half_width.tolist()
        self._grips: list[float] = self.grip.tolist()

    def __repr__(self) -> str:
        return f"Track({self.spec!r})"

    def __reduce__(self) -> tuple[object, ...]:
        """Only the spec is sent to another process, which builds each track once."""
        return build, (self.spec,)

    def index(self, progress: float) -> int:
        """The last sample at or before `progress`, which may be of any lap."""
        return math.floor(progress / self.spacing) % self.samples

    def sight(self, row: int, each_way: int) -> tuple[int, int]:
        """How many samples back and ahead a sensor may look: only one level of any bridge."""
        back = ahead = each_way
        for under, over, reach, _ in self.crossings:
            ways = [(there - row) % self.samples for there in (under, over)]
            other = max(ways, key=lambda way: min(way, self.samples - way))
            if min(min(way, self.samples - way) for way in ways) < each_way + reach:
                ahead = min(ahead, max(other - reach, 1))
                back = min(back, max(self.samples - other - reach, 1))
        return back, ahead

    def half_width_at(self, progress: float) -> float:
        return self._half_widths[self.index(progress)]

    def grip_at(self, progress: float) -> float:
        return self._grips[self.index(progress)] if self.spec.ice else 1.0

    def grips_at(self, progress: float, ahead_m: Sequence[float]) -> list[float]:
        """The grip at each of these distances further on."""
        grips, spacing, samples = self._grips, self.spacing, self.samples
        if not self.spec.ice:
            return [1.0] * len(ahead_m)
        return [grips[math.floor((progress + m) / spacing) % samples] for m in ahead_m]

    def is_over_open_edge(self, progress: float, offset: float) -> bool:
        i = self.index(progress)
        return abs(offset) > self._half_widths[i] and bool(self.open[int(offset < 0), i])

    def facing_up(self) -> Floats:
        """For each piece of each edge, shape (2, n): the y of its normal into the track."""
        edges = np.stack([self.left, self.right])
        return np.asarray(chords_of(edges)[..., 0] / steps_of(edges) * np.array([[-1], [1]]))

    def place(self, progress: float, offset: float = 0.0) -> tuple[float, float, float]:
        """Lane coordinates to (x, y, heading of the track)."""
        whole, part = divmod(progress / self.spacing, 1.0)
        x0, y0, tx0, ty0 = self._frames[int(whole) % self.samples]
        x1, y1, tx1, ty1 = self._frames[(int(whole) + 1) % self.samples]
        tx, ty = tx0 + (tx1 - tx0) * part, ty0 + (ty1 - ty0) * part
        x, y = x0 + (x1 - x0) * part, y0 + (y1 - y0) * part
        return x - ty * offset, y + tx * offset, math.atan2(ty, tx)

    def outside(self, by_m: float) -> Floats:
        """Both edges, shape (2, n, 2), moved a little way off the road and square to themselves."""
        edges = np.stack([self.left, self.right])
        return np.asarray(edges + normals_of(edges) * np.array([by_m, -by_m])[:, None, None])

    def locate(self, x: float, y: float, near: float) -> tuple[float, float]:
        """A position to (progress, offset), followed on from the progress `near`.

        It walks along the centre line instead of seeking the nearest point, so progress keeps
        counting across laps and never jumps to a hairpin's other leg or over a crossing.
        """
        i = math.floor(near / self.spacing)
        for _ in range(MAX_WALK):
            x0, y0, tx0, ty0 = self._frames[i % self.samples]
            x1, y1, tx1, ty1 = self._frames[(i + 1) % self.samples]
            past = (x - x0) * tx0 + (y - y0) * ty0
            short = (x1 - x) * tx1 + (y1 - y) * ty1
            if past < 0:
                i -= 1
            elif short <= 0:
                i += 1
            else:
                part = past / (past + short)
                left0 = (y - y0) * tx0 - (x - x0) * ty0
                left1 = (y - y1) * tx1 - (x - x1) * ty1
                return (i + part) * self.spacing, left0 + (left1 - left0) * part
        return i * self.spacing, (y - y0) * tx0 - (x - x0) * ty0

    def _within(self, stretch: Stretch) -> NDArray[np.bool_]:
        along = np.arange(self.samples) * self.spacing
        after, before = along >= stretch.from_m, along < stretch.to_m
        return after & before if stretch.from_m <= stretch.to_m else after | before


@lru_cache(maxsize=64)
def build(spec: TrackSpec) -> Track:
    """The geometry of a spec, shared by everything that asks for it."""
    return Track(spec)


def _closed_points(spec: TrackSpec) -> tuple[Floats, Floats]:
    """The points without repeats and with the first again at the end, and their distances."""
    points = np.array(spec.points)
    steps = steps_of(points[:, :2])
    points = points[steps > SAME_POINT_M]
    if len(points) < 4:
        raise UserError("a track needs at least 4 different points")
    points = np.vstack([points, points[:1]])
    knots = _distances(points[:, :2])
    if not MIN_LENGTH_M <= knots[-1] <= MAX_LENGTH_M:
        raise UserError(
            f"the lap is {knots[-1]:,.0f} m long, "
            f"but must be from {MIN_LENGTH_M:.0f} to {MAX_LENGTH_M:,.0f} m"
        )
    return points, knots


def _distances(line: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))])
