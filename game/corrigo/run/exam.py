"""Exams: a driver alone, headless, for a number of laps on each track.

Each lap is an attempt of its own, from rest and with its own seed. So a network drives many laps
at once, and the window can show them all.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from msgspec.structs import replace
from scipy.special import gammaincinv

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Teacher
from corrigo.names import EXAM_LAPS
from corrigo.run.control import policy_drives, teacher_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.run.solo import MAX_FAILURES_PER_LAP, Solos, Start, is_fast, score_of
from corrigo.store.lines import Line
from corrigo.tracks.track import Track
from corrigo.world.compiler import compiled
from corrigo.world.physics import World, world_of
from corrigo.world.randomization import NO_RANDOMIZATION, Randomization
from corrigo.world.referee import Lap, Score
from corrigo.world.state import TICK_S, State, ticks

LAPS_AT_ONCE = 128
TREMOR = 0.02
"""An exam adds drifting noise of this spread to each action, so that no two laps are the same."""
PICKING_S, MOST_PICKING_LAPS = 3000, 300
"""The exam that picks a fast policy's round lasts about this much simulated time."""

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


def laps_left(run: Run, laps: float) -> float:
    """The share of these laps that is still to drive. A hopeless driver is stopped early."""
    hopeless = run.failures and run.failures >= MAX_FAILURES_PER_LAP * max(laps, 1)
    return 0.0 if hopeless else 1 - run.referee.laps / laps


def drive_laps(run: Run, laps: float, report: Report = silent) -> None:
    while (left := laps_left(run, laps)) > 0:
        if run.ticks % 64 == 63:
            report(1 - left)
        run.tick()


def log_of(run: Run) -> list[Line]:
    """A list that will hold all that happens in the run from now on."""
    lines = list[Line]()
    run.listeners.append(lines.append)
    return lines


def exam_starts(
    worlds: Sequence[World],
    laps: int,
    stream: Stream,
    seed: int,
    randomization: Randomization = NO_RANDOMIZATION,
) -> Iterator[Start]:
    """Where each lap of an exam starts. By default these are spread evenly round the track."""
    for i, world in enumerate(worlds):
        for lap in range(laps):
            along_m = world.track.length * lap / laps
            start = randomization.start(world, stream.seed(seed, i, lap), along_m)
            # The world's clock runs on, as if the laps came one after another.
            yield world, replace(start, clock=ticks(lap * world.lap_s))


def exam_laps(who: Policy | Teacher, starts: Iterable[Start], keeps_paths: bool = False) -> Solos:
    """A lap from each of these starts, under an exam's conditions. They have yet to be driven."""
    return Solos(who, starts, tremor=TREMOR, keeps_paths=keeps_paths)


def examine(
    who: Policy | Teacher,
    worlds: Sequence[World],
    laps: int,
    stream: Stream,
    seed: int,
    report: Report = silent,
    randomization: Randomization = NO_RANDOMIZATION,
    cores: Executor | int = 1,
) -> Result:
    """`laps` laps in each world. Threads or a pool share them out, with the same result."""
    compiled(worlds[0].vehicle)  # Loading the simulator is no part of the exam's time.
    began = time.perf_counter()
    parts = in_parts(list(exam_starts(worlds, laps, stream, seed, randomization)))
    reports = [part_of(report, i, len(parts)) for i in range(len(parts))]
    drive, driven = partial(_drive, who), list[tuple[float, Lap]]()
    if isinstance(cores, Executor):
        results = cores.map(drive, parts)
    elif cores > 1:
        results = _in_threads(drive, parts, cores)
    else:
        results = map(drive, parts, reports, strict=True)
    for part in results:
        driven += part
        report(len(driven) / laps / len(worlds))
    by_track = tuple(score_of(driven[i : i + laps]) for i in range(0, len(driven), laps))
    sim_seconds = sum(lap.ticks for _, lap in driven) * TICK_S
    return Result(score_of(driven), by_track, sim_seconds, time.perf_counter() - began)


def in_parts(starts: Sequence[Start]) -> list[Sequence[Start]]:
    """Equal parts that are each driven as one batch. They never depend on the number of cores."""
    size = math.ceil(len(starts) / math.ceil(len(starts) / LAPS_AT_ONCE))
    return [starts[first : first + size] for first in range(0, len(starts), size)]


def _drive(
    who: Policy | Teacher, starts: Sequence[Start], report: Report = silent
) -> list[tuple[float, Lap]]:
    return exam_laps(who, starts).finish(report).laps()


def _in_threads[T](drive: Callable[..., T], parts: Iterable[object], count: int) -> Iterator[T]:
    """If the caller is interrupted, each thread stops at its next report."""
    has_stopped = threading.Event()

    def stop_if_asked(done: float) -> None:
        if has_stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(count) as pool:
        try:
            yield from pool.map(partial(drive, report=stop_if_asked), parts)
        finally:
            has_stopped.set()


def picking_laps(policy: Policy, worlds: Sequence[World]) -> int:
    """How many laps, in all, the exam has that picks a learner's best round."""
    laps = PICKING_S / fmean(world.lap_s for world in worlds) if is_fast(policy) else 0
    return min(max(round(laps / 10) * 10, EXAM_LAPS), MOST_PICKING_LAPS)


def shown_exam(policy: Policy, track: Track, traffic: int = 0, keeps_paths: bool = False) -> Solos:
    """The laps of the exam that the game shows, which wins stars and medals.

    It is the exam that `eval` gives by default, and not the one that picked the round.
    """
    world, varied = world_of(track, policy.config.vehicle), Randomization(traffic=traffic)
    return exam_laps(policy, exam_starts([world], EXAM_LAPS, Stream.TEST, 0, varied), keeps_paths)


def shown_exam_score(policy: Policy, track: Track, traffic: int = 0) -> Score:
    return shown_exam(policy, track, traffic).finish().score


def part_of(report: Report, index: int, parts: int) -> Report:
    """The report for one of a job's equal parts."""
    return lambda done: report((index + done) / parts)


def poisson_interval(failures: int, laps: float) -> tuple[float, float]:
    """The exact 95% interval of failures per lap."""
    low = float(gammaincinv(failures, 0.025)) if failures else 0.0
    return low / laps, float(gammaincinv(failures + 1, 0.975)) / laps
