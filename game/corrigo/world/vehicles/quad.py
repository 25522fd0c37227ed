"""A quadcopter seen from the side: two rotors under gravity, and a loop that holds its tilt."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from corrigo.kernels import kernel
from corrigo.names import Body
from corrigo.tracks.lane import Lane, index, point_at
from corrigo.tracks.terrain import CAVE
from corrigo.tracks.track import Floats, Track
from corrigo.world.gates import next_gate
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
from corrigo.world.vehicles.base import Fan, Finish, Vector, Vehicle, Words, WorldAxes, at_heights

DISPLACED_M, DISPLACED_MPS = 0.7, 0.5
RECOVERY_PER_S = 4.5

# The expert's settings, for the built-in quadcopter. For another, distances scale with its size,
# and speeds with the square root of that.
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

_ALL_ROUND_DEG = tuple(round(360 / 23 * i, 1) for i in range(1, 12))
_BOX = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_HULL = np.array(
    [(0.25, 0.01), (0.15, 0.14), (-0.15, 0.14), (-0.25, 0.01), (-0.15, -0.11), (0.15, -0.11)]
)


class Quad(Struct, Vehicle, frozen=True, tag="quad", tag_field="kind", forbid_unknown_fields=True):
    """Its actuators are the left and right rotors, each from 0 to 1 of its thrust limit.

    Steering sets the tilt, and the throttle adds to the thrust that would hover.
    """

    kind = "quad"
    terrain = CAVE
    words = Words(
        "quadcopter", "fledgling", "fly", "flies", "flying", "tilt", "thrust", ("Tilt", "Thrust"),
        up_down="climb, sink", start_key="an arrow",
        how="It hovers by itself. Left and Right tilt it, and Up and Down climb and sink.",
        first_tip="Tilt towards the green gate, and tilt back to stop.",
    )  # fmt: skip
    feel_names = ("vx_mps", "vy_mps", "tilt_rad", "spin_radps", "gate_cos", "gate_sin")
    feel_mirror = (-1, 1, -1, -1, -1, 1)
    world_axes = WorldAxes(vectors=((0, 1), (4, 5)), pushes=(-1, 1))
    sensor_options = {
        "rays": {"angles_deg": _ALL_ROUND_DEG, "reach_m": 16.0, "ice_ahead_m": ()},
        "camera": {"span_m": 14.0, "behind": 0.5},
    }
    samples = ("sample-quad",)
    harmonics = (0.5, 0.35, 0.3, 0.12, 0.1, 0.05)

    mass_kg: Annotated[float, Meta(ge=0.01, le=1000)] = 1.5
    length_m: Size = 1.0
    width_m: Size = 0.36
    """Its height, which is what it needs across a level tunnel."""
    gyration_m: Size = 0.2
    arm_m: Size = 0.36
    thrust_limit_g: Annotated[float, Meta(ge=0.001, le=20)] = 2.4
    rotor_lag_s: Annotated[float, Meta(ge=0.02, le=1)] = 0.03
    drag_per_s: Annotated[float, Meta(ge=0, le=10)] = 0.85
    max_tilt_rad: Annotated[float, Meta(ge=0.05, le=1.2)] = 0.55
    climb_g: Size = 0.6
    tilt_stiffness: Size = 60.0
    tilt_damping: Size = 12.5
    rays: Fan | UnsetType = UNSET

    @kernel
    def rest_actuators(self) -> Action:
        hover = min(1 / self.thrust_limit_g, 1.0)
        return hover, hover

    def action_meaning(self) -> dict[str, str | float]:
        return {
            "wanted_tilt_rad": f"steering * {self.max_tilt_rad:g}",
            "upward_acceleration_mps2": f"throttle * {self.climb_g * GRAVITY_MPS2:g}"
            f" - {self.drag_per_s:g} * vy_mps",
            "most_thrust_mps2": round(self.thrust_limit_g * GRAVITY_MPS2, 4),
            "tilt_lag_s": round(self.tilt_damping / self.tilt_stiffness, 4),
            "throttle_lag_s": self.rotor_lag_s,
        }

    def outline(self) -> list[tuple[float, float]]:
        x, y = self.length_m / 2, self.width_m / 2
        return [(x, y), (-x, y), (-x, 0.0), (-x / 2, -y), (x / 2, -y), (x, 0.0)]

    @kernel
    def rest_angle(self, heading: float) -> float:
        return 0.0

    @kernel
    def facing(self, state: AnyState) -> float:
        """Its sensors are on a gimbal and look straight up, so they do not give its tilt away."""
        return math.pi / 2

    def turn_rate(self, state: State) -> float:
        """Its spin tilts it, and does not bend its path."""
        return 0.0

    @kernel
    def feel(self, lane: Lane, state: AnyState) -> tuple[float, ...]:
        """Its velocity, tilt and spin, and the direction of the next gate."""
        x, y = point_at(lane, next_gate(lane, state.progress), 0.0)
        bearing = math.atan2(y - state.y, x - state.x)
        return state.vx, state.vy, state.angle, state.spin, math.cos(bearing), math.sin(bearing)

    @kernel
    def actuate(
        self, actuators: Action, action: Action, angle: float, speed: float, spin: float, dt: float
    ) -> Action:
        """The rotors `dt` later. The inner loop does not know the run's mass, only its own."""
        lift_g = (1 + self.climb_g * action[1]) / max(math.cos(angle), 0.5)
        turn = self.tilt_stiffness * (action[0] * self.max_tilt_rad - angle)
        turn -= self.tilt_damping * spin
        lean_g = turn * self.gyration_m**2 / self.arm_m / GRAVITY_MPS2
        left, right = actuators
        follow = dt / self.rotor_lag_s
        left += (0.5 + clip((lift_g - lean_g) / self.thrust_limit_g - 0.5, 0.5) - left) * follow
        right += (0.5 + clip((lift_g + lean_g) / self.thrust_limit_g - 0.5, 0.5) - right) * follow
        return left, right

    @kernel
    def accelerate(
        self, angle: float, velocity: Vector, spin: float, actuators: Action, around: Surroundings
    ) -> tuple[float, float, float]:
        left, right = actuators
        each = self.thrust_limit_g * GRAVITY_MPS2 / 2 / around.mass
        thrust, drag = (left + right) * each, self.drag_per_s / around.mass
        return (
            -thrust * math.sin(angle) + drag * (around.wind[0] - velocity[0]),
            thrust * math.cos(angle) + drag * (around.wind[1] - velocity[1]) - GRAVITY_MPS2,
            (right - left) * each * self.arm_m / self.gyration_m**2,
        )

    def speed_plan(self, track: Track) -> SpeedPlan:
        tempo = math.sqrt(self.size)
        limits = np.sqrt(CORNERING_MPS2 / np.maximum(np.abs(track.curvature), 1e-6))
        limits = np.minimum(limits, SPEED_PER_WIDTH * 2 * track.half_width / max(tempo, 1))
        limits = np.minimum(limits, TOP_SPEED_MPS * tempo)
        limits = slow_at_obstacles(track, limits, OBSTACLE_MPS * tempo, SWERVE_M * self.size)
        return SpeedPlan(track, limits, BRAKING_MPS2, BRAKING_MPS2)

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
        """Fly at a point ahead on the centre line, at a speed planned from the bends."""
        ahead = state.progress + LOOK_AHEAD_M * self.size + LOOK_AHEAD_S * norm(state.vx, state.vy)
        x, y = point_at(lane, ahead, self.expert_offset(lane, hazards, state, ahead))
        bearing = math.atan2(y - state.y, x - state.x)
        speed = effort * plan[index(lane, state.progress + LOOK_AHEAD_M * self.size)]
        vx, vy = speed * math.cos(bearing), speed * math.sin(bearing)

        # Tilting takes time, so it allows for the speed that its present tilt will still add.
        coming = -GRAVITY_MPS2 * math.tan(clip(state.angle)) - self.drag_per_s * state.vx
        ax = GAIN_PER_S * (vx - state.vx - TILT_LAG_S * coming) + self.drag_per_s * state.vx
        ay = GAIN_PER_S * (vy - state.vy) + self.drag_per_s * state.vy
        throttle = clip((state.mass * (1 + ay / GRAVITY_MPS2) - 1) / self.climb_g)
        lift = GRAVITY_MPS2 * (1 + self.climb_g * throttle) / state.mass
        return clip(-math.atan2(ax, lift) / self.max_tilt_rad), throttle

    def displaced(self, state: State, noise: Sequence[float], speed_share: float) -> State:
        """It can be off in any direction, and drifting in any."""
        return replace(
            state,
            x=state.x + DISPLACED_M * self.size * noise[0],
            y=state.y + DISPLACED_M * self.size * noise[1],
            vx=state.vx * speed_share + DISPLACED_MPS * math.sqrt(self.size) * noise[2],
            vy=state.vy * speed_share + DISPLACED_MPS * math.sqrt(self.size) * noise[3],
        )

    def pursue(self, state: State, target: Vector, speed: float) -> Vector:
        bearing = math.atan2(target[1] - state.y, target[0] - state.x)
        vx, vy = speed * math.cos(bearing), speed * math.sin(bearing)
        ax, ay = (
            RECOVERY_PER_S * (wanted - now) + self.drag_per_s * now
            for wanted, now in ((vx, state.vx), (vy, state.vy))
        )
        return -ax / GRAVITY_MPS2 / self.max_tilt_rad, ay / GRAVITY_MPS2 / self.climb_g

    def sprite(self, state: State, body: Body = "coupe") -> list[tuple[Floats, Finish]]:
        return _sprite(self, state.clock % 4)

    def dust(self, track: Track, state: State, scatter: Floats) -> Iterator[tuple[Floats, Floats]]:
        """The wash of each rotor."""
        for side, thrust in zip((-1, 1), state.actuators, strict=True):
            wash = [(side * self.length_m / 3, y * self.size) for y in (-0.1, -1.1)]
            (hub, below), spread = placed(wash, state), scatter * 0.35 * side * self.size
            yield hub, (below - hub) * 7 * thrust + spread + (state.vx, state.vy)

    def engine_note(self, state: State) -> tuple[float, float]:
        thrust = sum(state.actuators) / 2
        return 110 + 150 * thrust, 0.25 + 0.4 * thrust


@lru_cache(maxsize=16)
def _sprite(quad: Quad, phase: int) -> list[tuple[Floats, Finish]]:
    """`phase` is how far round the rotors are, from 0 to 3."""
    top, half = quad.width_m / quad.size / 2, quad.length_m / quad.size / 2
    parts: list[tuple[Floats, Finish]] = [(_BOX * (half - 0.15, 0.03) + (0, 0.02), "shade")]
    for side in (-1, 1):
        hub = np.array([side * (half - 0.17), top - 0.03])
        leg = np.array([(0.12, -0.05), (0.26, -top), (0.2, -top), (0.05, -0.05)])
        parts += [
            (leg * (side, 1), "metal"),
            (_BOX * (0.05, 0.075) + hub - (0, 0.095), "body"),
            (_BOX * (0.18, 0.022) + hub, "metal"),
            (_BOX * (0.05 + 0.04 * ((phase + side) % 4), 0.022) + hub, "white"),
        ]
    parts += [(_HULL, "shade"), (_HULL[:4], "body"), (_HULL * (0.5, 0.42) + (0, 0.01), "glass")]
    parts += [(_BOX * 0.02 + (side * 0.05, 0.02), "white") for side in (-1, 1)]
    return [(at_heights(shape * quad.size, 0.0), finish) for shape, finish in parts]
