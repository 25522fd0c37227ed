"""Teaching for pace: the teacher drives one corner against a ghost, and the best try is learnt."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from corrigo.career.corners import Corner
from corrigo.career.laps import SoloLap
from corrigo.learn.data.rules import CORNERS
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.learn.methods.drill import ROLL_S, Drills
from corrigo.run.control import Handover
from corrigo.run.loop import Run
from corrigo.store.lines import End, Erased, Line, Tick
from corrigo.world.state import TICK_S

TRIES = 3
"""A set has this many tries. Those that are given up do not count."""
SLOWEST = 1.6
"""A try is over once it has taken this multiple of the learner's own time."""
RUN_ON_S = 0.5


@dataclass
class Stopwatch:
    """The tries at one corner. `own` is the learner's lap, and `ghost` the one to catch."""

    corner: Corner
    own: SoloLap
    ghost: SoloLap
    times_s: list[float | None] = field(default_factory=list)
    """The time of each try that has ended, or None if it failed."""
    now_s: float = 0.0
    """The time into the corner of the try under way. It is negative during the run-up."""

    @property
    def best_s(self) -> float:
        """The time to beat, which is the learner's own until a try has been faster."""
        return min([self.corner.seconds_of(self.own), *filter(None, self.times_s)])

    @property
    def ghosts_clock_s(self) -> float:
        return self.ghost.seconds_at(self.corner.first_m) + self.now_s

    def gap_s(self, progress: float) -> float:
        """How far a try that is here now is behind the ghost."""
        return self.ghosts_clock_s - self.ghost.seconds_at(progress)


@dataclass(frozen=True)
class CornerPractice(Method):
    """A try is erased unless it is the fastest so far. A later one outweighs those before it."""

    name = Drills.name
    labels = CORNERS
    play = Drills.play
    fits_each_lap = False

    watch: Stopwatch | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """The trainer's process has no use for the stopwatch."""
        return CornerPractice, ()

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        assert self.watch
        watch, corner, number = self.watch, self.watch.corner, 1
        world = context.world(context.teaching.tracks[0])
        start = watch.own.state_at(watch.own.seconds_at(corner.first_m) - ROLL_S)
        longest_s = ROLL_S + SLOWEST * corner.seconds_of(watch.own) + RUN_ON_S
        past_m = corner.end_m + RUN_ON_S * world.plan.speed_at(corner.end_m) / 2
        while number <= TRIES:
            run = context.run(world, start, Handover(ROLL_S), "drive")
            episode = Episode(run, longest_s, True, f"Try {number} of {TRIES}", past_m=past_m)
            run.listeners.append(_Timer(watch, run, episode).hear)
            yield episode
            number += not episode.given_up


@dataclass
class _Timer:
    """Times one try, and erases it as it ends unless it is the best."""

    watch: Stopwatch
    run: Run
    episode: Episode
    time_s: float = math.inf

    def __post_init__(self) -> None:
        own = self.watch.own
        self._first_s = own.seconds_at(self.watch.corner.first_m)
        self.watch.now_s = own.seconds_at(self.run.state.progress) - self._first_s

    def hear(self, line: Line) -> None:
        watch, run, end_m = self.watch, self.run, self.watch.corner.end_m
        if isinstance(line, Tick):
            watch.now_s += TICK_S
            before, after = line.state.progress, run.state.progress
            if before < end_m <= after:
                self.time_s = watch.now_s - TICK_S * (after - end_m) / (after - before)
        elif isinstance(line, End):
            time_s = math.inf if self.episode.failed else self.time_s
            if time_s >= watch.best_s:
                run.tell(Erased(0, run.ticks))
            if not self.episode.given_up:
                watch.times_s.append(time_s if time_s < math.inf else None)
