"""A quadcopter seen from the side: two rotors under gravity, and a loop that holds its tilt."""

import math
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from corrigo.names import VehicleName
from corrigo.tracks.track import Track
from corrigo.world.gates import next_gate
from corrigo.world.state import GRAVITY_MPS2, Action, Size, State, Surroundings, clip


class Quad(Struct, frozen=True, tag="quad", tag_field="kind", forbid_unknown_fields=True):
    """Its actuators are the left and right rotors, each from 0 to 1 of its thrust limit.

    Steering sets the tilt, and the throttle adds to the thrust that would hover.
    """

    kind: ClassVar[VehicleName] = "quad"
    noun: ClassVar[str] = "quadcopter"
    steering_only: ClassVar[bool] = False
    feel_mirror: ClassVar[tuple[float, ...]] = (-1, 1, -1, -1, -1, 1)
    feel_echoes: ClassVar[tuple[bool, ...]] = (False, False, True, True, False, False)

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

    @property
    def rest_actuators(self) -> Action:
        hover = min(1 / self.thrust_limit_g, 1.0)
        return hover, hover

    def outline(self) -> list[tuple[float, float]]:
        x, y = self.length_m / 2, self.width_m / 2
        return [(x, y), (-x, y), (-x, 0.0), (-x / 2, -y), (x / 2, -y), (x, 0.0)]

    def rest_angle(self, heading: float) -> float:
        return 0.0

    def facing(self, state: State) -> float:
        """Its sensors are on a gimbal and look straight up, so they do not give its tilt away."""
        return math.pi / 2

    def feel(self, track: Track, state: State) -> tuple[float, ...]:
        """Its velocity, tilt and spin, and the direction of the next gate."""
        x, y, _ = track.place(next_gate(track, state.progress))
        bearing = math.atan2(y - state.y, x - state.x)
        return state.vx, state.vy, state.angle, state.spin, math.cos(bearing), math.sin(bearing)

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

    def accelerate(
        self,
        angle: float,
        velocity: tuple[float, float],
        spin: float,
        actuators: Action,
        around: Surroundings,
    ) -> tuple[float, float, float]:
        """Acceleration along the world's x and y, and of the spin."""
        left, right = actuators
        each = self.thrust_limit_g * GRAVITY_MPS2 / 2 / around.mass
        thrust, drag = (left + right) * each, self.drag_per_s / around.mass
        return (
            -thrust * math.sin(angle) + drag * (around.wind[0] - velocity[0]),
            thrust * math.cos(angle) + drag * (around.wind[1] - velocity[1]) - GRAVITY_MPS2,
            (right - left) * each * self.arm_m / self.gyration_m**2,
        )
