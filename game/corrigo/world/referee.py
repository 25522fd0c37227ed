"""The rules of scoring: progress, laps, failures, and where the vehicle is put after one."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import get_args

from msgspec import Struct
from msgspec.structs import force_setattr

from corrigo.world.physics import Failure, World
from corrigo.world.state import TICK_S, State, ticks

STALL_S = 3.0
STALL_SHARE_OF_PACE = 0.1
FAILURE_PENALTY_S = 10.0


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

    def __post_init__(self) -> None:
        if self.mean_lap_s is not None and self.failures_per_lap is not None:
            penalty_s = FAILURE_PENALTY_S * self.failures_per_lap
            force_setattr(self, "race_time_s", self.mean_lap_s + penalty_s)

    @classmethod
    def of(cls, laps: float, finished: Sequence["Lap"], unfinished: Iterable["Lap"]) -> "Score":
        counts = sum((lap.counts for lap in (*finished, *unfinished)), Counter[str]())
        crashes, falls, stalls = (counts[kind] for kind in get_args(Failure))
        return cls(
            laps,
            crashes,
            falls,
            stalls,
            (crashes + falls + stalls) / laps if laps else None,
            fmean(lap.seconds for lap in finished) if finished else None,
            min((lap.seconds for lap in finished if not lap.failures), default=None),
        )

    @property
    def failures(self) -> int:
        return self.crashes + self.falls + self.stalls


@dataclass
class Lap:
    """One lap's time, and its counts of each kind of failure and of "takeover"."""

    ticks: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def seconds(self) -> float:
        return self.ticks * TICK_S

    @property
    def failures(self) -> int:
        return sum(self.counts[kind] for kind in get_args(Failure))


class Referee:
    """Judges one run. `pace_mps` is `expert`'s mean pace on this track."""

    def __init__(self, world: World, start: State, pace_mps: float) -> None:
        self.finished: list[Lap] = []
        self.lap = Lap()
        self.laps = 0.0
        """Distance covered. Only new ground counts, so reversing and rocking add nothing."""
        self._world = world
        self._start = self._furthest = self._front = start.progress
        """`_front` is the furthest since the vehicle was last placed."""
        self._stall_m = STALL_SHARE_OF_PACE * pace_mps * STALL_S
        self._recent = deque([start.progress], maxlen=ticks(STALL_S) + 1)

    def judge(
        self, state: State, impact: Failure | None, may_stall: bool
    ) -> tuple[State, Failure | None]:
        """Take the state after a tick. Gives the state to go on from, and the failure if any."""
        self.lap.ticks += 1
        if state.progress > self._front:
            self._advance(state.progress)
        recent = self._recent
        if not may_stall:
            recent.clear()
        recent.append(self._front)
        stalled = self._front - recent[0] < self._stall_m and len(recent) == recent.maxlen
        failure = impact or ("stall" if stalled else None)
        if failure:
            self.lap.counts[failure] += 1
            state = self.put_back(state, self._world.vehicle.length_m)
        if self.laps >= len(self.finished) + 1:
            self.finished.append(self.lap)
            self.lap = Lap()
        return state, failure

    def put_back(self, state: State, ahead_m: float = 0.0, behind: bool = False) -> State:
        """Stand the vehicle on the centre line, `ahead_m` past the furthest that it has been."""
        state = self._world.put(state, self._front + ahead_m, behind)
        self.note_placed(state)
        return state

    def note_placed(self, state: State) -> None:
        """After a rewind no failure is uncounted, and no ground counts twice."""
        self._advance(state.progress)
        self._recent.clear()
        self._recent.append(self._front)

    def _advance(self, progress: float) -> None:
        self._front = progress
        if progress > self._furthest:
            self._furthest = progress
            self.laps = (progress - self._start) / self._world.track.length


def score(referees: Sequence[Referee], laps_each: float = float("inf")) -> Score:
    """The score of one or more runs. The last tick's overshoot past `laps_each` is not counted."""
    laps = sum(min(referee.laps, laps_each) for referee in referees)
    finished = [lap for referee in referees for lap in referee.finished]
    return Score.of(float(laps), finished, (referee.lap for referee in referees))


def failures_in_words(score: Score) -> str:
    count = {0: "no failures", 1: "1 failure"}.get(score.failures, f"{score.failures} failures")
    return f"{count} in {score.laps:.0f} laps"
