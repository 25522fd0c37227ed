"""A rival's habit: how it holds its policy back, which gives it a pace and a character."""

import math
from dataclasses import dataclass, replace

from msgspec import structs

from corrigo.drivers.driver import Driver, reset
from corrigo.learn.data.intent import has_pedal
from corrigo.world.physics import World
from corrigo.world.state import TICK_S, Action, Other, State, clip

LOOK_AHEAD_S = 0.3
PEDAL_PER_MPS, CRUISING_PEDAL = 0.6, 0.2
FIRMNESS = 1.5
"""A vehicle without a pedal is held back this many times as hard as pursuit would slow it."""
WEAVE_S = 1.6
COMPANY_LENGTHS = 3.5
HEEDED_LENGTHS, HEEDED_S = 1.4, 1.5
"""It heeds a vehicle that is this near, or that it will have come this near to in this time."""


@dataclass(frozen=True)
class Habit:
    """Speeds are shares of those that `expert` plans."""

    in_bends: float
    on_straights: float
    weave: float = 0.0
    """On a straight, this much is added to the steering, to the left and to the right in turn."""
    in_company: float = 1.0
    """Its speed is multiplied by this while another vehicle is near."""

    def at(self, pace: float) -> Habit:
        return replace(self, in_bends=self.in_bends * pace, on_straights=self.on_straights * pace)


@dataclass
class WithHabit:
    """A driver that never goes faster than its habit allows."""

    driver: Driver
    habit: Habit
    world: World
    hurry: float = 1.0
    """Its speeds are multiplied by this, which a race raises while it chases the player."""

    def act(self, state: State) -> Action:
        heeded = tuple(other for other in state.others if self._heeds(state, other))
        steering, throttle = self.driver.act(structs.replace(state, others=heeded))
        habit, vehicle, plan = self.habit, self.world.vehicle, self.world.plan
        planned = plan.speed_at(state.progress + LOOK_AHEAD_S * state.speed)
        straightness = 0.5 + clip(planned / plan.mean_pace_mps - 1, 0.5)
        most = planned * (habit.in_bends + straightness * (habit.on_straights - habit.in_bends))
        most *= self.hurry
        near_m = COMPANY_LENGTHS * vehicle.length_m
        if any(abs(other.progress - state.progress) < near_m for other in state.others):
            most *= habit.in_company
        steering += habit.weave * straightness * math.sin(math.tau * state.clock * TICK_S / WEAVE_S)
        if has_pedal(vehicle):
            return steering, min(throttle, CRUISING_PEDAL + PEDAL_PER_MPS * (most - state.speed))
        ahead = state.x + state.vx, state.y + state.vy
        slower, steady = (vehicle.pursue(state, ahead, speed) for speed in (most, state.speed))
        if state.speed > most and slower and steady:
            steering += FIRMNESS * (slower[0] - steady[0])
            throttle += FIRMNESS * (slower[1] - steady[1])
        return steering, throttle

    def _heeds(self, state: State, other: Other) -> bool:
        """Traffic has taught it to hang back from whatever is ahead. A racer must sit closer."""
        gap_m = abs(other.progress - state.progress) - HEEDED_LENGTHS * self.world.vehicle.length_m
        closing = max(state.speed - other.speed, 0.0) if other.progress > state.progress else 0.0
        return gap_m < HEEDED_S * closing

    def reset(self) -> None:
        reset(self.driver)
