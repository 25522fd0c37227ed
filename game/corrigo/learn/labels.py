"""Which ticks get a label. The HUD, `list`, `replay` and training all count with this."""

import math
from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from corrigo.store.lines import Failed, Header, Line, PutBack, Tick
from corrigo.store.recording import Recording
from corrigo.world.state import ticks

BLAME_S = 1.0
"""This long before the teacher's own failure is not learnt from."""
OWN_AFTER_S = 1.5
"""A failure sooner than this after a takeover is the learner's: the rescue came too late."""


class Labels:
    """A pure fold over a recording's lines, so a live run and its file always agree.

    - An axis that the teacher controls is labelled with their raw input.
    - In Correct, a gap between taps is labelled zero once the next tap comes. The wait after the
      last tap is not: the teacher had already let go.
    - In DAgger, input given while only watching labels the tick one reaction time earlier.
    - Waiting at rest before the first press labels nothing, and nor does the run-up to the
      teacher's own failure.
    """

    def __init__(self, header: Header, lines: Iterable[Line] = ()) -> None:
        self.ticks = 0
        self.count = 0
        """Ticks with a label on at least one axis."""
        self._mode = header.mode
        self._axis_count = 1 if header.vehicle.steering_only else 2
        self._shift = ticks(header.reaction_ms / 1000)
        self._axes = (array("f"), array("f"))
        self._gaps = [0, 0]
        self._placed_at = self._steered = 0
        self._waiting = not header.vehicle.steering_only
        for line in lines:
            self.add(line)

    def values(self) -> NDArray[np.float32]:
        """Shape (ticks, 2), NaN where an axis has no label."""
        return np.column_stack([np.array(axis, np.float32) for axis in self._axes])

    def add(self, line: Line) -> None:
        if isinstance(line, Tick):
            self._add_tick(line)
        elif isinstance(line, Failed | PutBack):
            if self._steered >= min(ticks(OWN_AFTER_S), self.ticks - self._placed_at):
                for tick in range(self.ticks - min(self._steered, ticks(BLAME_S)), self.ticks):
                    self._set(tick, 0, math.nan)
                    self._set(tick, 1, math.nan)
            self._placed_at, self._steered, self._gaps = self.ticks, 0, [0, 0]
            self._waiting = self._axis_count == 2

    def _add_tick(self, tick: Tick) -> None:
        now = self.ticks
        self.ticks += 1
        for labels in self._axes:
            labels.append(math.nan)
        self._steered = self._steered + 1 if tick.control[0] == 1 else 0
        if tick.teacher is None:
            return
        self._waiting = self._waiting and not any(tick.teacher) and not any(tick.action)
        if self._waiting:
            return
        for axis, value in enumerate(tick.teacher[: self._axis_count]):
            if tick.control[axis] < 1:
                self._gaps[axis] = 0
                if self._mode == "dagger" and now - self._shift >= self._placed_at:
                    self._set(now - self._shift, axis, value)
            elif self._mode == "correct" and not value and not tick.hold:
                self._gaps[axis] += 1
            else:
                for earlier in range(now - self._gaps[axis], now):
                    self._set(earlier, axis, 0.0)
                self._gaps[axis] = 0
                self._set(now, axis, value)

    def _set(self, tick: int, axis: int, value: float) -> None:
        if math.isnan(self._axes[1 - axis][tick]):
            self.count += math.isnan(self._axes[axis][tick]) - math.isnan(value)
        self._axes[axis][tick] = value


def read_labels(recording: Recording) -> Labels:
    return Labels(recording.header, recording.read_on())
