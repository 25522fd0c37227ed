"""Asking for help: where a committee of policies disagrees, the game slows and calls."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corrigo.drivers.actor import Actor
from corrigo.drivers.driver import Driver
from corrigo.run.foresight import Foresight
from corrigo.run.loop import Run
from corrigo.store.lines import Called, Lapped, Line, Tick
from corrigo.tracks.track import Track
from corrigo.world.state import TICK_S, State, ticks

AHEAD_S = 2.0
"""Doubt is taken this far along the policy's own path, so that help has time to come."""
SMOOTHING_S = 0.12
DOOMED = 2.0
"""The doubt of a policy whose path ends in a failure, or goes nowhere."""
NOWHERE_M = 1.0
CALL_S = (3.0, 4.0)
"""A call lasts while the doubt does, within this range of game time."""
REST_S = 1.0
SLOW_SPEED = 0.6
STEERING_WEIGHT = 0.8


@dataclass(frozen=True)
class Committee:
    """Copies of a policy, each taught only where there are labels. Elsewhere they disagree."""

    members: tuple[Actor, ...]
    threshold: float = 1.0
    """The disagreement at which it calls."""

    def disagreement(self, track: Track, state: State) -> float:
        seen = self.members[0].on(track).observe(state)
        steering, throttle = np.std([member(seen) for member in self.members], axis=0)
        return float(STEERING_WEIGHT * steering + (1 - STEERING_WEIGHT) * throttle)


def smoothed(level: float, disagreement: float) -> float:
    return level + (disagreement - level) * TICK_S / SMOOTHING_S


def threshold_for(disagreements: Sequence[float], calls: int) -> float:
    """The level that this many separate peaks of a practice run reach."""
    levels = np.zeros(len(disagreements))
    for i, disagreement in enumerate(disagreements):
        levels[i] = smoothed(levels[i - 1], disagreement)
    apart, peak = ticks(CALL_S[0] + REST_S), 0.0
    for _ in range(calls):
        at = int(levels.argmax())
        peak = float(levels[at]) or peak
        levels[max(at - apart, 0) : at + apart] = 0
    return max(peak, 1e-3)


class Caller:
    """Listens to a run, and calls at most `budget` times a lap."""

    def __init__(self, run: Run, budget: int, committee: Committee | None = None) -> None:
        self.committee, self.calls_left = committee, budget
        self.calling = False
        self._run, self._budget = run, budget
        self._level, self._since = 0.0, 0
        self._foresight = Foresight(run.world, AHEAD_S)

    @property
    def doubt(self) -> float:
        """1 is where it calls."""
        return self._level / self.committee.threshold if self.committee else 0.0

    def hear(self, line: Line) -> None:
        if isinstance(line, Lapped):
            self.calls_left = self._budget
        run = self._run
        if not isinstance(line, Tick) or self.committee is None or run.policy is None:
            return
        self._level = smoothed(self._level, self._unease(self.committee, run.policy))
        self._since += 1
        if self.calling:
            if self._since >= ticks(CALL_S[1] if self.doubt >= 1 else CALL_S[0]):
                self._call(False)
        elif self.doubt >= 1 and self.calls_left and self._since >= ticks(REST_S):
            self.calls_left -= 1
            self._call(True)

    def _unease(self, committee: Committee, policy: Driver) -> float:
        ahead, run = self._foresight, self._run
        ahead.update(policy, run.state)
        end = ahead.path[-1]
        parked = len(ahead.path) > ticks(AHEAD_S) and end.progress < run.state.progress + NOWHERE_M
        doomed = DOOMED * committee.threshold * bool(ahead.failure or parked)
        return max(committee.disagreement(run.world.track, end), doomed)

    def _call(self, calling: bool) -> None:
        self.calling, self._since = calling, 0
        self._run.tell(Called(calling))
        self._run.set_speed(SLOW_SPEED if calling else 1.0)
