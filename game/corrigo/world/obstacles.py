"""Where the obstacles are: a pure function of the track, the seed, the lap and the clock."""

import math
import random
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from corrigo.tracks.track import Track
from corrigo.world.state import RUNS_AT_ONCE, TICK_S, State


class Placed(NamedTuple):
    """An obstacle as it stands now. `number` is its place in the track's list."""

    number: int
    progress: float
    offset: float
    radius: float
    x: float
    y: float


def obstacles_near(track: Track, state: State, within_m: float) -> list[Placed]:
    """Those within this much progress of the vehicle, either way, in driving order."""
    placed, here, length = [], state.progress, track.length
    for number, spec in enumerate(track.spec.obstacles):
        lap = round((here - spec.at_m) / length)
        if abs(spec.at_m + lap * length - here) < within_m + spec.shuffle_m:
            placed.append(_placed(track, number, state.seed, lap, spec.swing_m and state.clock))
    return sorted(placed, key=attrgetter("progress")) if len(placed) > 1 else placed


def usual_places(track: Track) -> list[Placed]:
    """All of them, neither shuffled nor swung."""
    return [
        Placed(number, o.at_m, o.offset_m, o.radius_m, *track.place(o.at_m, o.offset_m)[:2])
        for number, o in enumerate(track.spec.obstacles)
    ]


@lru_cache(maxsize=4 * RUNS_AT_ONCE)
def _placed(track: Track, number: int, seed: int, lap: int, clock: float) -> Placed:
    spec, (along, across, phase) = track.spec.obstacles[number], _draw(seed, lap, number)
    progress = spec.at_m + lap * track.length + along * spec.shuffle_m
    swing = math.sin(math.tau * (clock * TICK_S / spec.period_s + phase))
    offset = spec.offset_m + across * spec.shuffle_m + swing * spec.swing_m
    return Placed(number, progress, offset, spec.radius_m, *track.place(progress, offset)[:2])


@lru_cache(maxsize=4 * RUNS_AT_ONCE)
def _draw(seed: int, lap: int, number: int) -> tuple[float, float, float]:
    rng = random.Random(f"obstacle {seed} {lap} {number}")
    return rng.uniform(-1, 1), rng.uniform(-1, 1), rng.random()
