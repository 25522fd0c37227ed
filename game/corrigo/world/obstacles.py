"""Where the obstacles are: a pure function of the track, the seed, the lap and the clock."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, point_at
from corrigo.tracks.spec import Obstacle
from corrigo.tracks.track import Track
from corrigo.world.chance import boulder_draws_at, draws_for
from corrigo.world.state import TICK_S, AnyState, State


class Hazards(NamedTuple):
    """A track's obstacles and gusts, with what one run's seed has drawn for them."""

    obstacles: Sequence[Obstacle]
    gust_mps: float
    draws: Sequence[float]
    line_m: float = 0.0
    """The offset that `expert` keeps to between obstacles. Only other vehicles move it."""


class Placed(NamedTuple):
    """An obstacle as it stands now. `number` is its place in the track's list."""

    number: int
    progress: float
    offset: float
    radius: float
    x: float
    y: float


def hazards_on(track: Track, seed: int, progress: float) -> Hazards:
    obstacles = track.spec.obstacles
    draws = draws_for(track.lane, seed, progress, len(obstacles))
    return Hazards(obstacles, track.spec.gust_mps, draws)


@kernel
def nearest_lap(lane: Lane, obstacle: Obstacle, progress: float) -> int:
    """The lap in which the obstacle is nearest to this progress."""
    return round((progress - obstacle.at_m) / lane.length)


@kernel
def is_within(lane: Lane, obstacle: Obstacle, progress: float, within_m: float) -> bool:
    """Whether the obstacle may be within this much progress, either way."""
    usual_m = obstacle.at_m + nearest_lap(lane, obstacle, progress) * lane.length
    return abs(usual_m - progress) < within_m + obstacle.shuffle_m


@kernel
def place_obstacle(lane: Lane, hazards: Hazards, number: int, near: float, clock: int) -> Placed:
    """The obstacle as it stands at this time, in the lap that is nearest to the progress `near`."""
    obstacle, draws = hazards.obstacles[number], hazards.draws
    lap = nearest_lap(lane, obstacle, near)
    first = boulder_draws_at(draws, number, lap)
    along, across, phase = 2 * draws[first] - 1, 2 * draws[first + 1] - 1, draws[first + 2]
    progress = obstacle.at_m + lap * lane.length + along * obstacle.shuffle_m
    offset = obstacle.offset_m + across * obstacle.shuffle_m
    if obstacle.swing_m:
        turns = clock * TICK_S / obstacle.period_s + phase
        offset += obstacle.swing_m * math.sin(2 * math.pi * turns)
    x, y = point_at(lane, progress, offset)
    return Placed(number, progress, offset, obstacle.radius_m, x, y)


@kernel
def next_obstacle(lane: Lane, hazards: Hazards, state: AnyState, within_m: float) -> Placed:
    """The first obstacle that the vehicle has yet to pass. If none is near, its number is -1."""
    first = Placed(-1, math.inf, 0.0, 0.0, 0.0, 0.0)
    for number in range(len(hazards.obstacles)):
        if is_within(lane, hazards.obstacles[number], state.progress, within_m):
            each = place_obstacle(lane, hazards, number, state.progress, state.clock)
            if each.progress + each.radius >= state.progress and each.progress < first.progress:
                first = each
    return first


def obstacles_near(track: Track, state: State, within_m: float) -> list[Placed]:
    """The obstacles within this much progress of the vehicle, either way, in driving order."""
    lane, here, specs = track.lane, state.progress, track.spec.obstacles
    if not (near := [i for i, each in enumerate(specs) if is_within(lane, each, here, within_m)]):
        return []
    hazards = hazards_on(track, state.seed, here)
    placed = [place_obstacle(lane, hazards, number, here, state.clock) for number in near]
    return sorted(placed, key=attrgetter("progress"))


def usual_places(track: Track) -> list[Placed]:
    """Every obstacle, neither shuffled nor swung."""
    return [
        Placed(number, o.at_m, o.offset_m, o.radius_m, *point_at(track.lane, o.at_m, o.offset_m))
        for number, o in enumerate(track.spec.obstacles)
    ]
