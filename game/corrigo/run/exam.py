"""Exams: a driver alone, headless, for a number of laps on each track."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from scipy.special import gammaincinv

from corrigo.drivers.actor import Actor
from corrigo.drivers.teachers import Scripted
from corrigo.run.control import policy_drives, teacher_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.run.starts import USUAL, Variety
from corrigo.store.lines import Failed, Line, Tick
from corrigo.world.physics import Failure, World
from corrigo.world.referee import Score, score
from corrigo.world.state import TICK_S, State

MAX_FAILURES_PER_LAP = 20

Report = Callable[[float], None]
"""Told now and then what share of a job is done, from 0 to 1."""


def silent(done: float) -> None:
    """A report that nobody reads."""


@dataclass(frozen=True)
class Result:
    score: Score
    sim_seconds: float
    wall_seconds: float


def alone(who: Actor | Scripted, world: World, start: State, seed: int | None = None) -> Run:
    """A run in which one driver has control throughout. A teacher may have its own `seed`."""
    if isinstance(who, Scripted):
        teacher = who.driving(world.track, world.vehicle, start.seed if seed is None else seed)
        return Run(world, start, teacher_drives, teacher=teacher, teacher_name=who.name)
    return Run(world, start, policy_drives, policy=who.on(world.track))


def drive_laps(run: Run, laps: float, report: Report = silent) -> None:
    """Go on until the laps are covered. A hopeless driver is stopped early."""
    while run.referee.laps < laps and run.failures < MAX_FAILURES_PER_LAP * max(laps, 1):
        run.tick()
        if run.ticks % 128 == 0:
            report(run.referee.laps / laps)


def practice_lap(policy: Actor, world: World, seed: int) -> list[Line]:
    """All that happens in a lap driven alone, from somewhere on the track."""
    run, lines = alone(policy, world, Variety("varied").start(world, seed)), list[Line]()
    run.listeners.append(lines.append)
    drive_laps(run, 1)
    return lines


def between_respawns(lines: Iterable[Line]) -> Iterator[tuple[list[State], Failure | None]]:
    """Each unbroken stretch of a run, and what ended it."""
    states: list[State] = []
    for line in lines:
        if isinstance(line, Tick | Failed):
            states.append(line.state)
        if isinstance(line, Failed):
            yield states, line.kind
            states = []
    if states:
        yield states, None


def examine(
    who: Actor | Scripted,
    worlds: Sequence[World],
    laps: int,
    stream: Stream,
    seed: int,
    report: Report = silent,
    variety: Variety = USUAL,
) -> Result:
    """`laps` laps in each world: one run, or a run a lap if the runs are to vary."""
    repeats, laps_each = (laps, 1) if variety.by_run else (1, laps)
    runs = [
        alone(who, world, variety.start(world, stream.seed(seed, i, repeat)))
        for i, world in enumerate(worlds)
        for repeat in range(repeats)
    ]
    began = time.perf_counter()
    for i, run in enumerate(runs):
        drive_laps(run, laps_each, part_of(report, i, len(runs)))
    wall_seconds = time.perf_counter() - began
    sim_seconds = sum(run.ticks for run in runs) * TICK_S
    return Result(score((run.referee for run in runs), laps_each), sim_seconds, wall_seconds)


def part_of(report: Report, index: int, parts: int) -> Report:
    """The report for one of a job's equal parts."""
    return lambda done: report((index + done) / parts)


def poisson_interval(failures: int, laps: float) -> tuple[float, float]:
    """The exact 95% interval of failures per lap."""
    low = float(gammaincinv(failures, 0.025)) if failures else 0.0
    return low / laps, float(gammaincinv(failures + 1, 0.975)) / laps
