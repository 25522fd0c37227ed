"""One driver's lap alone: its time, its path, and the medal that such a time wins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corrigo.career.starters import Starter
from corrigo.run.control import policy_drives
from corrigo.run.exam import laps_left
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.progress import Medal
from corrigo.tracks.track import Floats, Track
from corrigo.world.physics import World
from corrigo.world.referee import FAILURE_PENALTY_S
from corrigo.world.state import TICK_S, State
from corrigo.world.vehicles.base import Vehicle

MEDAL_TIMES: dict[Medal, float] = {"gold": 1.05, "silver": 1.17, "bronze": 1.35}
"""The slowest lap that wins each medal, as a multiple of the lap that `expert` plans."""
SPLITS = 3
SEED = Stream.PRACTICE.seed(2, 0, 0, 0)
"""Every such lap of a track has the same gusts and boulders, so that they can be compared."""
LAPS = 1.5
"""It drives on past the line, so that it also takes the first corners at speed."""


def medal_times(world: World) -> dict[Medal, float]:
    return {medal: round(share * world.lap_s, 1) for medal, share in MEDAL_TIMES.items()}


def medal_for(world: World, lap_s: float | None) -> Medal | None:
    return next((x for x, most in medal_times(world).items() if lap_s and lap_s <= most), None)


def split_lines(world: World) -> list[float]:
    """The progress of each split. They divide the planned lap into equal times."""
    shares = np.arange(1, SPLITS + 1) / SPLITS
    rows = np.searchsorted(world.plan.seconds_to, shares * world.plan.seconds_to[-1] - 1e-9) + 1
    return [*map(float, rows * world.track.spacing)]


@dataclass(frozen=True)
class SoloLap:
    """From rest on the line, with a state for each tick."""

    name: str
    states: list[State]
    race_time_s: float
    """As in an exam: the lap's time, and a penalty for each failure."""

    @classmethod
    def of(cls, starter: Starter, track: Track, vehicle: Vehicle) -> SoloLap:
        world, driver = starter.entered(track, vehicle)
        run, states = Run(world, world.at_rest(0.0, SEED), policy_drives, policy=driver), []
        while laps_left(run, LAPS) > 0:
            states.append(run.state)
            run.tick()
        first = run.referee.finished[:1]
        times = (lap.seconds + FAILURE_PENALTY_S * lap.failures for lap in first)
        return cls(starter.name, states, next(times, np.inf))

    @cached_property
    def _furthest_m(self) -> Floats:
        return np.maximum.accumulate([state.progress for state in self.states])

    def seconds_at(self, progress: float) -> float:
        """When it first got this far."""
        return float(np.interp(progress, self._furthest_m, range(len(self.states))) * TICK_S)

    def state_at(self, seconds: float) -> State:
        return self.states[min(max(round(seconds / TICK_S), 0), len(self.states) - 1)]
