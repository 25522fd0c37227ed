"""Views: from metres in the world to layout units on the canvas."""

import math

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

TURN_LAG_S = 0.28
ZOOM_LAG_S = 0.9
CATCH_UP_S = 0.2
ZOOM_AT_REST = 14.0
ZOOM_LOST_PER_MPS = 0.21
CAVE_ZOOM = 40.0
CAR_HEIGHT = 0.68
"""How far down the window the car sits, to leave room for the road ahead."""


class View:
    """Shows `target` with `heading` upwards, at `anchor`, which is in shares of the window."""

    def __init__(self, target: ArrayLike, zoom: float, anchor: tuple[float, float]) -> None:
        self.target, self.heading, self.anchor = np.array(target, float), math.pi / 2, anchor
        self.zoom = zoom
        """Layout units per metre."""
        self._matrix, self._shift, self._size = np.eye(2), np.zeros(2), np.zeros(2)
        self.middle, self.radius_m = self.target, 0.0
        """The circle of the world that holds all that can be seen."""

    def aim(self, canvas: Canvas, jolt: ArrayLike = 0.0) -> None:
        """Call this once a frame, before drawing."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        self._matrix = np.array([[sin, -cos], [-cos, -sin]]) * self.zoom
        self._size = size = np.array([canvas.width, canvas.height])
        self._shift = size * self.anchor - self.target @ self._matrix + np.asarray(jolt)
        self.middle = self.unproject(size / 2)
        self.radius_m = math.hypot(*size) / 2 / self.zoom

    def glide(self, target: ArrayLike, zoom: float, dt: float) -> None:
        share = _ease(dt, CATCH_UP_S)
        self.target = self.target + (np.asarray(target) - self.target) * share
        self.zoom = 1 / (1 / self.zoom + (1 / zoom - 1 / self.zoom) * share)

    def __call__(self, points: ArrayLike) -> Floats:
        """Project any array of (x, y) points from metres to layout units."""
        return np.asarray(np.asarray(points, float) @ self._matrix + self._shift)

    def unproject(self, point: ArrayLike) -> Floats:
        return np.asarray((np.asarray(point) - self._shift) @ self._matrix / self.zoom**2)

    def near(self, points: Floats, margin_m: Floats | float = 0.0) -> NDArray[np.bool_]:
        """Which of `points` may be in sight."""
        beyond = np.abs(self(points) - self._size / 2) - self._size / 2
        return np.asarray(np.maximum(beyond[:, 0], beyond[:, 1]) / self.zoom < margin_m)


class Chase(View):
    """Follows a vehicle: on a road with its nose up, and in a cave with the world upright.

    Either way, left on the keys is left on the screen.
    """

    def __init__(self, vehicle: Vehicle, state: State, across: float = 0.5) -> None:
        self._upright = vehicle.terrain.side_view
        zoom = CAVE_ZOOM if self._upright else _zoom_at(state.speed)
        super().__init__((state.x, state.y), zoom, (across, 0.45 if self._upright else CAR_HEIGHT))
        self.heading, self._followed = vehicle.facing(state), self.target

    def follow(self, state: State, dt: float) -> None:
        now, behind = np.array([state.x, state.y]), self.target - self._followed
        if math.dist(now, self._followed) > 3 * state.speed * dt + 0.5:
            # A respawn: glide there instead of cutting.
            behind += self._followed - now
        self._followed, self.target = now, now + behind * math.exp(-dt / CATCH_UP_S)
        if not self._upright:
            turn = math.remainder(state.angle - self.heading, math.tau)
            self.heading += turn * _ease(dt, TURN_LAG_S)
            self.zoom += (_zoom_at(state.speed) - self.zoom) * _ease(dt, ZOOM_LAG_S)


def framing(points: Floats, width: float, height: float) -> tuple[Floats, float]:
    """The middle of the points, and the zoom at which they fill a box of this size."""
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, float(np.min((width, height) / np.maximum(high - low, 1.0)))


def between(before: State, after: State, share: float) -> State:
    """The pose to draw between two ticks."""
    return replace(
        after,
        x=before.x + (after.x - before.x) * share,
        y=before.y + (after.y - before.y) * share,
        angle=before.angle + (after.angle - before.angle) * share,
    )


def _zoom_at(speed: float) -> float:
    return ZOOM_AT_REST - ZOOM_LOST_PER_MPS * min(speed, 26)


def _ease(dt: float, lag_s: float) -> float:
    return 1 - math.exp(-dt / lag_s)
