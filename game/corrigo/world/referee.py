"""Scores, and the referee of a single run. The rules that it applies are in `judging`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import force_setattr, replace

from corrigo.world.batch import FIRST, RefereedBatch
from corrigo.world.judging import begin, note_placed
from corrigo.world.physics import FAILURES, Failure, World
from corrigo.world.state import TICK_S, Action, State

FAILURE_PENALTY_S = 10.0
BUMP_AS_FAILURE = 0.2


class Score(Struct, frozen=True):
    """`laps` is the distance covered, in laps. The rates are None until there is some."""

    laps: float
    crashes: int
    falls: int
    stalls: int
    failures_per_lap: float | None
    mean_lap_s: float | None
    best_lap_s: float | None = None
    """The fastest lap without a failure."""
    race_time_s: float | None = None
    """The mean lap, plus 10 s for each failure per lap. It is always derived from those two."""
    bumps: int = 0
    """How often it touched another vehicle. A bump is not a failure."""
    passes: int = 0

    def __post_init__(self) -> None:
        if self.mean_lap_s is not None and self.failures_per_lap is not None:
            penalty_s = FAILURE_PENALTY_S * self.failures_per_lap
            force_setattr(self, "race_time_s", self.mean_lap_s + penalty_s)

    @classmethod
    def of(cls, laps: float, finished: Sequence[Lap], unfinished: Iterable[Lap]) -> Score:
        counts = Counter[str]()
        for lap in (*finished, *unfinished):
            counts.update(lap.counts)
        crashes, falls, stalls = (counts[kind] for kind in get_args(Failure))
        return cls(
            laps,
            crashes,
            falls,
            stalls,
            (crashes + falls + stalls) / laps if laps else None,
            fmean(lap.seconds for lap in finished) if finished else None,
            min((lap.seconds for lap in finished if not lap.failures), default=None),
            bumps=counts["bump"],
            passes=max(counts["pass"], 0),
        )

    @property
    def failures(self) -> int:
        return self.crashes + self.falls + self.stalls

    @property
    def mishaps_per_lap(self) -> float | None:
        """What rounds are ranked by: failures, and bumps, which count for less."""
        return (self.failures + BUMP_AS_FAILURE * self.bumps) / self.laps if self.laps else None


@dataclass
class Lap:
    """One lap's time, and its counts: each kind of failure, "takeover", "bump" and "pass"."""

    ticks: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def seconds(self) -> float:
        return self.ticks * TICK_S

    @property
    def failures(self) -> int:
        return sum(self.counts[kind] for kind in get_args(Failure))


class Referee:
    """Moves and judges one run, as a batch of one, and keeps its laps.

    `pace_mps` is `expert`'s mean pace on this track, which stalls are judged by.
    """

    def __init__(self, world: World, start: State, pace_mps: float) -> None:
        self.finished: list[Lap] = []
        self.lap, self.jolt_mps = Lap(), 0.0
        """`jolt_mps` is how hard the last tick's bump was, if one began in it."""
        self._bumps = self._passes = 0
        self._world, self._batch = world, RefereedBatch.of_one(world, start)
        self._tally, self._action = self._batch.tallies[0], np.zeros((1, 2))
        self._laps, self._failure = self._batch.tallies["laps"], self._batch.tallies["failure"]
        begin(self._tally, start.progress, world.track.length, pace_mps)

    @property
    def laps(self) -> float:
        """The distance covered, in laps."""
        return float(self._laps.item())

    def tick(
        self, state: State, action: Action, may_stall: bool
    ) -> tuple[State, Failure | None, State]:
        """Give the state that the action leads to, its failure, and the state to go on from."""
        batch, self._action[0] = self._batch, action
        batch.become(state)
        has_news = batch.tick(FIRST, self._action, may_stall)
        reached = onward = batch.state()
        self.lap.ticks += 1
        self.jolt_mps = self._count_encounters() if state.others else 0.0
        if failure := FAILURES[self._failure.item()] if has_news else None:
            self.lap.counts[failure] += 1
            onward = self.put_back(reached, self._world.vehicle.length_m)
        if self.laps >= len(self.finished) + 1:
            self.finished.append(self.lap)
            self.lap = Lap()
        return reached, failure, onward

    def put_back(self, state: State, ahead_m: float = 0.0, behind: bool = False) -> State:
        """Stand the vehicle on the centre line, `ahead_m` past the furthest that it has been."""
        self._batch.become(replace(state, progress=self._tally.front_m + ahead_m))
        self._batch.put_back(FIRST, behind)
        return self._batch.state()

    def note_placed(self, state: State) -> None:
        note_placed(self._tally, state.progress)

    def _count_encounters(self) -> float:
        """Add the last tick's bump and passes to the lap. Gives the jolt of a new bump."""
        bumps, passes = int(self._tally.bumps), int(self._tally.passes)
        is_new = bumps > self._bumps
        self.lap.counts.update({"bump": int(is_new), "pass": passes - self._passes})
        self._bumps, self._passes = bumps, passes
        return self._batch.jolts[0] if is_new else 0.0


def score(referees: Sequence[Referee], laps_each: float = float("inf")) -> Score:
    """The score of one or more runs. The last tick's overshoot past `laps_each` is not counted."""
    laps = sum(min(referee.laps, laps_each) for referee in referees)
    finished = [lap for referee in referees for lap in referee.finished]
    return Score.of(float(laps), finished, (referee.lap for referee in referees))


def failures_in_words(score: Score) -> str:
    count = {0: "no failures", 1: "1 failure"}.get(score.failures, f"{score.failures} failures")
    return f"{count} in {score.laps:.0f} laps"
