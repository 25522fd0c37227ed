"""Gusts: smooth, the same over the whole track, and a pure function of the seed and the clock."""

import math

from corrigo.kernels import kernel
from corrigo.tracks.track import Track
from corrigo.world.chance import GUSTS, WAVES
from corrigo.world.obstacles import Hazards, hazards_on
from corrigo.world.state import TICK_S, AnyState, State

SHORTEST_GUST_S, LONGEST_GUST_S = 3.0, 11.0


@kernel
def wind(hazards: Hazards, state: AnyState) -> tuple[float, float]:
    """The wind in m/s. Its root-mean-square speed is the track's `gust_mps`."""
    if not hazards.gust_mps:
        return 0.0, 0.0
    x = y = 0.0
    for first in range(GUSTS, GUSTS + 4 * WAVES, 4):
        x += _wave(hazards.draws[first], hazards.draws[first + 1], state.clock * TICK_S)
        y += _wave(hazards.draws[first + 2], hazards.draws[first + 3], state.clock * TICK_S)
    strength = state.gust * hazards.gust_mps / math.sqrt(WAVES)
    return x * strength, y * strength


def wind_at(track: Track, state: State) -> tuple[float, float]:
    return wind(hazards_on(track, state.seed, state.progress), state)


@kernel
def _wave(period_draw: float, phase_draw: float, time_s: float) -> float:
    period_s = SHORTEST_GUST_S + (LONGEST_GUST_S - SHORTEST_GUST_S) * period_draw
    return math.sin(2 * math.pi / period_s * time_s + 2 * math.pi * phase_draw)
