"""The physics of one tick, and standing the vehicle on the track."""

import math
from collections.abc import Sequence

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, heading_at, index, locate, point_at, sample_at
from corrigo.world.atlas import Atlas
from corrigo.world.contacts import FLOOR, NOTHING, SOLID, obstacle_contact, wall_contact
from corrigo.world.obstacles import Hazards, place_obstacle
from corrigo.world.state import (
    MOST_RATE,
    TICK_S,
    Action,
    StateRow,
    Surroundings,
    clip,
    norm,
    quantize_state,
)
from corrigo.world.vehicles.base import Vehicle
from corrigo.world.wind import wind

SUBSTEPS = 2
SUBSTEP_S = TICK_S / SUBSTEPS
NO_FAILURE, CRASH, FALL, STALL = range(4)
ROOM_TO_PULL_AWAY = 2.5
"""A place is clear when no obstacle is within this many vehicle lengths ahead."""

ACROSS_SHARE, ASKEW_RAD, SPEED_SHARE = 0.4, 0.15, 0.6
"""A varied start is at most this far off the line, this askew and this fast."""


@kernel
def move(
    vehicle: Vehicle,
    atlas: Atlas,
    lane: Lane,
    hazards: Hazards,
    state: StateRow,
    action: Action,
    in_still_air: bool,
) -> int:
    """Advance the state by a tick, or until it touches something. Gives the failure, if any.

    `in_still_air` leaves out the gusts, the walls and the obstacles, as a driver's foresight does.
    """
    grip = state.grip * sample_at(lane, state.progress).grip
    around = Surroundings((0.0, 0.0) if in_still_air else wind(hazards, state), grip, state.mass)
    touched = NOTHING
    for _ in range(SUBSTEPS):
        came_from = state.x, state.y
        integrate(vehicle, state, action, around)
        if not in_still_air:
            touched = wall_contact(atlas, lane, state)
            touched = touched or obstacle_contact(atlas, lane, hazards, state, came_from)
        if touched:
            break
    progress, offset = locate(lane, state.x, state.y, state.progress)
    state.progress, state.clock = progress, state.clock + 1
    quantize_state(state)

    row = index(lane, progress)
    if not touched and abs(offset) > lane.samples[row].half_width:
        # It has gone over an open edge, or through a wall within one substep.
        row += len(lane.samples) if offset < 0 else 0
        wall = atlas.walls[2 * atlas.worlds[state.world].first_sample + row]
        if wall.is_open:
            return FALL
        touched = FLOOR if wall.is_floor else SOLID
    if touched == FLOOR and state.vy < 0:
        return FALL
    return CRASH if touched else NO_FAILURE


@kernel
def integrate(vehicle: Vehicle, state: StateRow, action: Action, around: Surroundings) -> None:
    """Take one substep by Euler's method."""
    dt, velocity = SUBSTEP_S, (state.vx, state.vy)
    actuators, speed = (state.actuators[0], state.actuators[1]), norm(state.vx, state.vy)
    actuators = vehicle.actuate(actuators, action, state.angle, speed, state.spin, dt)
    ax, ay, turn = vehicle.accelerate(state.angle, velocity, state.spin, actuators, around)
    state.actuators[0], state.actuators[1] = actuators
    state.x += state.vx * dt
    state.y += state.vy * dt
    state.angle += state.spin * dt
    state.vx = clip(state.vx + ax * dt, MOST_RATE)
    state.vy = clip(state.vy + ay * dt, MOST_RATE)
    state.spin = clip(state.spin + turn * dt, MOST_RATE)


@kernel
def stand(vehicle: Vehicle, lane: Lane, hazards: Hazards, state: StateRow, behind: bool) -> None:
    """Put the vehicle at rest on the centre line, at the first clear place from its progress on.

    With `behind` the clear place is sought backwards, so that no ground is gained.
    """
    near, way, passed = state.progress, -1 if behind else 1, -math.inf
    for _ in range(len(hazards.obstacles)):
        # Step clear of the next obstacle that is in the way, until there is none.
        first, clear = math.inf, state.progress
        for number in range(len(hazards.obstacles)):
            each = place_obstacle(lane, hazards, number, near, state.clock)
            before = each.progress - each.radius - ROOM_TO_PULL_AWAY * vehicle.length_m
            past = each.progress + each.radius + vehicle.length_m
            if before < state.progress < past and passed <= way * each.progress < first:
                first, clear = way * each.progress, before if behind else past
        if first == math.inf:
            break
        passed, state.progress = first, clear
    state.x, state.y = point_at(lane, state.progress, 0.0)
    state.angle = vehicle.rest_angle(heading_at(lane, state.progress))
    state.vx = state.vy = state.spin = 0.0
    state.actuators[0], state.actuators[1] = vehicle.rest_actuators()
    quantize_state(state)


@kernel
def scatter(
    vehicle: Vehicle,
    lane: Lane,
    plan: Sequence[float],
    state: StateRow,
    draws: tuple[float, float, float],
) -> None:
    """Put a standing vehicle off the line, askew and moving, but never past saving.

    The three `draws`, each from 0 to 1, say how far across, how askew and how fast.
    """
    half_width = math.inf
    for ahead in range(-2, 12):
        half_width = min(half_width, sample_at(lane, state.progress + ahead * lane.size).half_width)
    room = max(half_width - vehicle.length_m / 2, 0.0)
    state.x, state.y = point_at(lane, state.progress, ACROSS_SHARE * room * (2 * draws[0] - 1))
    heading = heading_at(lane, state.progress) + ASKEW_RAD * (2 * draws[1] - 1)
    speed = SPEED_SHARE * draws[2] * plan[index(lane, state.progress)]
    state.vx, state.vy = speed * math.cos(heading), speed * math.sin(heading)
    state.angle = vehicle.rest_angle(heading)
    quantize_state(state)
