"""One vehicle on one track in a pymunk space: from a state and an action to the next state."""

import atexit
import gc
import math
import random
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import pymunk
from msgspec.structs import replace

# pymunk's classes spend more time round each call than its C library spends inside it. So a tick
# calls that library directly, which is why requirements.txt names one exact version of pymunk.
from pymunk._chipmunk_cffi import lib as chipmunk

from corrigo.tracks.check import LEAST_LOOP_M
from corrigo.tracks.crossings import apart
from corrigo.tracks.track import Track
from corrigo.world.obstacles import Placed, obstacles_near
from corrigo.world.state import TICK_S, Action, State, Surroundings, quantize
from corrigo.world.vehicles.base import Vehicle
from corrigo.world.wind import wind_at

PHYSICS_VERSION = 1
"""Raise it with any change that makes a recorded action lead to another state."""

# Nothing tunnels while top speed x substep stays below the vehicle's half-width + WALL_RADIUS_M.
SUBSTEPS = 2
WALL_RADIUS_M = 0.3
FLOOR_FROM_NORMAL = 0.64
"""In a cave, a wall that faces up this much (a slope under 50 degrees) is floor."""
ROOM_TO_PULL_AWAY = 2.5
"""A place is clear when no obstacle is within this many vehicle lengths ahead."""
OBSTACLES_WITHIN_M = 25.0
NEAR_MISS_M = 0.5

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
        self._rows: dict[pymunk.Shape, int] = {}
        """Where along the track each wall is."""
        self._floors, obstacles = self._add_walls(), track.spec.obstacles
        self._obstacles = [pymunk.Body(body_type=pymunk.Body.KINEMATIC) for _ in obstacles]
        self._brought = list[Placed]()
        """The obstacles that are in their places. The rest are parked far away."""
        for number, body in enumerate(self._obstacles):
            body.position = _parking(number)
            self._space.add(body, pymunk.Circle(body, obstacles[number].radius_m))
        self._touched: list[pymunk.Shape] = []
        self._space.on_collision(pre_solve=_note_contact, data=self._touched)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process builds its own, once."""
        return world_of, (self.track, self.vehicle)

    def at_rest(self, progress: float, seed: int) -> State:
        """The vehicle standing on the centre line, at the first clear place from `progress` on."""
        blank = State(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, (0.0, 0.0), progress, 0, seed)
        return self.put(blank, progress)

    def put(self, state: State, progress: float, behind: bool = False) -> State:
        """As `at_rest`, in the same run as `state`: its clock, seed, grip and mass stay.

        With `behind` the clear place is sought backwards, so that no ground is gained.
        """
        length = self.vehicle.length_m
        near = obstacles_near(self.track, replace(state, progress=progress), self.track.length / 2)
        for obstacle in reversed(near) if behind else near:
            before = obstacle.progress - obstacle.radius - ROOM_TO_PULL_AWAY * length
            if before < progress < (past := obstacle.progress + obstacle.radius + length):
                progress = before if behind else past
        x, y, heading = self.track.place(progress)
        left, right = self.vehicle.rest_actuators
        return replace(
            state,
            x=quantize(x),
            y=quantize(y),
            angle=quantize(self.vehicle.rest_angle(heading)),
            vx=0.0,
            vy=0.0,
            spin=0.0,
            actuators=(quantize(left), quantize(right)),
            progress=quantize(progress),
        )

    def step(self, state: State, action: Action) -> tuple[State, Failure | None]:
        """The state a tick later, and the crash or fall on the way if there was one."""
        track, vehicle, touched, dt = self.track, self.vehicle, self._touched, TICK_S / SUBSTEPS
        body, mass_kg = self._body._body, vehicle.mass_kg
        angle, spin, actuators = state.angle, state.spin, state.actuators
        velocity = state.vx, state.vy
        chipmunk.cpBodySetPosition(body, (state.x, state.y))
        chipmunk.cpBodySetAngle(body, angle)
        chipmunk.cpBodySetVelocity(body, velocity)
        chipmunk.cpBodySetAngularVelocity(body, spin)
        grip = state.grip * track.grip_at(state.progress)
        around = Surroundings(wind_at(track, state), grip, state.mass)
        if self._obstacles:
            self._place_obstacles(state)
        touched.clear()
        for _ in range(SUBSTEPS):
            actuators = vehicle.actuate(actuators, action, angle, math.hypot(*velocity), spin, dt)
            ax, ay, turn = vehicle.accelerate(angle, velocity, spin, actuators, around)
            chipmunk.cpBodySetForce(body, (ax * mass_kg, ay * mass_kg))
            chipmunk.cpBodySetTorque(body, turn * self._moment)
            chipmunk.cpSpaceStep(self._space._space, dt)
            angle, spin = chipmunk.cpBodyGetAngle(body), chipmunk.cpBodyGetAngularVelocity(body)
            moving = chipmunk.cpBodyGetVelocity(body)
            velocity = moving.x, moving.y
            if touched and track.crossings:
                self._forget_other_level(track.index(state.progress))
            if touched:
                break
        place = chipmunk.cpBodyGetPosition(body)
        x, y = place.x, place.y
        progress, offset = track.locate(x, y, state.progress)
        after = State(
            quantize(x), quantize(y), quantize(angle),
            quantize(velocity[0]), quantize(velocity[1]), quantize(spin),
            (quantize(actuators[0]), quantize(actuators[1])),
            quantize(progress), state.clock + 1, state.seed, state.grip, state.mass, state.gust,
        )  # fmt: skip
        if touched:
            landed = after.vy < 0 and not self._floors.isdisjoint(touched)
            return after, "fall" if landed else "crash"
        over_an_edge = track.spec.open_edges and track.is_over_open_edge(progress, offset)
        return after, "fall" if over_an_edge else None

    def spare_room(self, state: State) -> float:
        """Metres to the nearest edge or obstacle, beyond what would be a near miss."""
        track, vehicle = self.track, self.vehicle
        _, offset = track.locate(state.x, state.y, state.progress)
        room = track.half_width_at(state.progress) - abs(offset)
        for each in obstacles_near(track, state, 10.0):
            room = min(room, math.hypot(each.x - state.x, each.y - state.y) - each.radius)
        # In a cave it meets walls with its ends as well as with its top and bottom.
        across_m = vehicle.length_m if vehicle.terrain.side_view else vehicle.width_m
        return room - across_m / 2 - NEAR_MISS_M * vehicle.terrain.size

    def _forget_other_level(self, row: int) -> None:
        far = LEAST_LOOP_M / self.track.spacing
        self._touched[:] = [
            shape
            for shape in self._touched
            if apart(self._rows.get(shape, row), row, self.track.samples) < far
        ]

    def _add_walls(self) -> set[pymunk.Shape]:
        """Gives the walls that are floor."""
        track, floors = self.track, set[pymunk.Shape]()
        edges, floor = track.outside(WALL_RADIUS_M).tolist(), track.facing_up() > FLOOR_FROM_NORMAL
        for side, edge in enumerate(edges):
            for i, (a, b) in enumerate(zip(edge, edge[1:] + edge[:1], strict=True)):
                if not track.open[side, i]:
                    wall = pymunk.Segment(self._space.static_body, a, b, WALL_RADIUS_M)
                    self._rows[wall] = i
                    if self.vehicle.terrain.side_view and floor[side, i]:
                        floors.add(wall)
        # Added in order, they would make the space's search tree a chain.
        self._space.add(*random.Random(0).sample(list(self._rows), len(self._rows)))
        return floors

    def _place_obstacles(self, state: State) -> None:
        near = obstacles_near(self.track, state, OBSTACLES_WITHIN_M)
        if near != self._brought:
            for each in self._brought:
                self._obstacles[each.number].position = _parking(each.number)
            for each in near:
                self._obstacles[each.number].position = each.x, each.y
            self._brought = near


@lru_cache(maxsize=32)
def world_of(track: Track, vehicle: Vehicle) -> World:
    """A world holds no state between ticks, so runs can share one. Making one takes a while."""
    return World(track, vehicle)


@atexit.register
def _free_worlds() -> None:
    """pymunk crashes if a space is freed late in the interpreter's shutdown."""
    world_of.cache_clear()
    gc.collect()


def integrate(track: Track, vehicle: Vehicle, state: State, actions: Iterable[Action]) -> State:
    """The state after these actions, if the air were still and there were no walls."""
    x, y, angle, vx, vy, spin = state.x, state.y, state.angle, state.vx, state.vy, state.spin
    actuators, clock = state.actuators, state.clock
    around = Surroundings(grip=state.grip * track.grip_at(state.progress), mass=state.mass)
    dt = TICK_S / SUBSTEPS
    for action in actions:
        for _ in range(SUBSTEPS):
            actuators = vehicle.actuate(actuators, action, angle, math.hypot(vx, vy), spin, dt)
            ax, ay, turn = vehicle.accelerate(angle, (vx, vy), spin, actuators, around)
            x, y, angle = x + vx * dt, y + vy * dt, angle + spin * dt
            vx, vy, spin = vx + ax * dt, vy + ay * dt, spin + turn * dt
        clock += 1
    progress, _ = track.locate(x, y, state.progress)
    return replace(
        state, x=x, y=y, angle=angle, vx=vx, vy=vy, spin=spin, actuators=actuators,
        progress=progress, clock=clock,
    )  # fmt: skip


def _parking(number: int) -> tuple[float, float]:
    return 1e7 + 1e3 * number, 1e7


def _note_contact(arbiter: pymunk.Arbiter, _: pymunk.Space, touched: list[pymunk.Shape]) -> None:
    arbiter.process_collision = False
    touched.extend(s for s in arbiter.shapes if not isinstance(s, pymunk.Poly))
