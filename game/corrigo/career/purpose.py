"""Whether somebody's keys were meant for the road. Stars and medals are only for teaching.

Each press is compared with what following the lane needed at that moment. Keys that are pressed at
random agree with that as often as not, however many there are.
"""

import cmath
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from corrigo.learn.data.intent import has_pedal
from corrigo.learn.data.lateness import lane_following
from corrigo.store.lines import Tick
from corrigo.world.physics import Controller, World
from corrigo.world.state import NEUTRAL, State, clip
from corrigo.world.vehicles.base import Vector

CONVINCING, PLAUSIBLE = 2.5, 1.0
"""The z-scores by which presses must agree with the road better than random presses would.

The second is for School's medals, as a few good presses may be all that a lesson needs.
"""
PASSING_LENGTHS = 6
BEND_AHEAD_S, BEND_BEHIND_S = 1.5, 0.5


class Agreement(NamedTuple):
    """Sums over presses: of each key times what was needed, and of the square of that need."""

    products: float = 0.0
    squares: float = 0.0

    @property
    def deviations(self) -> float:
        """The z-score: how many standard deviations the agreement is above chance."""
        return self.products / math.sqrt(self.squares) if self.squares else 0.0

    @classmethod
    def of_all(cls, parts: Iterable[Agreement]) -> Agreement:
        return cls(*map(sum, zip(cls(), *parts, strict=True)))


def agreement_in(world: World, ticks: Iterable[Tick]) -> Agreement:
    """On a road the throttle says nothing, because holding it down takes no thought.

    Nor does going straight from one key to its opposite, which mends the first even by chance.
    """
    last, pairs = NEUTRAL, list[tuple[float, float]]()
    for tick in ticks:
        keys, state = tick.teacher or NEUTRAL, tick.state
        for axis in (axis for axis in (0, 1) if keys[axis] and not last[axis]):
            key = math.copysign(1, keys[axis])
            if axis and has_pedal(world.vehicle):
                pairs += [(key, -_slowing_needed(world, state))] if key < 0 else []
            elif needed := _action_needed(world, state):
                pairs.append((key, _squashed(needed[axis]) - _usual_needs(world)[axis]))
        last = keys
    return Agreement(sum(key * x for key, x in pairs), sum(x * x for _, x in pairs))


def _squashed(need: float) -> float:
    return math.tanh(4 * need)


@lru_cache(maxsize=32)
def _usual_needs(world: World) -> list[float]:
    """The mean needs of a lap. A loop mostly turns one way, so tapping that key proves nothing."""
    needs, seconds = [], []
    for progress in np.linspace(0, world.track.length, 200, endpoint=False).tolist():
        rest = world.at_rest(progress, 0)
        speed = world.plan.speed_at(rest.progress)
        velocity = cmath.rect(speed, world.track.place(rest.progress)[2])
        state = replace(rest, vx=velocity.real, vy=velocity.imag)
        needs.append([*map(_squashed, _action_needed(world, state) or NEUTRAL)])
        seconds.append(1 / speed)
    return [*map(float, np.average(needs, 0, seconds))]


def _action_needed(world: World, state: State) -> Vector | None:
    """Passing another vehicle means leaving the middle of the lane."""
    near_m = PASSING_LENGTHS * world.vehicle.length_m
    if any(0 < other.progress - state.progress < near_m for other in state.others):
        return Controller(world, 1.0).act(state)
    return lane_following(world.track, world.vehicle, state)


def _slowing_needed(world: World, state: State) -> float:
    """From -1 to 1: positive before a bend, and as much negative after it."""
    plan = world.plan
    behind, ahead = (
        plan.speed_at(state.progress + seconds * plan.mean_pace_mps)
        for seconds in (-BEND_BEHIND_S, BEND_AHEAD_S)
    )
    return clip(3 * (behind - ahead) / plan.mean_pace_mps)
