"""Gusts: smooth, the same over the whole track, and a pure function of the seed and the clock."""

import math
import random
from functools import lru_cache

from corrigo.tracks.track import Track
from corrigo.world.state import RUNS_AT_ONCE, TICK_S, State

GUST_PERIODS_S = (3.0, 11.0)
WAVES = 3


def wind_at(track: Track, state: State) -> tuple[float, float]:
    """The wind in m/s. Its root-mean-square speed is the track's `gust_mps`."""
    if not track.spec.gust_mps:
        return 0.0, 0.0
    time = state.clock * TICK_S
    x = y = 0.0
    for rate_x, phase_x, rate_y, phase_y in _waves(state.seed):
        x += math.sin(rate_x * time + phase_x)
        y += math.sin(rate_y * time + phase_y)
    strength = state.gust * track.spec.gust_mps / math.sqrt(WAVES)
    return x * strength, y * strength


@lru_cache(maxsize=RUNS_AT_ONCE)
def _waves(seed: int) -> list[tuple[float, ...]]:
    rng = random.Random(seed)

    def wave() -> tuple[float, float]:
        return math.tau / rng.uniform(*GUST_PERIODS_S), rng.uniform(0, math.tau)

    return [(*wave(), *wave()) for _ in range(WAVES)]
