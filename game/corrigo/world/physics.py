"""One vehicle on one track: from a state and an action to the next state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, get_args

import numpy as np

from corrigo.tracks.track import Track
from corrigo.world.atlas import Atlas, atlas_of
from corrigo.world.batch import FIRST, Batch
from corrigo.world.compiler import compiled, constants_of
from corrigo.world.motion import stand
from corrigo.world.obstacles import hazards_on
from corrigo.world.planning import SpeedPlan
from corrigo.world.state import Action, State, StateRow
from corrigo.world.vehicles.base import Vehicle

PHYSICS_VERSION = 1
"""Raise it with any change that makes a recorded action lead to another state."""

Failure = Literal["crash", "fall", "stall"]
FAILURES: tuple[Failure | None, ...] = (None, *get_args(Failure))
"""By the numbers that compiled code gives them."""


class World:
    """Contact with the track is a failure, and ends in a respawn. Other vehicles only bump.

    A world remembers nothing between ticks, and `step` is a pure function.
    """

    def __init__(self, track: Track, vehicle: Vehicle) -> None:
        self.track, self.vehicle, self.constants = track, vehicle, constants_of(vehicle)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process builds its own, once."""
        return world_of, (self.track, self.vehicle)

    @cached_property
    def plan(self) -> SpeedPlan:
        return self.vehicle.speed_plan(self.track)

    @cached_property
    def atlas(self) -> Atlas:
        return atlas_of(self.track, self.vehicle, self.plan.speeds_mps, self.plan.mean_pace_mps)

    @cached_property
    def code(self) -> Any:
        """The compiled functions of `entries`. The first use in a process loads them."""
        return compiled(self.vehicle)

    @property
    def lap_s(self) -> float:
        """About how long `expert` takes for a lap."""
        return self.track.length / self.plan.mean_pace_mps

    def at_rest(self, progress: float, seed: int) -> State:
        """The vehicle standing on the centre line, at the first clear place from `progress` on."""
        row = StateRow(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, [0.0, 0.0], progress, 0, seed, 1.0, 1.0, 1.0)
        stand(self.vehicle, self.track.lane, hazards_on(self.track, seed, progress), row, False)
        return row.frozen()

    def step(
        self, state: State, action: Action, bounces: bool = True
    ) -> tuple[State, Failure | None]:
        """The state a tick later, and the crash or fall on the way if there was one."""
        return self._after(state, [action], in_still_air=False, bounces=bounces)

    def foresee(self, state: State, actions: Sequence[Action]) -> State:
        """The state after these actions, if the air were still and there were no walls."""
        return (
            self._after(state, actions, in_still_air=True, bounces=False)[0] if actions else state
        )

    def spare_room(self, state: State) -> float:
        """Metres to the nearest edge, obstacle or vehicle, beyond what would be a near miss."""
        return Batch.of_one(self, state).spare_rooms(FIRST).item()

    def is_held_up(self, state: State) -> bool:
        return bool(state.others) and Batch.of_one(self, state).held_up(FIRST).item()

    def _after(
        self, state: State, actions: Sequence[Action], in_still_air: bool, bounces: bool
    ) -> tuple[State, Failure | None]:
        one, table = Batch.of_one(self, state), np.array(actions, float)
        if state.others and bounces:
            one.bump(FIRST)
        failure = self.code.step(
            self.constants, one.atlas, one.states, one.draws, table, in_still_air
        )
        for _ in actions if state.others else ():
            one.drive_traffic(FIRST, np.array([state.progress]))
        return one.state(), FAILURES[failure]


@lru_cache(maxsize=128)
def world_of(track: Track, vehicle: Vehicle) -> World:
    """A world holds no state between ticks, so runs can share one."""
    return World(track, vehicle)


@dataclass(frozen=True)
class Controller:
    """A vehicle's `expert`: an analog driver with no memory, which sees the true state."""

    world: World
    effort: float = 1.0
    """This scales its speed."""

    def act(self, state: State) -> Action:
        batch = Batch.of_one(self.world, state)
        ((steering, throttle),) = batch.expert_actions(FIRST, self.effort).tolist()
        return steering, throttle

    def offset_at(self, state: State, progress: float) -> float:
        """Where across the track it wants to be at `progress`."""
        track = self.world.track
        hazards = hazards_on(track, state.seed, state.progress)
        return self.world.vehicle.expert_offset(track.lane, hazards, state, progress)
