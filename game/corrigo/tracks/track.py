"""A track's geometry."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.tracks import lane
from corrigo.tracks.crossings import find_crossings
from corrigo.tracks.polyline import chords_of, normals_of, steps_of
from corrigo.tracks.spec import Stretch, TrackSpec

Floats = NDArray[np.float64]

SPACING_M = 1.0
MIN_LENGTH_M = 40.0
MAX_LENGTH_M = 30_000.0
SAME_POINT_M = 0.01


class Track:
    """A closed spline through a spec's points, sampled about every `size` metres.

    Arrays have a row a sample: `centre`, `left`, `right` and `tangent` (n, 2); `half_width` and
    `curvature` (n,), the latter in 1/m and positive in a left bend; `grip` (n,).
    `open` (2, n) tells where the left and the right edge have no wall.
    """

    def __init__(self, spec: TrackSpec) -> None:
        # Loading this is half of the time of a command that builds no track, such as `list`.
        from scipy.interpolate import CubicSpline, PchipInterpolator

        self.spec = spec
        self.name, self.size = spec.name, spec.size
        points, knots = _closed_points(spec)
        spline = CubicSpline(knots, points[:, :2], bc_type="periodic")

        fine = np.linspace(0.0, knots[-1], 8 * math.ceil(knots[-1] / (SPACING_M * self.size)))
        along = _distances(spline(fine))
        self.length = float(along[-1])
        self.samples = round(self.length / (SPACING_M * self.size))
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

        self.crossings = find_crossings(self.centre / self.size, self.half_width / self.size)

        columns = self.centre, self.tangent, self.half_width, self.grip
        samples = [*map(lane.Sample._make, np.column_stack(columns).tolist())]
        self.lane = lane.Lane(samples, self.spacing, self.length, self.size)

    def __repr__(self) -> str:
        return f"Track({self.spec!r})"

    def __reduce__(self) -> tuple[object, ...]:
        """Only the spec is sent to another process, which builds each track once."""
        return build, (self.spec,)

    def index(self, progress: float) -> int:
        """The last sample at or before `progress`, which may be of any lap."""
        return lane.index(self.lane, progress)

    def half_width_at(self, progress: float) -> float:
        return lane.sample_at(self.lane, progress).half_width

    def grip_at(self, progress: float) -> float:
        return lane.sample_at(self.lane, progress).grip

    def facing_up(self) -> Floats:
        """For each piece of each edge, shape (2, n): the y of its normal into the track."""
        edges = np.stack([self.left, self.right])
        return np.asarray(chords_of(edges)[..., 0] / steps_of(edges) * np.array([[-1], [1]]))

    def place(self, progress: float, offset: float = 0.0) -> tuple[float, float, float]:
        """Lane coordinates to (x, y, heading of the track)."""
        return *lane.point_at(self.lane, progress, offset), lane.heading_at(self.lane, progress)

    def outside(self, by_m: float) -> Floats:
        """Both edges, shape (2, n, 2), moved a little way off the road and square to themselves."""
        edges = np.stack([self.left, self.right])
        return np.asarray(edges + normals_of(edges) * np.array([by_m, -by_m])[:, None, None])

    def locate(self, x: float, y: float, near: float) -> tuple[float, float]:
        """A position to (progress, offset), followed on from the progress `near`."""
        return lane.locate(self.lane, x, y, near)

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
    points = points[steps > SAME_POINT_M * spec.size]
    if len(points) < 4:
        raise UserError("a track needs at least 4 different points")
    points = np.vstack([points, points[:1]])
    knots = _distances(points[:, :2])
    least_m, most_m = MIN_LENGTH_M * spec.size, MAX_LENGTH_M * spec.size
    if not least_m <= knots[-1] <= most_m:
        raise UserError(
            f"the lap is {knots[-1]:,.0f} m long, but must be from {least_m:g} to {most_m:,.0f} m"
        )
    return points, knots


def _distances(line: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))])
