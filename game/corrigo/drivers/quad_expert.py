"""`expert` for the quadcopter: it flies at a point ahead, at a speed planned from the bends."""

import math

import numpy as np

from corrigo.drivers.line import wanted_offset
from corrigo.drivers.pace import SpeedPlan, slow_at_obstacles
from corrigo.tracks.track import Track
from corrigo.world.quad import Quad
from corrigo.world.state import GRAVITY_MPS2, Action, State, clip

TOP_SPEED_MPS = 5.2
CORNERING_MPS2 = 2.6
BRAKING_MPS2 = 2.0
SPEED_PER_WIDTH = 1.15
OBSTACLE_MPS = 3.2
LOOK_AHEAD_M = 1.0
LOOK_AHEAD_S = 0.5
GAIN_PER_S = 2.6
TILT_LAG_S = 0.15
BERTH_M = 2.1
SWERVE_M = 4.0


class QuadExpert:
    """An analog controller that sees the true state. `effort` scales its speed."""

    def __init__(self, track: Track, quad: Quad, effort: float = 1.0) -> None:
        self._track, self._quad, self._effort = track, quad, effort
        limits = np.sqrt(CORNERING_MPS2 / np.maximum(np.abs(track.curvature), 1e-6))
        limits = np.minimum(limits, SPEED_PER_WIDTH * 2 * track.half_width).clip(max=TOP_SPEED_MPS)
        limits = slow_at_obstacles(track, limits, OBSTACLE_MPS, SWERVE_M)
        self.plan = SpeedPlan(track, limits, BRAKING_MPS2, BRAKING_MPS2)

    def offset_at(self, state: State, progress: float) -> float:
        return wanted_offset(self._track, state, progress, BERTH_M, SWERVE_M)

    def act(self, state: State) -> Action:
        quad = self._quad
        ahead = state.progress + LOOK_AHEAD_M + LOOK_AHEAD_S * state.speed
        x, y, _ = self._track.place(ahead, self.offset_at(state, ahead))
        bearing = math.atan2(y - state.y, x - state.x)
        speed = self._effort * self.plan.speed_at(state.progress + 1.0)
        vx, vy = speed * math.cos(bearing), speed * math.sin(bearing)

        # Tilting takes time, so it allows for the speed that its present tilt will still add.
        coming = -GRAVITY_MPS2 * math.tan(clip(state.angle)) - quad.drag_per_s * state.vx
        ax = GAIN_PER_S * (vx - state.vx - TILT_LAG_S * coming) + quad.drag_per_s * state.vx
        ay = GAIN_PER_S * (vy - state.vy) + quad.drag_per_s * state.vy
        throttle = clip((state.mass * (1 + ay / GRAVITY_MPS2) - 1) / quad.climb_g)
        lift = GRAVITY_MPS2 * (1 + quad.climb_g * throttle) / state.mass
        return clip(-math.atan2(ax, lift) / quad.max_tilt_rad), throttle
