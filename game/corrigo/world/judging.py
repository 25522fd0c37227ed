"""The referee's rules: what counts as new ground, and as a stall."""

from typing import Annotated

from corrigo.kernels import kernel
from corrigo.world.motion import NO_FAILURE, STALL
from corrigo.world.state import StateRow, ticks

STALL_S = 3.0
STALL_TICKS = ticks(STALL_S)
STALL_SHARE_OF_PACE = 0.1
SAME_BUMP_TICKS = ticks(1.0)
"""Touches that follow one another within this time are one bump."""


class Tally:
    """What the referee has counted of one run. A batch has an array with these fields."""

    lap_m: float
    start_m: float
    furthest_m: float
    front_m: float
    """The furthest progress since the vehicle was last placed."""
    laps: float
    """The distance covered. Only new ground counts, so reversing and rocking add nothing."""
    gained_m: float
    """The new ground of the last tick."""
    ticks: int
    failure: int
    """The last tick's failure, if it had one."""
    failures: int
    crashes_falls_stalls: Annotated[list[int], 3]
    bumps: int
    touched_at: int
    """The last tick in which it touched another vehicle."""
    passes: int
    """How many vehicles it has passed, less those that have passed it."""
    stall_m: float
    watched_ticks: int
    """For how long the vehicle has been liable to stall."""
    recent_fronts_m: Annotated[list[float], STALL_TICKS]


@kernel
def begin(tally: Tally, progress: float, lap_m: float, pace_mps: float) -> None:
    """Start counting. This has no branches, so it also takes whole columns of runs."""
    tally.start_m = tally.furthest_m = tally.front_m = progress
    tally.lap_m, tally.stall_m = lap_m, STALL_SHARE_OF_PACE * pace_mps * STALL_S
    tally.laps = tally.gained_m = 0.0
    tally.ticks = tally.failure = tally.failures = tally.watched_ticks = 0
    tally.bumps = tally.passes = 0
    tally.touched_at = -SAME_BUMP_TICKS
    tally.crashes_falls_stalls[:] = 0  # type: ignore[call-overload]


@kernel
def judge(tally: Tally, state: StateRow, impact: int, may_stall: bool) -> None:
    """Count the tick that has led to this state, in which the physics found this `impact`."""
    tally.ticks += 1
    tally.recent_fronts_m[tally.watched_ticks % STALL_TICKS] = tally.front_m
    tally.watched_ticks = tally.watched_ticks + 1 if may_stall else 0
    tally.gained_m = max(state.progress - tally.furthest_m, 0.0)
    if state.progress > tally.front_m:
        _advance(tally, state.progress)
    lately_m = tally.front_m - tally.recent_fronts_m[tally.watched_ticks % STALL_TICKS]
    stalled = tally.watched_ticks >= STALL_TICKS and lately_m < tally.stall_m
    tally.failure = impact or (STALL if stalled else NO_FAILURE)
    if tally.failure:
        tally.failures += 1
        tally.crashes_falls_stalls[tally.failure - 1] += 1


def note_touch(tally: Tally) -> None:
    tally.bumps += tally.ticks - tally.touched_at >= SAME_BUMP_TICKS
    tally.touched_at = tally.ticks


@kernel
def note_placed(tally: Tally, progress: float) -> None:
    """The vehicle has been moved. No failure is uncounted, and no ground counts twice."""
    _advance(tally, progress)
    tally.watched_ticks = 0


@kernel
def _advance(tally: Tally, progress: float) -> None:
    tally.front_m, tally.furthest_m = progress, max(tally.furthest_m, progress)
    tally.laps = (tally.furthest_m - tally.start_m) / tally.lap_m
