"""The chase view: from metres in the world to layout units on the canvas."""

import math

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.world.state import State
from corrigo.world.vehicles import Vehicle

TURN_LAG_S = 0.28
ZOOM_LAG_S = 0.9
CATCH_UP_S = 0.2
ZOOM_AT_REST = 14.0
ZOOM_LOST_PER_MPS = 0.21
CAVE_ZOOM = 40.0
CAR_HEIGHT = 0.68
"""How far down the window the car sits, to leave room for the road ahead."""


class View:
    """Follows a car with its nose up, and a quadcopter with the world upright.

    Either way, left on the keys is left on the screen.
    """

    def __init__(self, vehicle: Vehicle, state: State, across: float = 0.5) -> None:
        self._vehicle, self._upright = vehicle, vehicle.kind == "quad"
        self.zoom = CAVE_ZOOM if self._upright else _zoom_at(state.speed)
        """Layout units a metre."""
        self._anchor = across, 0.45 if self._upright else CAR_HEIGHT
        self._target = np.array([state.x, state.y])
        self._behind = np.zeros(2)
        self._heading = vehicle.facing(state)
        self._matrix, self._shift, self._size = np.eye(2), np.zeros(2), np.zeros(2)
        self.middle, self.radius_m = self._target, 0.0
        """The circle of the world that holds all that can be seen."""

    def follow(self, state: State, dt: float) -> None:
        target = np.array([state.x, state.y])
        if math.dist(target, self._target) > 3 * state.speed * dt + 0.5:
            # A respawn: glide there instead of cutting.
            self._behind += self._target - target
        self._target = target
        self._behind *= math.exp(-dt / CATCH_UP_S)
        if self._upright:
            return
        self._heading += math.remainder(state.angle - self._heading, math.tau) * _ease(
            dt, TURN_LAG_S
        )
        self.zoom += (_zoom_at(state.speed) - self.zoom) * _ease(dt, ZOOM_LAG_S)

    def aim(self, canvas: Canvas) -> None:
        """Call this once a frame, before drawing."""
        cos, sin = math.cos(self._heading), math.sin(self._heading)
        self._matrix = np.array([[sin, -cos], [-cos, -sin]]) * self.zoom
        self._size = size = np.array([canvas.width, canvas.height])
        self._shift = size * self._anchor - (self._target + self._behind) @ self._matrix
        self.middle = (size / 2 - self._shift) @ self._matrix / self.zoom**2
        self.radius_m = math.hypot(*size) / 2 / self.zoom

    def __call__(self, points: ArrayLike) -> Floats:
        """Any array whose last axis is (x, y)."""
        return np.asarray(np.asarray(points, float) @ self._matrix + self._shift)

    def near(self, points: Floats, margin_m: ArrayLike = 0.0) -> NDArray[np.bool_]:
        """Which of `points` may be in sight."""
        beyond = (np.abs(self(points) - self._size / 2) - self._size / 2).max(axis=1)
        return np.asarray(beyond / self.zoom < margin_m)


def between(before: State, after: State, share: float) -> State:
    """The pose to draw between two ticks."""
    return replace(
        after,
        x=before.x + (after.x - before.x) * share,
        y=before.y + (after.y - before.y) * share,
        angle=before.angle + (after.angle - before.angle) * share,
    )


def placed(points: ArrayLike, state: State) -> Floats:
    """From the vehicle's own frame to the world."""
    cos, sin = math.cos(state.angle), math.sin(state.angle)
    turned = np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]])
    return np.asarray(turned + np.array([state.x, state.y]))


def _zoom_at(speed: float) -> float:
    return ZOOM_AT_REST - ZOOM_LOST_PER_MPS * min(speed, 26)


def _ease(dt: float, lag_s: float) -> float:
    return 1 - math.exp(-dt / lag_s)
