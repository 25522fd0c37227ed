"""A car seen from above: two axles whose grip saturates, so it slides when pushed."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from corrigo.tracks.terrain import ROAD
from corrigo.tracks.track import Floats, Track
from corrigo.world.planning import SpeedPlan, slow_at_obstacles, wanted_offset
from corrigo.world.state import GRAVITY_MPS2, Action, Size, State, Surroundings, clip, placed
from corrigo.world.vehicles.base import Fan, Finish, Vector, Vehicle, Words, at_heights

# Below this speed slip angles lose their meaning, and the tyres act as dampers instead.
CRAWL_MPS = 4.0
SKID_FROM_MPS = 0.9
GEAR_MPS = 9.0
RECOVERY_PEDAL_PER_MPS = 0.25

# The expert's settings.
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


class Car(Struct, Vehicle, frozen=True, tag="car", tag_field="kind", forbid_unknown_fields=True):
    """Its actuators are the steering wheel and the pedal, each from -1 to 1."""

    kind = "car"
    terrain = ROAD
    words = Words("car")
    feel_names = ("forward_speed_mps", "side_slip_mps", "yaw_rate_radps")
    feel_mirror = (1, -1, -1)
    action_correlated = (False, True, True)
    samples = ("sample-cloned", "sample-corrected")

    mass_kg: Annotated[float, Meta(ge=1, le=100_000)] = 900.0
    length_m: Size = 3.8
    width_m: Size = 1.8
    wheelbase_m: Size = 2.4
    gyration_m: Size = 1.1
    grip: Size = 1.3
    """Tyre friction: the most acceleration that the road gives, in g."""
    peak_slip_rad: Size = 0.1
    rear_bias: Size = 1.35
    """The rear tyres are this much stronger, so at the limit it runs wide instead of spinning."""
    engine_mps2: Size = 8.0
    brake_mps2: Size = 10.0
    top_speed_mps: Size = 28.0
    reverse_mps: Size = 4.0
    coast_per_s: Size = 0.08
    side_drag_per_s: Size = 0.12
    lock_rad: Size = 0.55
    lock_grip: Size = 1.15
    """At speed, full lock asks for this multiple of the grip."""
    steering_lag_s: Size = 0.16
    steering_rate_per_s: Size = 7.0
    pedal_lag_s: Size = 0.08
    steering_only: bool = False
    """The throttle is ignored, and the car holds `cruise_mps`."""
    cruise_mps: Size = 9.0
    rays: Fan | UnsetType = UNSET

    def outline(self) -> list[tuple[float, float]]:
        """The body's corners, the nose along +x."""
        x, y, cut = self.length_m / 2, self.width_m / 2, self.width_m / 5
        left = [(x, y - cut), (x - cut, y), (cut - x, y), (-x, y - cut)]
        return left + [(px, -py) for px, py in reversed(left)]

    @property
    def axes(self) -> int:
        return 1 if self.steering_only else 2

    def expert(self, track: Track, effort: float) -> "CarExpert":
        return CarExpert(track, self, effort)

    def lock_at(self, speed: float) -> float:
        """The wheels' angle at full steering. It eases with speed, so a tap is never a spin."""
        needed = self.wheelbase_m * self.lock_grip * self.grip * GRAVITY_MPS2
        needed = needed / (speed * speed if speed * speed > 1 else 1.0) + self.peak_slip_rad / 4
        return needed if needed < self.lock_rad else self.lock_rad

    def motion(self, state: State) -> tuple[float, ...]:
        """Forward speed, side slip to the left, and yaw rate."""
        cos, sin = math.cos(state.angle), math.sin(state.angle)
        return state.vx * cos + state.vy * sin, state.vy * cos - state.vx * sin, state.spin

    def feel(self, track: Track, state: State) -> tuple[float, ...]:
        return self.motion(state)

    def actuate(
        self, actuators: Action, action: Action, angle: float, speed: float, spin: float, dt: float
    ) -> Action:
        """The actuators `dt` later. They lag, so that on average taps steer by their share."""
        wheel, pedal = actuators
        rate = clip((action[0] - wheel) / self.steering_lag_s, self.steering_rate_per_s)
        throttle = clip(self.cruise_mps - speed) if self.steering_only else action[1]
        return wheel + rate * dt, pedal + (throttle - pedal) * dt / self.pedal_lag_s

    def accelerate(
        self, angle: float, velocity: Vector, spin: float, actuators: Action, around: Surroundings
    ) -> tuple[float, float, float]:
        cos, sin = math.cos(angle), math.sin(angle)
        vx, vy = velocity
        forward, side = vx * cos + vy * sin, vy * cos - vx * sin
        steer = actuators[0] * self.lock_at(forward)
        steer_cos, steer_sin = math.cos(steer), math.sin(steer)
        arm = self.wheelbase_m / 2
        limit = self.grip * around.grip * GRAVITY_MPS2
        speed = abs(forward)
        stiffness = 1 / ((speed if speed > CRAWL_MPS else CRAWL_MPS) * self.peak_slip_rad)

        front_slip = (side + spin * arm) * steer_cos - forward * steer_sin
        front = -limit / 2 * math.tanh(front_slip * stiffness)
        rear = -limit / 2 * self.rear_bias * math.tanh((side - spin * arm) * stiffness)
        along = self._drive(forward, actuators[1]) / around.mass - front * steer_sin
        across = front * steer_cos + rear
        # One budget of grip for both: braking in a bend costs cornering.
        asked = math.hypot(along, across)
        share = limit / asked if asked > limit else 1.0
        turn = share * (front * steer_cos - rear) * arm / self.gyration_m**2

        along = along * share - self.coast_per_s * forward
        side_wind = around.wind[1] * cos - around.wind[0] * sin - side
        across = across * share + self.side_drag_per_s * side_wind / around.mass
        return along * cos - across * sin, along * sin + across * cos, turn

    def pursue(self, state: State, target: Vector, speed: float) -> Vector:
        dx, dy = target[0] - state.x, target[1] - state.y
        curvature = 2 * math.sin(math.atan2(dy, dx) - state.angle) / max(math.hypot(dx, dy), 1.0)
        steering = math.atan(curvature * self.wheelbase_m) / self.lock_at(state.speed)
        return steering, RECOVERY_PEDAL_PER_MPS * (speed - state.speed)

    def sprite(self, state: State) -> list[tuple[Floats, Finish]]:
        return _sprite(self, round(state.actuators[0], 1), state.actuators[1] < -0.2)

    def tyre_marks(self, state: State) -> Floats | None:
        forward, side, _ = self.motion(state)
        skids = abs(side) > SKID_FROM_MPS or (state.actuators[1] < -0.9 and forward > 8)
        rear = [(-self.wheelbase_m / 2, s * self.width_m * 0.42) for s in (1, -1)]
        return placed(rear, state) if skids else None

    def dust(self, track: Track, state: State, scatter: Floats) -> Iterator[tuple[Floats, Floats]]:
        _, offset = track.locate(state.x, state.y, state.progress)
        on_verge = track.half_width_at(state.progress) - abs(offset) < self.width_m
        pulls_away = state.actuators[1] > 0.7 and state.speed < 7
        if pulls_away or (state.speed > 5 and (on_verge or self.tyre_marks(state) is not None)):
            wheel = -self.length_m / 2, self.width_m * (0.4 if state.clock % 2 else -0.4)
            yield placed(wheel, state), scatter * 1.2

    def engine_note(self, state: State) -> tuple[float, float]:
        gear, revs = divmod(state.speed / GEAR_MPS, 1)
        return 48 + 20 * gear + 52 * revs, 0.45 + 0.3 * max(state.actuators[1], 0)

    def _drive(self, forward: float, pedal: float) -> float:
        if pedal >= 0:
            drag = self.coast_per_s * self.top_speed_mps
            fade = forward / self.top_speed_mps if forward > 0 else 0.0
            return pedal * (self.engine_mps2 - (self.engine_mps2 - drag) * fade**2)
        if forward > 0:
            return pedal * self.brake_mps2
        return pedal * self.engine_mps2 / 2 * (1 + forward / self.reverse_mps)


class CarExpert:
    """Pure pursuit of the centre line, at a speed planned from the bends."""

    def __init__(self, track: Track, car: Car, effort: float = 1.0) -> None:
        self._track, self._car, self._effort = track, car, effort
        cornering = CORNERING_SHARE * car.grip * track.grip * GRAVITY_MPS2
        # On ice a gust takes a good part of the grip.
        gust_mps2 = (track.grip < 1) * car.side_drag_per_s * track.spec.gust_mps
        cornering = np.maximum(cornering - gust_mps2, cornering / 2)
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


@lru_cache(maxsize=64)
def _sprite(car: Car, steering: float, braking: bool) -> list[tuple[Floats, Finish]]:
    """Its points are first given in halves of the car's length and width."""

    def level(z: float, *left: tuple[float, float]) -> Floats:
        return at_heights([*left, *((x, -y) for x, y in left)], z)

    def solid(*levels: Floats) -> Floats:
        return np.asarray(
            np.vstack(levels) * (car.length_m / 2, car.width_m / 2, car.width_m / 1.8)
        )

    body = (1, 0.55), (0.86, 0.84), (0.2, 0.94), (-0.8, 0.94), (-1, 0.76)
    deck, roof = level(0.66, *body), level(1.22, (0.08, 0.56), (-0.42, 0.56))
    wing = level(1.02, (-0.84, 0.96), (-1.04, 0.96))
    parts: list[tuple[Floats, Finish]] = []
    for side in (1, -1):
        for axle, turn in ((1, steering * 0.45), (-1, 0.0)):
            tyre = np.vstack(
                [level(0, (0.2, 0.16), (-0.2, 0.16)), level(0.5, (0.36, 0.16), (-0.36, 0.16))]
            )
            tyre[:, :2] = tyre[:, :2] @ [
                [np.cos(turn), np.sin(turn)],
                [-np.sin(turn), np.cos(turn)],
            ]
            parts.append(
                (
                    tyre + np.array([axle * car.wheelbase_m, side * car.width_m * 0.94, 0]) / 2,
                    "black",
                )
            )
    parts += [(solid(level(0.2, *body), deck), "shade"), (solid(deck), "body")]
    parts.append((solid(level(0.66, (1, 0.16), (-1, 0.16))), "white"))
    for side in (1, -1):
        lamp = at_heights([(0.98, 0.4), (0.86, 0.78), (0.76, 0.76), (0.86, 0.4)], 0.66)
        tail = at_heights([(-1, 0.34), (-1, 0.78)], 0.62, 0.3 if braking else 0.5)
        parts += [(solid(lamp * (1, side, 1)), "white"), (solid(tail * (1, side, 1)), "warning")]
    parts.append((solid(level(0.66, (0.42, 0.72), (-0.68, 0.74)), roof), "glass"))
    return [*parts, (solid(roof), "tint"), (solid(wing, wing - (0, 0, 0.06)), "tint")]
