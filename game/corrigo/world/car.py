"""A car seen from above: two axles whose grip saturates, so it slides when pushed."""

import math
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from corrigo.names import VehicleName
from corrigo.tracks.track import Track
from corrigo.world.state import GRAVITY_MPS2, Action, Size, State, Surroundings, clip

# Below this speed slip angles lose their meaning, and the tyres act as dampers instead.
CRAWL_MPS = 4.0


class Car(Struct, frozen=True, tag="car", tag_field="kind", forbid_unknown_fields=True):
    """Its actuators are the steering wheel and the pedal, each from -1 to 1."""

    kind: ClassVar[VehicleName] = "car"
    noun: ClassVar[str] = "car"
    rest_actuators: ClassVar[Action] = (0.0, 0.0)
    feel_mirror: ClassVar[tuple[float, ...]] = (1, -1, -1)
    feel_echoes: ClassVar[tuple[bool, ...]] = (False, True, True)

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

    def outline(self) -> list[tuple[float, float]]:
        """The body's corners, the nose along +x."""
        x, y, cut = self.length_m / 2, self.width_m / 2, self.width_m / 5
        left = [(x, y - cut), (x - cut, y), (cut - x, y), (-x, y - cut)]
        return left + [(px, -py) for px, py in reversed(left)]

    def rest_angle(self, heading: float) -> float:
        return heading

    def facing(self, state: State) -> float:
        return state.angle

    def lock_at(self, speed: float) -> float:
        """The wheels' angle at full steering. It eases with speed, so a tap is never a spin."""
        needed = self.wheelbase_m * self.lock_grip * self.grip * GRAVITY_MPS2 / max(speed**2, 1.0)
        return min(self.lock_rad, needed + self.peak_slip_rad / 4)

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
        self,
        angle: float,
        velocity: tuple[float, float],
        spin: float,
        actuators: Action,
        around: Surroundings,
    ) -> tuple[float, float, float]:
        """Acceleration along the world's x and y, and of the spin."""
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
        along = self._drive(forward, actuators[1]) / around.mass - front * steer_sin
        across = front * steer_cos + rear
        # One budget of grip for both: braking in a bend costs cornering.
        share = limit / max(math.hypot(along, across), limit)
        turn = share * (front * steer_cos - rear) * arm / self.gyration_m**2

        along = along * share - self.coast_per_s * forward
        side_wind = around.wind[1] * cos - around.wind[0] * sin - side
        across = across * share + self.side_drag_per_s * side_wind / around.mass
        return along * cos - across * sin, along * sin + across * cos, turn

    def _drive(self, forward: float, pedal: float) -> float:
        if pedal >= 0:
            drag = self.coast_per_s * self.top_speed_mps
            fade = max(forward, 0.0) / self.top_speed_mps
            return pedal * (self.engine_mps2 - (self.engine_mps2 - drag) * fade**2)
        if forward > 0:
            return pedal * self.brake_mps2
        return pedal * self.engine_mps2 / 2 * (1 + forward / self.reverse_mps)
