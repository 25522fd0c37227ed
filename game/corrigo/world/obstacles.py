"""Where the obstacles are: a pure function of the track, the seed, the lap and the clock."""

import math
import random
from functools import lru_cache
from typing import NamedTuple

from corrigo.tracks.track import Track
from corrigo.world.state import TICK_S, State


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
    if not track.spec.obstacles:
        return []
    placed = []
    for number, spec in enumerate(track.spec.obstacles):
        lap = round((state.progress - spec.at_m) / track.length)
        progress = spec.at_m + lap * track.length
        if abs(progress - state.progress) < within_m + spec.shuffle_m:
            along, across, phase = _draw(state.seed, lap, number)
            progress += along * spec.shuffle_m
            swing = math.sin(math.tau * (state.clock * TICK_S / spec.period_s + phase))
            offset = spec.offset_m + across * spec.shuffle_m + swing * spec.swing_m
            x, y, _ = track.place(progress, offset)
            placed.append(Placed(number, progress, offset, spec.radius_m, x, y))
    return sorted(placed, key=lambda obstacle: obstacle.progress)


def usual_places(track: Track) -> list[Placed]:
    """All of them, neither shuffled nor swung."""
    return [
        Placed(number, o.at_m, o.offset_m, o.radius_m, *track.place(o.at_m, o.offset_m)[:2])
        for number, o in enumerate(track.spec.obstacles)
    ]


@lru_cache(maxsize=1024)
def _draw(seed: int, lap: int, number: int) -> tuple[float, float, float]:
    rng = random.Random(f"obstacle {seed} {lap} {number}")
    return rng.uniform(-1, 1), rng.uniform(-1, 1), rng.random()
