"""Exams: a driver alone, headless, for a number of laps on each track.

Each lap is an attempt of its own, from rest and with its own seed. So a network drives many laps
at once, and the window can show them all.
"""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from msgspec.structs import replace
from scipy.special import gammaincinv

from corrigo.drivers.noise import drift
from corrigo.drivers.policy import NetworkPolicy, Policy, PolicyDriver
from corrigo.drivers.teachers import Teacher
from corrigo.names import EXAM_LAPS
from corrigo.run.control import policy_drives, teacher_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.lines import Failed, Line, Tick
from corrigo.tracks.track import Track
from corrigo.world.physics import Failure, World, world_of
from corrigo.world.randomization import NO_RANDOMIZATION, Randomization
from corrigo.world.referee import Referee, Score, score
from corrigo.world.state import TICK_S, Action, State, ticks
from corrigo.world.vehicles.base import controller

MAX_FAILURES_PER_LAP = 20
LAPS_AT_ONCE = 64
TREMOR = 0.02
"""An exam adds drifting noise of this spread to each action, so that no two laps are the same."""

Report = Callable[[float], None]
"""Told now and then what share of a job is done, from 0 to 1."""


def silent(done: float) -> None:
    """A report that nobody reads."""


@dataclass(frozen=True)
class Result:
    score: Score
    by_track: tuple[Score, ...]
    sim_seconds: float
    wall_seconds: float


def alone(who: Policy | Teacher, world: World, start: State, **options: Any) -> Run:
    """A run in which one driver has control throughout. The options are those of `Run`."""
    if isinstance(who, Teacher):
        teacher = who.join(world, "drive", start.seed)
        return Run(world, start, teacher_drives, teacher=teacher, teacher_name=who.name, **options)
    return Run(world, start, policy_drives, policy=who.on(world.track), **options)


def exam_run(who: Policy | Teacher, world: World, start: State) -> Run:
    """A driver alone, with the exam's tremor on its actions."""
    rng = random.Random(f"tremor {start.seed}")
    steering, throttle = drift(rng, TREMOR), drift(rng, TREMOR)

    def trembling(proposed: Action, intended: Action) -> Action:
        return intended[0] + next(steering), intended[1] + next(throttle)

    return alone(who, world, start, disturb=trembling)


def laps_left(run: Run, laps: float) -> float:
    """The share of these laps that is still to drive. A hopeless driver is stopped early."""
    hopeless = run.failures and run.failures >= MAX_FAILURES_PER_LAP * max(laps, 1)
    return 0.0 if hopeless else 1 - run.referee.laps / laps


def tick_together(policy: object, runs: Sequence[Run]) -> None:
    """Tick each of these runs once. A network acts for all of them in one call."""
    if isinstance(policy, NetworkPolicy):
        drivers = cast(list[PolicyDriver], [run.policy for run in runs])
        actions = policy.act_all(drivers, [run.state for run in runs])
        for run, action in zip(runs, actions, strict=True):
            run.tick(action)
    else:
        for run in runs:
            run.tick()


def drive_together(
    policy: object, runs: Sequence[Run], left: Callable[[Run], float], report: Report
) -> None:
    """Tick each run while it has any `left`: a network's side by side, and others one by one."""
    groups = [runs] if isinstance(policy, NetworkPolicy) else [[run] for run in runs]
    for done, going in enumerate(groups):
        while going := [run for run in going if left(run) > 0]:
            tick_together(policy, going)
            if going[0].ticks % 64 == 0:
                report((done + 1 - max(map(left, going))) / len(groups))


def drive_laps(run: Run, laps: float, report: Report = silent) -> None:
    drive_together(None, [run], partial(laps_left, laps=laps), report)


def log_of(run: Run) -> list[Line]:
    """A list that will hold all that happens in the run from now on."""
    lines = list[Line]()
    run.listeners.append(lines.append)
    return lines


def logged(run: Run, laps: float, report: Report = silent) -> list[Line]:
    """Drive the laps, and give all that happened in them."""
    lines = log_of(run)
    drive_laps(run, laps, report)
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


def attempts(
    who: Policy | Teacher,
    worlds: Sequence[World],
    laps: int,
    stream: Stream,
    seed: int,
    randomization: Randomization = NO_RANDOMIZATION,
    numbers: range | None = None,
) -> Iterator[Run]:
    """A run for each lap of an exam, or for those with these numbers.

    By default their starts are spread evenly round the track.
    """
    for number in numbers or range(laps * len(worlds)):
        i, lap = divmod(number, laps)
        world, length = worlds[i], worlds[i].track.length
        lap_s = length / controller(world.track, world.vehicle).plan.mean_pace_mps
        start = randomization.start(world, stream.seed(seed, i, lap), length * lap / laps)
        # The world's clock runs on, as if the laps came one after another.
        yield exam_run(who, world, replace(start, clock=ticks(lap * lap_s)))


def attempt_left(run: Run) -> float:
    return laps_left(run, 1)


def examine(
    who: Policy | Teacher,
    worlds: Sequence[World],
    laps: int,
    stream: Stream,
    seed: int,
    report: Report = silent,
    randomization: Randomization = NO_RANDOMIZATION,
    pool: Executor | None = None,
) -> Result:
    """`laps` laps in each world. A pool of processes shares them out, with the same result."""
    began, numbers = time.perf_counter(), range(laps * len(worlds))
    parts = [numbers[first : first + LAPS_AT_ONCE] for first in numbers[::LAPS_AT_ONCE]]
    drive = partial(_drive_part, who, worlds, laps, stream, seed, randomization)
    reports = [part_of(report, i, len(parts)) for i in range(len(parts))]
    referees = list[Referee]()
    for part in pool.map(drive, parts) if pool else map(drive, parts, reports):
        referees += part
        report(len(referees) / len(numbers))
    ticked = sum(lap.ticks for each in referees for lap in (*each.finished, each.lap))
    by_track = tuple(score(referees[i : i + laps], 1) for i in range(0, len(referees), laps))
    return Result(score(referees, 1), by_track, ticked * TICK_S, time.perf_counter() - began)


def _drive_part(
    who: Policy | Teacher,
    worlds: Sequence[World],
    laps: int,
    stream: Stream,
    seed: int,
    randomization: Randomization,
    numbers: range,
    report: Report = silent,
) -> list[Referee]:
    runs = list(attempts(who, worlds, laps, stream, seed, randomization, numbers))
    drive_together(who, runs, attempt_left, report)
    return [run.referee for run in runs]


def shown_exam(policy: Policy, track: Track) -> list[Run]:
    """The laps of the exam that the game shows, which wins stars and medals.

    It is the exam that `eval` gives by default, and not the one that picked the round.
    """
    world = world_of(track, policy.config.vehicle)
    return list(attempts(policy, [world], EXAM_LAPS, Stream.TEST, 0))


def shown_exam_score(policy: Policy, track: Track) -> Score:
    return logged_exam(policy, shown_exam(policy, track))[0]


def logged_exam(
    who: Policy | Teacher, runs: Sequence[Run], report: Report = silent
) -> tuple[Score, list[list[Line]]]:
    """Drive these laps of an exam. Gives their score, and all that happened in each."""
    logs = [*map(log_of, runs)]
    drive_together(who, runs, attempt_left, report)
    return score([run.referee for run in runs], 1), logs


def part_of(report: Report, index: int, parts: int) -> Report:
    """The report for one of a job's equal parts."""
    return lambda done: report((index + done) / parts)


def poisson_interval(failures: int, laps: float) -> tuple[float, float]:
    """The exact 95% interval of failures per lap."""
    low = float(gammaincinv(failures, 0.025)) if failures else 0.0
    return low / laps, float(gammaincinv(failures + 1, 0.975)) / laps
