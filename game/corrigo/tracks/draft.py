"""A track being edited. It may be undrivable on the way, and every change can be undone."""

from typing import Literal

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.tracks.check import flaw
from corrigo.tracks.polyline import spans_of, steps_of
from corrigo.tracks.spec import (
    WIDTHS_M,
    Ice,
    Obstacle,
    OpenEdge,
    TrackSpec,
    decimals_for,
    validated,
)
from corrigo.tracks.terrain import Terrain
from corrigo.tracks.track import Floats, Track

Paint = Literal["left", "right", "ice"]

UNDO_STEPS = 200
BRUSH_M = 5.0
PULL_M = 25.0
"""Points within this much track of a dragged one follow it, so a dense line bends smoothly."""


def first_loop(terrain: Terrain) -> TrackSpec:
    turns, size = np.linspace(-0.25, 0.75, 8, endpoint=False) * 2 * np.pi, terrain.size
    x, y = (np.round(r * size * f(turns), 1).tolist() for r, f in ((90, np.cos), (55, np.sin)))
    width = terrain.needs.usual_width
    points = tuple(zip(x, y, [width] * len(x), strict=True))
    return TrackSpec(name="my track", vehicle=terrain.key, points=points)


class Draft:
    def __init__(self, spec: TrackSpec) -> None:
        self._history, self._at = [spec], 0
        self._size, self._decimals = spec.terrain.size * spec.size, decimals_for(spec.size)
        self._set_spec(spec)

    @property
    def points(self) -> Floats:
        return np.array(self.spec.points)

    def commit(self) -> None:
        """Make the changes since the last commit one step to undo."""
        if self.spec != self._history[self._at]:
            self._history = [*self._history[: self._at + 1][-UNDO_STEPS:], self.spec]
            self._at = len(self._history) - 1

    def undo(self) -> None:
        self._go_through_history(-1)

    def redo(self) -> None:
        self._go_through_history(1)

    def change(self, **changes: object) -> None:
        """Change fields of the spec. A change that the format forbids raises and has no effect."""
        self._set_spec(validated(to_builtins(replace(self.spec, **changes))))

    def nearest_point(self, at: Floats) -> tuple[int, float]:
        return _nearest(self.points[:, :2], at)

    def nearest_obstacle(self, at: Floats) -> tuple[int, float]:
        places = [self.track.place(o.at_m, o.offset_m)[:2] for o in self.spec.obstacles]
        return _nearest(np.array(places), at) if places else (0, np.inf)

    def lane(self, at: Floats) -> tuple[float, float]:
        track = self.track
        row, _ = _nearest(track.centre, at)
        return row * track.spacing, float((at - track.centre[row]) @ track.normal[row])

    def add_point(self, at: Floats) -> int:
        """Insert a point where it makes the shortest detour, and give its index."""
        progress, _ = self.lane(at)
        points = self.points[:, :2]
        reach = np.linalg.norm(points - at, axis=1)
        number = int((reach + np.roll(reach, -1) - steps_of(points)).argmin()) + 1
        new = (*at, 2 * self.track.half_width_at(progress))
        self._reshape(np.insert(self.points, number, new, axis=0), added=number)
        return number

    def remove_point(self, number: int) -> None:
        if len(self.spec.points) <= 4:
            raise UserError("A track needs at least 4 points.")
        self._reshape(np.delete(self.points, number, axis=0), removed=number)

    def move_point(self, number: int, to: Floats) -> None:
        points = self.points
        points[:, :2] += (to - points[number, :2]) * self._drag_weights(number)[:, None]
        self._reshape(points)

    def set_width(self, number: int, width: float) -> None:
        points = self.points
        limits = np.multiply(WIDTHS_M, self.spec.size)
        points[:, 2] += (np.clip(width, *limits) - points[number, 2]) * self._drag_weights(number)
        points[:, 2] = points[:, 2].clip(*limits)
        self._reshape(points)

    def painted(self, paint: Paint) -> NDArray[np.bool_]:
        track = self.track
        return np.array(track.grip < 1 if paint == "ice" else track.open[int(paint == "right")])

    def paint(self, paint: Paint, progress: float, on: bool, along_m: float = 0.0) -> None:
        """Paint from this progress, and for this far along the track, forwards or back."""
        track, reach = self.track, round(BRUSH_M * self.spec.terrain.size)
        back, ahead = sorted((0, round(along_m / track.spacing)))
        rows = (track.index(progress) + np.arange(back - reach, ahead + reach + 1)) % track.samples
        if paint == "ice":
            grip = track.grip.copy()
            grip[rows] = np.where(grip[rows] < 1, grip[rows], Ice(0, 0).grip) if on else 1
            grips = sorted(set(grip.tolist()) - {1})
            self.change(ice=[Ice(*s, g) for g in grips for s in self._stretches(grip == g)])
            return
        open_ = track.open.copy()
        open_[int(paint == "right"), rows] = on
        left = [OpenEdge(*ends, "left") for ends in self._stretches(open_[0])]
        right = [OpenEdge(*ends, "right") for ends in self._stretches(open_[1])]
        self.change(open_edges=left + right)

    def put_obstacle(self, number: int, at: Floats) -> None:
        """Move obstacle `number` to `at`. The index after the last adds a new obstacle."""
        obstacles, (progress, offset) = list(self.spec.obstacles), self.lane(at)
        obstacles += [Obstacle(0, 1.2 * self._size)] * (number == len(obstacles))
        half = self.track.half_width_at(progress)
        offset = round(min(max(offset, -half), half), self._decimals)
        obstacles[number] = replace(
            obstacles[number], at_m=round(progress, self._decimals), offset_m=offset
        )
        self.change(obstacles=obstacles)

    def remove_obstacle(self, number: int) -> None:
        self.change(obstacles=[o for i, o in enumerate(self.spec.obstacles) if i != number])

    def _go_through_history(self, step: int) -> None:
        self.commit()
        if 0 <= self._at + step < len(self._history):
            self._at += step
            self._set_spec(self._history[self._at])

    def _set_spec(self, spec: TrackSpec) -> None:
        track = Track(spec)
        self.flaw = flaw(track)
        self.spec, self.track = spec, track

    def _drag_weights(self, number: int) -> Floats:
        knots = _knots(self.points)
        laps = (knots[:-1] - knots[number] + 0.5) % 1 - 0.5
        share = (np.abs(laps) * self.track.length / (PULL_M * self._size)).clip(max=1)
        return np.asarray((1 + np.cos(np.pi * share)) / 2)

    def _stretches(self, marked: NDArray[np.bool_]) -> list[tuple[float, float]]:
        ends = spans_of(marked)
        return [
            (a, b)
            for a, b in ((ends - 0.5).clip(0) * self.track.spacing).round(self._decimals).tolist()
        ]

    def _reshape(
        self, points: Floats, added: int | None = None, removed: int | None = None
    ) -> None:
        """Set the points. Ice, open edges and obstacles stay between the same two points."""
        spec = replace(self.spec, points=tuple(map(tuple, points.round(self._decimals).tolist())))
        length, old, new = Track(spec).length, _knots(self.points), _knots(points)
        old = np.delete(old, [removed] if removed is not None else [])
        new = np.delete(new, [added] if added is not None else [])

        def moved(metres: float) -> float:
            share = float(np.interp(metres / self.track.length, old, new))
            return min(round(share * length, self._decimals), length)

        ice, open_edges = (
            [replace(s, from_m=moved(s.from_m), to_m=moved(s.to_m)) for s in stretches]
            for stretches in (spec.ice, spec.open_edges)
        )
        obstacles = [replace(o, at_m=moved(o.at_m)) for o in spec.obstacles]
        self.change(points=spec.points, ice=ice, open_edges=open_edges, obstacles=obstacles)


def _nearest(places: Floats, at: Floats) -> tuple[int, float]:
    distances = np.linalg.norm(places - at, axis=1)
    return int(distances.argmin()), float(distances.min())


def _knots(points: Floats) -> Floats:
    """Each point's distance along the lap as a share of it, followed by a final 1."""
    steps = steps_of(points[:, :2])
    return np.concatenate([[0], np.cumsum(steps) / steps.sum()])
