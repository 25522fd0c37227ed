"""One vehicle on one track in a pymunk space: from a state and an action to the next state."""

from typing import Literal

import pymunk

from corrigo.tracks.track import Track
from corrigo.world.state import TICK_S, Action, State, tidy
from corrigo.world.vehicles import Vehicle
from corrigo.world.wind import wind_at

PHYSICS_VERSION = 1
"""Raise it with any change that makes a recorded action lead to another state."""

# Nothing tunnels while top speed x substep stays below the vehicle's half-width + WALL_RADIUS_M.
SUBSTEPS = 2
WALL_RADIUS_M = 0.3

Failure = Literal["crash", "fall", "stall"]


class World:
    """Any contact is a failure and ends in a respawn, so no contact is ever solved.

    The space therefore remembers nothing between ticks, and `step` is a pure function.
    """

    def __init__(self, track: Track, vehicle: Vehicle) -> None:
        self.track = track
        self.vehicle = vehicle
        self._moment = vehicle.mass_kg * vehicle.gyration_m**2
        self._body = pymunk.Body(vehicle.mass_kg, self._moment)
        self._space = pymunk.Space()
        self._space.add(self._body, pymunk.Poly(self._body, vehicle.outline()))
        for edge in track.outside(WALL_RADIUS_M).tolist():
            for a, b in zip(edge, edge[1:] + edge[:1], strict=True):
                self._space.add(pymunk.Segment(self._space.static_body, a, b, WALL_RADIUS_M))
        self._impacts: list[Failure] = []
        self._space.on_collision(pre_solve=_note_impact, data=self._impacts)

    def at_rest(self, progress: float, seed: int, clock: int = 0) -> State:
        """The vehicle standing on the centre line."""
        x, y, heading = self.track.place(progress)
        angle, actuators = self.vehicle.rest_angle(heading), self.vehicle.rest_actuators
        return State(
            tidy(x), tidy(y), tidy(angle), 0.0, 0.0, 0.0, actuators, tidy(progress), clock, seed
        )

    def step(self, state: State, action: Action) -> tuple[State, Failure | None]:
        """The state a tick later, and the impact on the way if there was one."""
        body, vehicle, dt = self._body, self.vehicle, TICK_S / SUBSTEPS
        angle, velocity, spin = state.angle, (state.vx, state.vy), state.spin
        body.position, body.angle = (state.x, state.y), angle
        body.velocity, body.angular_velocity = velocity, spin
        actuators, wind = state.actuators, wind_at(self.track, state)
        self._impacts.clear()
        for _ in range(SUBSTEPS):
            actuators = vehicle.actuate(actuators, action, dt)
            ax, ay, turn = vehicle.accelerate(angle, velocity, spin, actuators, wind)
            body.force, body.torque = (
                (ax * vehicle.mass_kg, ay * vehicle.mass_kg),
                turn * self._moment,
            )
            self._space.step(dt)
            angle, velocity, spin = body.angle, body.velocity, body.angular_velocity
            if self._impacts:
                break
        x, y = body.position
        progress, _ = self.track.locate(x, y, state.progress)
        after = State(
            tidy(x),
            tidy(y),
            tidy(angle),
            tidy(velocity[0]),
            tidy(velocity[1]),
            tidy(spin),
            (tidy(actuators[0]), tidy(actuators[1])),
            tidy(progress),
            state.clock + 1,
            state.seed,
        )
        return after, self._impacts[0] if self._impacts else None


def _note_impact(arbiter: pymunk.Arbiter, _: pymunk.Space, impacts: list[Failure]) -> None:
    arbiter.process_collision = False
    impacts.append("crash")
