"""Which ticks get a label. The HUD, `list`, `replay` and training all count with this."""

import math
from array import array
from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corrigo.learn.data.rules import LabelRule, rule_of
from corrigo.store.lines import (
    Bumped,
    Erased,
    Failed,
    Header,
    Line,
    Paced,
    PutBack,
    Rewound,
    Tick,
    Waited,
)
from corrigo.store.recording import Recording
from corrigo.world.state import TICK_S, ticks

BLAME_S = 1.0
"""When the teacher causes a failure, this many seconds before it lose their labels."""
OWN_AFTER_S = 1.5
"""A failure sooner than this after a takeover is the learner's: the rescue came too late."""
FAILED_CORRECTION_S = 3.0
"""When a correction ends in a failure, this many seconds before it lose their labels."""
WATCHING_GAP_S = 3.0
SUSPECT_S = (3.0, 0.5)
"""Before and after the teacher steps in, or should have, the learner's driving is not approved."""


class Labels:
    """A pure fold over a recording's lines, so a live run and its file always agree.

    docs/methods.md lists the rules, under "Labels".
    """

    def __init__(
        self, header: Header, lines: Iterable[Line] = (), rule: LabelRule | None = None
    ) -> None:
        self.rule = rule or rule_of(header)
        self.ticks = 0
        self.seconds = 0.0
        """Teacher time: real seconds of driving, watching and countdowns."""
        self.erased: set[tuple[int, int]] = set()
        self.failed_at, self.bumped_at = list[int](), list[int]()
        """For each failure and each bump, how many ticks had passed."""
        self._delay_s = header.reaction_ms / 1000
        self._axis_count = header.vehicle.axes
        self._axes = (array("f"), array("f"))
        self._executed: tuple[list[float], list[float]] = [], []
        """The actions that were executed on each axis since its last press."""
        self._filled: list[tuple[int, int]] = []
        self._labelled, self._speed = 0, 1.0
        self._interruptions: list[tuple[int, int]] = []
        self._begin_afresh()
        for line in lines:
            self.add(line)

    @property
    def count(self) -> int:
        """How many ticks have a label on at least one axis."""
        hidden = {tick for first, end in self.erased for tick in range(first, min(end, self.ticks))}
        return self._labelled - sum(map(self._has_label, hidden))

    def values(self) -> NDArray[np.float32]:
        """Shape (ticks, 2), NaN where an axis has no label."""
        values = np.column_stack([np.array(axis, np.float32) for axis in self._axes])
        values[self.hidden()] = np.nan
        return values

    def hidden(self) -> NDArray[np.bool_]:
        """For each tick, whether it has been erased."""
        hidden = np.zeros(self.ticks, bool)
        for first, end in self.erased:
            hidden[first:end] = True
        return hidden

    def labelled(self) -> NDArray[np.bool_]:
        """For each tick, whether it has a label on at least one axis."""
        return labelled_rows(self.values())

    def filled(self) -> NDArray[np.bool_]:
        """Shape (ticks, 2): whether a label only fills the gap between the teacher's taps."""
        filled = np.zeros((self.ticks, 2), bool)
        filled[tuple(np.array(self._filled, int).reshape(-1, 2).T)] = True
        return filled

    def approved(self) -> NDArray[np.bool_]:
        """For each tick, whether the learner drove it in Correct and the teacher let it be."""
        approved, (before, after) = np.full(self.ticks, self.rule.approves), SUSPECT_S
        for first, end in (*self._interruptions, *self.erased, (self.ticks, self.ticks)):
            approved[max(first - ticks(before), 0) : end + ticks(after)] = False
        return approved

    def add(self, line: Line) -> None:
        if isinstance(line, Tick):
            self._add_tick(line)
        elif isinstance(line, Failed | PutBack):
            self._note_interruption(self.ticks)
            if isinstance(line, Failed):
                self.failed_at.append(self.ticks)
            if self.rule.drops_failed_runs:
                self._drop_from(0)
            elif self.rule.drops_failed_corrections:
                self._drop_from(max(self.ticks - ticks(FAILED_CORRECTION_S), self._placed_at))
            elif self._steered >= min(ticks(OWN_AFTER_S), self.ticks - self._placed_at):
                self._drop_from(self.ticks - min(self._steered, ticks(BLAME_S)))
            self._begin_afresh()
        elif isinstance(line, Bumped):
            self._note_interruption(self.ticks)
            self.bumped_at.append(self.ticks)
            if self.rule.drops_bumps:
                self._drop_from(max(self.ticks - ticks(BLAME_S), self._placed_at))
        elif isinstance(line, Rewound):
            self._note_interruption(line.tick)
            self._drop_from(line.tick)
            self._begin_afresh()
        elif isinstance(line, Erased):
            (self.erased.discard if line.undo else self.erased.add)((line.first, line.end))
        elif isinstance(line, Paced):
            self._speed = line.speed
        elif isinstance(line, Waited):
            self.seconds += line.seconds

    def _begin_afresh(self) -> None:
        """The vehicle has been placed, so nothing after this reaches back past it."""
        self._placed_at = self.ticks
        self._steered = 0
        """For how many ticks in a row the teacher has had the steering."""
        self._last_press: list[int | None] = [None, None]
        self._waiting = self._axis_count == 2
        """Whether the vehicle is still at rest, with no key pressed. Those ticks get no label."""

    def _add_tick(self, tick: Tick) -> None:
        now = self.ticks
        self.ticks += 1
        self.seconds += TICK_S / self._speed
        for labels in self._axes:
            labels.append(math.nan)
        self._steered = self._steered + 1 if tick.control[0] == 1 else 0
        if any(tick.control):
            self._note_interruption(now)
        if tick.teacher is None:
            return
        self._waiting = self._waiting and not any(tick.teacher) and not any(tick.action)
        if self._waiting:
            return
        for axis, value in enumerate(tick.teacher[: self._axis_count]):
            pressed = bool(value) or tick.hold
            if tick.control[axis] == 1:
                self._driven(now, axis, value, pressed, tick.action[axis])
            elif not self.rule.only_watches:
                self._last_press[axis] = None
            elif pressed:
                self._watched(now, axis, value)

    def _driven(self, now: int, axis: int, value: float, pressed: bool, executed: float) -> None:
        """In a correction, a gap is labelled with what was executed, once another press follows."""
        gap = self._executed[axis]
        if not pressed and self.rule.corrects:
            if self.rule.fills_gaps:
                gap.append(executed)
            return
        if (last := self._last_press[axis]) is not None:
            for tick, filled in zip(range(now - 1, last, -1), reversed(gap), strict=False):
                self._set(tick, axis, filled)
                self._filled.append((tick, axis))
        gap.clear()
        self._set(now, axis, value)
        self._last_press[axis] = now

    def _watched(self, now: int, axis: int, value: float) -> None:
        """Label the tick of a reaction time ago. A short gap since the last press gets zeros."""
        gap, delay = (ticks(real_s * self._speed) for real_s in (WATCHING_GAP_S, self._delay_s))
        last = self._last_press[axis]
        first = last + 1 if last is not None and now - last <= gap else now
        for tick in range(max(first - delay, self._placed_at), now - delay + 1):
            self._set(tick, axis, value if tick == now - delay else 0.0)
        self._last_press[axis] = now

    def _note_interruption(self, first: int) -> None:
        """The learner's driving was not left alone from `first` until now."""
        if self._interruptions and first <= self._interruptions[-1][1]:
            first = min(first, self._interruptions.pop()[0])
        self._interruptions.append((first, self.ticks))

    def _drop_from(self, first: int) -> None:
        for tick in range(first, self.ticks):
            self._set(tick, 0, math.nan)
            self._set(tick, 1, math.nan)

    def _has_label(self, tick: int) -> bool:
        return not (math.isnan(self._axes[0][tick]) and math.isnan(self._axes[1][tick]))

    def _set(self, tick: int, axis: int, value: float) -> None:
        had = self._has_label(tick)
        self._axes[axis][tick] = value
        self._labelled += self._has_label(tick) - had


def labelled_rows(labels: NDArray[np.floating]) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(labels).all(axis=1))


def read_labels(recording: Recording) -> Labels:
    return Labels(recording.header, chain(recording.read_on(), recording.later_erasures()))
