"""A car seen from above: two axles whose grip saturates, so it slides when pushed."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from corrigo.kernels import kernel
from corrigo.names import Body
from corrigo.tracks.lane import Lane, index, point_at, sample_at
from corrigo.tracks.terrain import ROAD
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import Hazards
from corrigo.world.planning import SpeedPlan, slow_at_obstacles, wanted_offset
from corrigo.world.state import (
    GRAVITY_MPS2,
    Action,
    AnyState,
    Size,
    State,
    Surroundings,
    clip,
    norm,
    placed,
)
from corrigo.world.vehicles.base import Fan, Finish, Vector, Vehicle, Words
from corrigo.world.vehicles.bodies import car_sprite

# Below this speed slip angles lose their meaning, and the tyres act as dampers instead.
CRAWL_MPS = 4.0
SKID_FROM_MPS = 0.9
GEAR_MPS = 9.0
RECOVERY_PEDAL_PER_MPS = 0.25

# The expert's settings, for the built-in car. For another, distances scale with its size, and
# speeds and times with the square root of that.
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
ROLLING_MPS = 3.0


class Car(Struct, Vehicle, frozen=True, tag="car", tag_field="kind", forbid_unknown_fields=True):
    """Its actuators are the steering wheel and the pedal, each from -1 to 1."""

    kind = "car"
    terrain = ROAD
    words = Words("car")
    feel_names = ("forward_speed_mps", "side_slip_mps", "yaw_rate_radps")
    feel_mirror = (1, -1, -1)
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

    def response_rates(self) -> dict[str, float]:
        tyres = self.grip * GRAVITY_MPS2 * (1 + self.rear_bias) / 2 / CRAWL_MPS / self.peak_slip_rad
        yaw = tyres * (self.wheelbase_m / 2 / self.gyration_m) ** 2
        return {
            "grip, rear_bias and peak_slip_rad": tyres,
            "grip, rear_bias, peak_slip_rad, wheelbase_m and gyration_m": yaw,
            "engine_mps2 and top_speed_mps": 2 * self.engine_mps2 / self.top_speed_mps,
            "engine_mps2 and reverse_mps": self.engine_mps2 / 2 / self.reverse_mps,
        }

    def action_meaning(self) -> dict[str, str | float]:
        v, engine, top = self.feel_names[0], self.engine_mps2, self.top_speed_mps
        eased = self.wheelbase_m * self.lock_grip * self.grip * GRAVITY_MPS2
        lock = f"min({self.lock_rad:g}, {eased:g} / max({v}**2, 1) + {self.peak_slip_rad / 4:g})"
        cruise = f"max(-1, min({self.cruise_mps:g} - abs({v}), 1))"
        pedal, fade = cruise if self.steering_only else "throttle", engine - self.coast_per_s * top
        push = (
            f"{engine:g} - {fade:g} * (max({v}, 0) / {top:g})**2 if {pedal} >= 0 "
            f"else {self.brake_mps2:g} if {v} > 0 "
            f"else {engine / 2:g} * (1 + {v} / {self.reverse_mps:g})"
        )
        return {
            "steering_angle_rad": f"steering * {lock}",
            "acceleration_mps2": f"{pedal} * ({push}) - {self.coast_per_s:g} * {v}",
            "most_acceleration_mps2": round(self.grip * GRAVITY_MPS2, 4),
            "steering_lag_s": self.steering_lag_s,
            "most_steering_per_s": self.steering_rate_per_s,
            "throttle_lag_s": self.pedal_lag_s,
        }

    @kernel
    def lock_at(self, speed: float) -> float:
        """The wheels' angle at full steering. It eases with speed, so a tap is never a spin."""
        needed = self.wheelbase_m * self.lock_grip * self.grip * GRAVITY_MPS2
        needed = needed / max(speed * speed, 1.0) + self.peak_slip_rad / 4
        return min(needed, self.lock_rad)

    @kernel
    def motion(self, state: AnyState) -> tuple[float, float, float]:
        """Forward speed, side slip to the left, and yaw rate."""
        cos, sin = math.cos(state.angle), math.sin(state.angle)
        return state.vx * cos + state.vy * sin, state.vy * cos - state.vx * sin, state.spin

    @kernel
    def feel(self, lane: Lane, state: AnyState) -> tuple[float, ...]:
        return self.motion(state)

    @kernel
    def actuate(
        self, actuators: Action, action: Action, angle: float, speed: float, spin: float, dt: float
    ) -> Action:
        """The actuators `dt` later. They lag, so that on average taps steer by their share."""
        wheel, pedal = actuators
        rate = clip((action[0] - wheel) / self.steering_lag_s, self.steering_rate_per_s)
        throttle = clip(self.cruise_mps - speed) if self.steering_only else action[1]
        return wheel + rate * dt, pedal + (throttle - pedal) * dt / self.pedal_lag_s

    @kernel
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
        stiffness = 1 / (max(abs(forward), CRAWL_MPS) * self.peak_slip_rad)

        front_slip = (side + spin * arm) * steer_cos - forward * steer_sin
        front = -limit / 2 * math.tanh(front_slip * stiffness)
        rear = -limit / 2 * self.rear_bias * math.tanh((side - spin * arm) * stiffness)
        along = self.driving_force(forward, actuators[1]) / around.mass - front * steer_sin
        across = front * steer_cos + rear
        # One budget of grip for both: braking in a bend costs cornering.
        asked = norm(along, across)
        share = limit / asked if asked > limit else 1.0
        turn = share * (front * steer_cos - rear) * arm / self.gyration_m**2

        along = along * share - self.coast_per_s * forward
        side_wind = around.wind[1] * cos - around.wind[0] * sin - side
        across = across * share + self.side_drag_per_s * side_wind / around.mass
        return along * cos - across * sin, along * sin + across * cos, turn

    @kernel
    def driving_force(self, forward: float, pedal: float) -> float:
        """The push of the engine or the brakes, per kilogram."""
        if pedal >= 0:
            drag = self.coast_per_s * self.top_speed_mps
            fade = forward / self.top_speed_mps if forward > 0 else 0.0
            return pedal * (self.engine_mps2 - (self.engine_mps2 - drag) * fade**2)
        if forward > 0:
            return pedal * self.brake_mps2
        return pedal * self.engine_mps2 / 2 * (1 + forward / self.reverse_mps)

    def speed_plan(self, track: Track) -> SpeedPlan:
        cornering = CORNERING_SHARE * self.grip * track.grip * GRAVITY_MPS2
        # On ice a gust takes a good part of the grip.
        gust_mps2 = np.where(track.grip < 1, self.side_drag_per_s * track.spec.gust_mps, 0)
        cornering, tempo = np.maximum(cornering - gust_mps2, cornering / 2), math.sqrt(self.size)
        limits = np.sqrt(cornering / np.maximum(np.abs(track.curvature), 1e-6))
        limits = np.minimum(limits, SPEED_PER_WIDTH * 2 * track.half_width / tempo)
        limits = np.minimum(limits, TOP_SPEED_SHARE * self.top_speed_mps)
        limits = slow_at_obstacles(track, limits, OBSTACLE_MPS * tempo, SWERVE_M * self.size)
        if self.steering_only:
            limits[:] = self.cruise_mps
        braking, thrust = BRAKING_SHARE * self.brake_mps2, self.engine_mps2 / 2
        return SpeedPlan(track, limits, braking, thrust, track.grip)

    @kernel
    def expert_offset(
        self, lane: Lane, hazards: Hazards, state: AnyState, progress: float
    ) -> float:
        berth_m, lead_m = BERTH_M * self.size, SWERVE_M * self.size
        return wanted_offset(lane, hazards, state, progress, berth_m, lead_m)

    @kernel
    def expert_action(
        self, lane: Lane, hazards: Hazards, plan: Sequence[float], state: AnyState, effort: float
    ) -> Action:
        """Pure pursuit of the centre line, at a speed planned from the bends."""
        (forward, _, spin), tempo = self.motion(state), math.sqrt(self.size)
        pace, is_rolling = max(forward, tempo), forward > ROLLING_MPS * tempo
        grip = state.grip * sample_at(lane, state.progress).grip
        ahead = state.progress + LOOK_AHEAD_M * self.size
        ahead += LOOK_AHEAD_S * tempo * pace / math.sqrt(min(grip, 1.0))
        x, y = point_at(lane, ahead, self.expert_offset(lane, hazards, state, ahead))
        dx, dy = x - state.x, y - state.y
        course = math.atan2(state.vy, state.vx) if is_rolling else state.angle
        bearing = math.atan2(dy, dx) - course
        bearing = clip(bearing - 2 * math.pi * round(bearing / (2 * math.pi)), math.pi / 2)
        curvature = 2 * math.sin(bearing) / max(norm(dx, dy), self.size)
        if is_rolling:
            curvature += YAW_DAMPING * (curvature - spin / pace)
        share_of_grip = curvature * pace**2 / (self.grip * grip * GRAVITY_MPS2)
        wheels_rad = (
            math.atan(curvature * self.wheelbase_m) + share_of_grip * self.peak_slip_rad / 3
        )
        steering = wheels_rad / self.lock_at(forward)

        # Out of steering, as in a gust on a fast bend, only slowing tightens the line.
        effort = min(effort, max(1 / max(abs(steering), 1.0), LEAST_EFFORT))
        planned = plan[index(lane, state.progress + PEDAL_LEAD_S * tempo * pace)]
        target = effort * planned * math.sqrt(min(state.grip, 1.0))
        pedal = PEDAL_PER_MPS / tempo * (target - forward) + 0.2
        return clip(steering), clip(pedal, min(2 * grip, 1.0))

    def pursue(self, state: State, target: Vector, speed: float) -> Vector:
        dx, dy = target[0] - state.x, target[1] - state.y
        curvature = 2 * math.sin(math.atan2(dy, dx) - state.angle) / max(norm(dx, dy), self.size)
        steering = math.atan(curvature * self.wheelbase_m) / self.lock_at(state.speed)
        return steering, RECOVERY_PEDAL_PER_MPS * (speed - state.speed)

    def sprite(self, state: State, body: Body = "coupe") -> list[tuple[Floats, Finish]]:
        size = self.length_m, self.width_m, self.wheelbase_m, self.size
        return car_sprite(body, *size, round(state.actuators[0], 1), state.actuators[1] < -0.2)

    def tyre_marks(self, state: State) -> Floats | None:
        forward, side, _ = self.motion(state)
        tempo, brakes = math.sqrt(self.size), state.actuators[1] < -0.9
        skids = abs(side) > SKID_FROM_MPS * tempo or (brakes and forward > 8 * tempo)
        rear = [(-self.wheelbase_m / 2, s * self.width_m * 0.42) for s in (1, -1)]
        return placed(rear, state) if skids else None

    def dust(self, track: Track, state: State, scatter: Floats) -> Iterator[tuple[Floats, Floats]]:
        _, offset = track.locate(state.x, state.y, state.progress)
        on_verge = track.half_width_at(state.progress) - abs(offset) < self.width_m
        pace = state.speed / math.sqrt(self.size)
        pulls_away = state.actuators[1] > 0.7 and pace < 7
        if pulls_away or (pace > 5 and (on_verge or self.tyre_marks(state) is not None)):
            wheel = -self.length_m / 2, self.width_m * (0.4 if state.clock % 2 else -0.4)
            yield placed(wheel, state), scatter * 1.2 * self.size

    def engine_note(self, state: State) -> tuple[float, float]:
        gear, revs = divmod(state.speed / math.sqrt(self.size) / GEAR_MPS, 1)
        return 48 + 20 * gear + 52 * revs, 0.45 + 0.3 * max(state.actuators[1], 0)
