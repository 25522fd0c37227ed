"""What a seed decides: a run's gusts, and where its boulders are in each lap.

These are drawn beforehand into a row of numbers from 0 to 1, which kernels only read. A row holds
the gusts, and the boulders of three laps, so it serves until the vehicle has gone a lap further.

A seed below `HASHED_FROM` draws from Python's `random`, as every recording's does. Compiled code
cannot do that, so the seeds that it makes for itself are larger, and draw from a hash.
"""

import math
import random
from array import array
from collections.abc import MutableSequence, Sequence
from functools import lru_cache

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane
from corrigo.world.state import AnyState

HASHED_FROM = 3 * 2**40
WAVES = 3
SEED, LAP, GUSTS = 0, 1, 2
BOULDERS = GUSTS + 4 * WAVES
"""These say where each part of a row of draws begins."""
LAPS_DRAWN, DRAWS_A_BOULDER = 3, 3
FOR_GUSTS, FOR_TREMOR, FOR_START, FOR_NEXT_SEED, FOR_BOULDERS = range(5)
"""Each use of the hash has its own key. Those of the boulders count up from the last."""


@kernel
def uniform(seed: int, key: int, count: int) -> float:
    """A number from 0 to 1 that looks random, and is fixed by these three."""
    bits = 0
    for word in (seed, seed >> 32, key, count):
        # The products fit into 64 bits, so Python and compiled code agree.
        bits = ((bits ^ word) + 0x9E3779B9) & 0xFFFFFFFF
        bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
        bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
        bits ^= bits >> 16
    return bits / 2**32


@kernel
def seed_after(seed: int) -> int:
    """The seed of an environment's next episode. Like every practice seed, it divides by three."""
    high, low = uniform(seed, FOR_NEXT_SEED, 0), uniform(seed, FOR_NEXT_SEED, 1)
    return HASHED_FROM + 3 * (int(high * 2**24) << 24 | int(low * 2**24))


def draws_needed(boulders: int) -> int:
    return BOULDERS + boulders * LAPS_DRAWN * DRAWS_A_BOULDER


@kernel
def boulder_draws_at(draws: Sequence[float], number: int, lap: int) -> int:
    """Where in the row the draws for this boulder in this lap begin."""
    which = min(max(lap - int(draws[LAP]) + 1, 0), LAPS_DRAWN - 1)
    return BOULDERS + (number * LAPS_DRAWN + which) * DRAWS_A_BOULDER


@kernel
def is_stale(draws: Sequence[float], lane: Lane, state: AnyState) -> bool:
    """Whether the row must be drawn again. It would serve for a quarter of a lap more."""
    return draws[SEED] != state.seed or abs(state.progress / lane.length - draws[LAP] - 0.5) > 0.75


@kernel
def draw_by_hash(draws: MutableSequence[float], seed: int, lap: int, boulders: int) -> None:
    draws[SEED], draws[LAP] = seed, lap
    for i in range(GUSTS, BOULDERS):
        draws[i] = uniform(seed, FOR_GUSTS, i)
    for number in range(boulders):
        for its_lap in range(lap - 1, lap + 2):
            first = boulder_draws_at(draws, number, its_lap)
            for i in range(DRAWS_A_BOULDER):
                draws[first + i] = uniform(seed, FOR_BOULDERS + number, its_lap * 3 + i)


def draws_for(lane: Lane, seed: int, progress: float, boulders: int) -> array[float]:
    """The row for a run at this progress. It is shared, and must not be changed."""
    return _draws(seed, math.floor(progress / lane.length), boulders)


@lru_cache(maxsize=1024)
def _draws(seed: int, lap: int, boulders: int) -> array[float]:
    if seed >= HASHED_FROM:
        draw_by_hash(draws := array("d", [0]) * draws_needed(boulders), seed, lap, boulders)
        return draws
    draws = array("d", (seed, lap, *_first_numbers(seed, BOULDERS - GUSTS)))
    for number in range(boulders):
        for its_lap in range(lap - 1, lap + 2):
            draws.extend(_first_numbers(f"obstacle {seed} {its_lap} {number}", DRAWS_A_BOULDER))
    return draws


@lru_cache(maxsize=8192)
def _first_numbers(seed: int | str, count: int) -> list[float]:
    rng = random.Random(seed)
    return [rng.random() for _ in range(count)]
