"""`expert` for the car: pure pursuit of the centre line, at a speed planned from the bends."""

import math

import numpy as np

from corrigo.drivers.line import wanted_offset
from corrigo.drivers.pace import SpeedPlan, slow_at_obstacles
from corrigo.tracks.track import Track
from corrigo.world.car import Car
from corrigo.world.state import GRAVITY_MPS2, Action, State, clip

CORNERING_SHARE = 0.8
BRAKING_SHARE = 0.65
TOP_SPEED_SHARE = 0.95
SPEED_PER_WIDTH = 3.5
LOOK_AHEAD_M = 2.5
LOOK_AHEAD_S = 0.44
YAW_DAMPING = 0.4
PEDAL_PER_MPS = 0.45
PEDAL_LEAD_S = 0.3
LEAST_EFFORT = 0.85
OBSTACLE_MPS = 13.0
BERTH_M = 2.6
SWERVE_M = 7.0


class CarExpert:
    """An analog controller that sees the true state. `effort` scales its speed."""

    def __init__(self, track: Track, car: Car, effort: float = 1.0) -> None:
        self._track, self._car, self._effort = track, car, effort
        cornering = CORNERING_SHARE * car.grip * track.grip * GRAVITY_MPS2
        limits = np.sqrt(cornering / np.maximum(np.abs(track.curvature), 1e-6))
        limits = np.minimum(limits, SPEED_PER_WIDTH * 2 * track.half_width)
        limits = np.minimum(limits, TOP_SPEED_SHARE * car.top_speed_mps)
        limits = slow_at_obstacles(track, limits, OBSTACLE_MPS, SWERVE_M)
        if car.steering_only:
            limits[:] = car.cruise_mps
        braking, thrust = BRAKING_SHARE * car.brake_mps2, car.engine_mps2 / 2
        self.plan = SpeedPlan(track, limits, braking, thrust, track.grip)

    def offset_at(self, state: State, progress: float) -> float:
        return wanted_offset(self._track, state, progress, BERTH_M, SWERVE_M)

    def act(self, state: State) -> Action:
        car = self._car
        forward, _, spin = car.motion(state)
        pace = max(forward, 1.0)
        grip = state.grip * self._track.grip_at(state.progress)
        ahead = state.progress + LOOK_AHEAD_M + LOOK_AHEAD_S * pace / math.sqrt(min(grip, 1.0))
        x, y, _ = self._track.place(ahead, self.offset_at(state, ahead))
        dx, dy = x - state.x, y - state.y
        course = math.atan2(state.vy, state.vx) if forward > 3 else state.angle
        bearing = clip(math.remainder(math.atan2(dy, dx) - course, math.tau), math.pi / 2)
        curvature = 2 * math.sin(bearing) / max(math.hypot(dx, dy), 1.0)
        if forward > 3:
            curvature += YAW_DAMPING * (curvature - spin / pace)
        understeer = curvature * pace**2 / (car.grip * grip * GRAVITY_MPS2) * car.peak_slip_rad / 3
        steering = (math.atan(curvature * car.wheelbase_m) + understeer) / car.lock_at(forward)

        # Out of steering, as in a gust on a fast bend, only slowing tightens the line.
        effort = min(self._effort, max(1 / max(abs(steering), 1.0), LEAST_EFFORT))
        planned = self.plan.speed_at(state.progress + PEDAL_LEAD_S * pace)
        target = effort * planned * math.sqrt(min(state.grip, 1.0))
        return clip(steering), clip(PEDAL_PER_MPS * (target - forward) + 0.2, min(2 * grip, 1.0))
