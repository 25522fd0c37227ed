"""Views: from metres in the world to layout units on the canvas, in perspective.

The game is flat. Height, towards the viewer, exists only in the picture.
"""

import copy
import math
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw import raster
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.world.physics import World
from corrigo.world.state import TICK_S, Other, State

TURN_LAG_S = 0.3
ZOOM_LAG_S = 0.9
CATCH_UP_S = 0.2
ZOOM_AT_REST = 29.0
ZOOM_LOST_PER_MPS = 0.3
CHASE_PITCH, CHASE_DISTANCE_M = 0.86, 40.0
CAR_HEIGHT = 0.7
"""How far down the window the car sits, to leave room for the road ahead."""
CAVE_ZOOM, CAVE_DISTANCE_M, CAVE_LEAD_M = 74.0, 24.0, 2.6
MAP_PITCH = 0.62


class View:
    """Shows `target` with `heading` upwards, at `anchor`, which is in shares of the window."""

    def __init__(self, target: ArrayLike, zoom: float, anchor: tuple[float, float]) -> None:
        self.target, self.heading, self.anchor = np.array(target, float), math.pi / 2, anchor
        self.zoom = zoom
        """Layout units per metre, at the target."""
        self.pitch, self.distance_m = 0.0, 1e6
        """The camera's angle from straight above, and how far it is from the target."""
        self.middle, self.radius_m = self.target, 0.0
        """The square of the world, by its middle and half its side, that holds all in sight."""
        self._matrix = np.vstack([np.eye(3), (0, 0, 1)])
        """What `raster.project` takes."""
        self._size, self._scale = np.zeros(2), zoom

    def aim(self, canvas: Canvas, jolt: ArrayLike = 0.0) -> None:
        """Call this once a frame, before drawing."""
        cos, sin, scale = math.cos(self.heading), math.sin(self.heading), self._zoom_on(canvas)
        lean, level = math.sin(self.pitch), math.cos(self.pitch)
        self._size, self._scale = np.array([canvas.width, canvas.height]), scale
        depth = np.array([cos * lean, sin * lean, -level]) / self.distance_m
        flat = np.array([[sin, -cos * level], [-cos, -sin * level], [0, -lean]]) * scale
        at = self._size * self.anchor + np.asarray(jolt)
        turn = np.column_stack([flat + depth[:, None] * at, depth])
        self._matrix = np.array([*turn, np.array([*at, 1.0]) - self.target @ turn[:2]])
        corners = self.unproject(self._size * np.array([(0, 0), (1, 0), (0, 1), (1, 1)]))
        low, high = corners.min(axis=0), corners.max(axis=0)
        self.middle, self.radius_m = (low + high) / 2, float((high - low).max()) / 2

    def in_units(self, metres: float) -> View:
        """This aimed view, for drawing things that are measured in units of so many metres."""
        if metres == 1:
            return self
        view = copy.copy(self)
        view._matrix = self._matrix * np.array([[metres]] * 3 + [[1]])
        view._scale, view.zoom = self._scale * metres, self.zoom * metres
        view.target, view.middle = self.target / metres, self.middle / metres
        view.radius_m, view.distance_m = self.radius_m / metres, self.distance_m / metres
        return view

    def glide(self, target: ArrayLike, zoom: float, dt: float) -> None:
        share = _ease(dt, CATCH_UP_S)
        self.target = self.target + (np.asarray(target) - self.target) * share
        self.zoom = 1 / (1 / self.zoom + (1 / zoom - 1 / self.zoom) * share)

    def __call__(self, points: ArrayLike) -> Floats:
        """Project any array of (x, y) or (x, y, height) from metres to layout units."""
        return self._seen(points)[..., :2]

    def with_scale(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """The projected points, and the layout units to a metre at each."""
        seen = self._seen(points)
        return seen[..., :2], seen[..., 2] * self._scale

    def unproject(self, points: ArrayLike) -> Floats:
        """The places on the ground that are shown at these points of the canvas."""
        inverse = np.linalg.inv(self._matrix[[0, 1, 3]])
        found = np.asarray(points, float) @ inverse[:2] + inverse[2]
        return np.asarray(found[..., :2] / found[..., 2:])

    def near(self, points: Floats, margin_m: Floats | float = 0.0) -> NDArray[np.bool_]:
        """Which of `points` may be in sight."""
        (x, y, nearness), (width, height) = self._seen(points).T, self._size.tolist()
        beyond = np.maximum(np.maximum(-x, x - width), np.maximum(-y, y - height))
        in_front = nearness < 0.99 / raster.NEAREST
        return np.asarray((beyond < margin_m * self._scale * nearness) & in_front)

    def _seen(self, points: ArrayLike) -> Floats:
        """The last axis becomes x, y and nearness."""
        points = np.array(points, float, order="C")
        seen = np.empty((*points.shape[:-1], 3))
        rows = points.reshape(-1, points.shape[-1]) if points.size else np.empty((0, 2))
        raster.code().project(rows, self._matrix, seen.reshape(-1, 3))
        return seen

    def _zoom_on(self, canvas: Canvas) -> float:
        return self.zoom


class Chase(View):
    """Follows a vehicle: on a road from behind, and in a cave from the side, looking ahead.

    Either way, left on the keys is left on the screen.
    """

    def __init__(self, world: World, state: State, across: float = 0.5) -> None:
        self._track, self._upright = world.track, world.vehicle.terrain.side_view
        self._unit = unit_of(world)
        self._followed, self._lead = np.array([state.x, state.y]), self._lead_at(state)
        self._behind = np.zeros(2)
        zoom = CAVE_ZOOM / self._unit if self._upright else self._zoom_at(state.speed)
        anchor = across, 0.47 if self._upright else CAR_HEIGHT
        super().__init__(self._followed + self._lead, zoom, anchor)
        self.heading = world.vehicle.facing(state)
        self.pitch = 0.0 if self._upright else CHASE_PITCH
        self.distance_m = CAVE_DISTANCE_M if self._upright else CHASE_DISTANCE_M
        # From any nearer, the camera would be among the scenery.
        self.distance_m *= max(self._unit, world.track.size)

    def follow(self, state: State, dt: float) -> None:
        now = np.array([state.x, state.y])
        if math.dist(now, self._followed) > 3 * state.speed * dt + 0.5 * self._unit:
            # A respawn: glide there instead of cutting.
            self._behind += self._followed - now
        self._behind *= math.exp(-dt / CATCH_UP_S)
        self._lead += (self._lead_at(state) - self._lead) * _ease(dt, ZOOM_LAG_S)
        self._followed, self.target = now, now + self._behind + self._lead
        if not self._upright:
            turn = math.remainder(state.angle - self.heading, math.tau)
            self.heading += turn * _ease(dt, TURN_LAG_S)
            self.zoom += (self._zoom_at(state.speed) - self.zoom) * _ease(dt, ZOOM_LAG_S)

    def _lead_at(self, state: State) -> Floats:
        lead_m = CAVE_LEAD_M * self._unit
        ahead = self._track.tangent[self._track.index(state.progress + lead_m)]
        return np.asarray(ahead * (lead_m, 0.7 * lead_m) * self._upright)

    def _zoom_at(self, speed: float) -> float:
        return (ZOOM_AT_REST - ZOOM_LOST_PER_MPS * min(speed / self._unit, 26)) / self._unit

    def _zoom_on(self, canvas: Canvas) -> float:
        """A taller window shows the same, larger, and so never the horizon."""
        tall = canvas.height / LAYOUT[1]
        return self.zoom * (min(tall, canvas.width / 760) if self._upright else tall)


def unit_of(world: World) -> float:
    """The scale of the camera's distances: the geometric mean of vehicle size and track size."""
    return math.sqrt(world.vehicle.size * world.track.size)


def overview(canvas: Canvas, track: Track, box: Box) -> View:
    """An aimed view in which the whole track fills the box."""
    edges = np.vstack([track.left, track.right])
    view = View(framing(edges, 1, 1)[0], 1.0, (0.0, 0.0))
    view.distance_m = 3 * float(np.ptp(edges, axis=0).max())
    # In a tall window a tilted view would reach the horizon.
    if not track.spec.terrain.side_view and canvas.height < 2.2 * box.height:
        view.pitch = MAP_PITCH
    view.aim(canvas)
    middle, view.zoom = framing(view(edges), box.width, box.height)
    x, y = np.subtract(box.centre, middle * view.zoom) / (canvas.width, canvas.height)
    view.anchor = x, y
    view.aim(canvas)
    return view


def framing(points: Floats, width: float, height: float) -> tuple[Floats, float]:
    """The middle of the points, and the zoom at which they fill a box of this size."""
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, float(np.min((width, height) / np.maximum(high - low, 1.0)))


def between(before: State, after: State, share: float) -> State:
    """The pose to draw between two ticks."""

    def pose(was: State | Other, now: State | Other) -> dict[str, Any]:
        pairs = {"x": (was.x, now.x), "y": (was.y, now.y), "angle": (was.angle, now.angle)}
        return {name: a + (b - a) * share for name, (a, b) in pairs.items()}

    others = after.others
    if len(before.others) == len(others):
        # In a race's recording two vehicles may swap places in the list. Those are not blended.
        others = tuple(
            now._replace(**pose(was, now))
            if abs(now.offset - was.offset) + abs(now.progress - was.progress)
            < 2 * now.speed * TICK_S
            else now
            for was, now in zip(before.others, others, strict=True)
        )
    return replace(after, **pose(before, after), others=others)


def _ease(dt: float, lag_s: float) -> float:
    return 1 - math.exp(-dt / lag_s)
