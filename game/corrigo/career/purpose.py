"""Whether somebody's keys were meant for the road. Stars and medals are only for teaching.

Each press is held against what following the lane needed at that moment. Keys that are pressed at
random agree with that as often as not, however many there are.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from corrigo.learn.data.intent import has_pedal
from corrigo.learn.data.lateness import lane_following
from corrigo.store.lines import Tick
from corrigo.world.physics import Controller, World
from corrigo.world.state import NEUTRAL, State, Vector, clip

CONVINCING, PLAUSIBLE = 2.5, 1.0
"""Presses must agree with the road by this many of the standard deviations that chance has.

The second is for School's medals, as a few good presses may be all that a lesson needs.
"""
PASSING_LENGTHS = 6
BEND_AHEAD_S, BEND_BEHIND_S = 1.5, 0.5


class Agreement(NamedTuple):
    """Sums over presses: of each key times what was needed, and of the square of that need."""

    products: float = 0.0
    squares: float = 0.0

    def is_above(self, deviations: float) -> bool:
        return self.products > deviations * math.sqrt(self.squares)

    @classmethod
    def of_all(cls, parts: Iterable[Agreement]) -> Agreement:
        return cls(*map(sum, zip(cls(), *parts, strict=True)))


def agreement_in(world: World, ticks: Iterable[Tick]) -> Agreement:
    """On a road the throttle says nothing, because holding it down takes no thought."""
    last, pairs = NEUTRAL, list[tuple[float, float]]()
    for tick in ticks:
        keys, state = tick.teacher or NEUTRAL, tick.state
        for axis in (axis for axis in (0, 1) if keys[axis] and keys[axis] * last[axis] <= 0):
            key = math.copysign(1, keys[axis])
            if axis and has_pedal(world.vehicle):
                pairs += [(key, -_slowing_needed(world, state))] if key < 0 else []
            elif needed := _action_needed(world, state):
                pairs.append((key, math.tanh(4 * needed[axis])))
        last = keys
    return Agreement(sum(key * x for key, x in pairs), sum(x * x for _, x in pairs))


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
