"""What is known of the round that drives in an event: its exam, its lap, and its place to start."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from corrigo.career.corners import Loss, losses
from corrigo.career.cups import Cup, Event
from corrigo.career.entry import Entry
from corrigo.career.laps import MEDAL_TIMES, SoloLap
from corrigo.career.rivals import rivals_in
from corrigo.career.starters import Starter, starter_of
from corrigo.learn.analysis.troubles import is_same_place
from corrigo.run.exam import Report, shown_exam
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore
from corrigo.world.physics import World, world_of
from corrigo.world.referee import FAILURE_PENALTY_S, Score
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

GOLD_PACE = Starter("the gold time", "gold", None, 1 / MEDAL_TIMES["gold"])
WORSE_BY_FAILURES, WORSE_BY_S = 2, 1.0
"""An exam is worse with this many more mishaps, or with no fewer and laps this much slower."""


@dataclass(frozen=True)
class ExamReport:
    entry: Entry
    """The entry as it was when its round took the exam."""
    world: World
    exam: Score
    failed_at: list[State]
    bumped_at: list[State]
    lap: SoloLap
    rivals: list[SoloLap]
    """In the order of `rivals_in`. The Daily has none."""
    gold: SoloLap

    def is_of(self, round_: Round) -> bool:
        return bool(self.entry.round and self.entry.round.round == round_.round)

    @property
    def time_s(self) -> float | None:
        """The race time of its exam. Traffic holds it up, so there its lap alone is taken."""
        if not (self.entry.event.traffic and self.exam.race_time_s):
            return self.exam.race_time_s
        time_s = self.lap.race_time_s + FAILURE_PENALTY_S * (self.exam.failures_per_lap or 0)
        return min(time_s, self.exam.race_time_s)

    @property
    def grid_place(self) -> int:
        """Its place on the grid, where the quickest lap starts first."""
        return 1 + sum(lap.race_time_s <= (self.time_s or math.inf) for lap in self.rivals)

    def grid(self, rivals: Sequence[Starter], own: Starter) -> list[Starter]:
        times_s = {lap.name: lap.race_time_s for lap in self.rivals}
        grid = sorted(rivals, key=lambda rival: times_s[rival.name])
        grid.insert(self.grid_place - 1, own)
        return grid

    def to_catch(self, beaten_by: Sequence[str] = ()) -> SoloLap:
        """The rival just ahead: in the race, if it was lost, and else on the grid."""
        quicker = {x.name: x for x in self.rivals if x.race_time_s < self.lap.race_time_s}
        in_race = [quicker[name] for name in beaten_by if name in quicker]
        on_grid = sorted(quicker.values(), key=lambda lap: lap.race_time_s)
        return (in_race or on_grid or [self.gold])[-1]

    def losses_to(self, rival: SoloLap) -> list[Loss]:
        return losses(self.world, self.lap, rival)

    def crosses_missing_in(self, other: ExamReport) -> list[State]:
        """Its failures at places where the other exam has none."""
        track, theirs_m = self.world.track, [state.progress for state in other.failed_at]
        return [
            state
            for state in self.failed_at
            if not any(is_same_place(track, state.progress, x) for x in theirs_m)
        ]

    def change_since(self, other: ExamReport) -> str:
        """In a few words: any failures, or else the lap and any bumps."""
        was, now = other.exam, self.exam
        if was.failures or now.failures:
            return f"{_counted(was.failures, 'failure')}, now {now.failures}"
        change = f"{was.mean_lap_s:.1f} s a lap, now {now.mean_lap_s:.1f}"
        if was.bumps or now.bumps:
            change += f"; {_counted(was.bumps, 'bump')}, now {now.bumps}"
        return change

    def is_worse_than(self, other: ExamReport) -> bool:
        ours, theirs = self.exam, other.exam
        more = ((ours.mishaps_per_lap or 0) - (theirs.mishaps_per_lap or 0)) * theirs.laps
        slower_s = (ours.mean_lap_s or math.inf) - (theirs.mean_lap_s or math.inf)
        is_spoilt = ours.failures > 0 and theirs.failures == 0
        return is_spoilt or more >= WORSE_BY_FAILURES or (more >= 0 and slower_s > WORSE_BY_S)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def report_on(store: LearnerStore, event: Event, cup: Cup | None, report: Report) -> ExamReport:
    entry = Entry.of(event, store)
    starter = starter_of(store, entry.round)
    assert starter.policy
    track, vehicle = event.track, starter.policy.config.vehicle
    exam = shown_exam(starter.policy, track, event.traffic).finish(report)
    *rivals, gold = _other_laps(event, cup, vehicle)
    return ExamReport(
        entry, world_of(track, vehicle), exam.score, exam.failed_at, exam.bumped_at,
        SoloLap.of(starter, track, vehicle), rivals, gold,
    )  # fmt: skip


@lru_cache(maxsize=2)
def _other_laps(event: Event, cup: Cup | None, vehicle: Vehicle) -> list[SoloLap]:
    starters = *(rivals_in(cup) if cup else ()), GOLD_PACE
    return [SoloLap.of(starter, event.track, vehicle) for starter in starters]
