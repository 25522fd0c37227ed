"""A whole recording in memory, to be looked at from any moment."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from corrigo.errors import UserError
from corrigo.learn.data.labels import Labels
from corrigo.store.lines import Erased, Failed, Lapped, Line, Rewound, Tick
from corrigo.store.recording import Recording
from corrigo.world.physics import World
from corrigo.world.referee import Lap


class Timeline:
    """A recording's ticks, events and labels. A moment is the number of a tick, from 0."""

    def __init__(self, path: Path) -> None:
        self.recording = Recording(path)
        self.header = self.recording.header
        self.world = World(self.recording.track, self.header.vehicle)
        lines = list(self.recording.read_on())
        self.labels = Labels(self.header, [*lines, *self.recording.later_erasures()])
        self.ticks: list[Tick] = []
        self.events: dict[int, list[Line]] = defaultdict(list)
        """The lines that follow a tick."""
        self.marks: dict[str, list[int]] = defaultdict(list)
        """The moments of each kind of failure, of "takeover" and of "lap"."""
        for line in lines:
            self._add(line)
        if not self.ticks:
            raise UserError(f"{path}: the recording holds no driving.")
        self.controlled = np.array([any(tick.control) for tick in self.ticks])

    def lines(self, first: int, end: int) -> list[Line]:
        return [x for at in range(first, end) for x in (self.ticks[at], *self.events.get(at, ()))]

    def laps(self, at: int) -> list[Lap]:
        """The laps finished before this moment, and then the one under way."""
        ends = self.marks["lap"][: bisect_left(self.marks["lap"], at)]
        counted = {kind: moments for kind, moments in self.marks.items() if kind != "lap"}
        return [
            Lap(
                end - begin,
                Counter(
                    {k: bisect_right(m, end) - bisect_right(m, begin) for k, m in counted.items()}
                ),
            )
            for begin, end in zip([-1, *ends], [*ends, at - 1], strict=True)
        ]

    def erasure_at(self, at: int) -> tuple[int, int] | None:
        return next(((a, b) for a, b in sorted(self.labels.erased) if a <= at < b), None)

    def erase(self, first: int, end: int, undo: bool = False) -> None:
        self.recording.erase_later(erased := Erased(first, end, undo))
        self.labels.add(erased)

    def _add(self, line: Line) -> None:
        at = len(self.ticks) - 1
        if isinstance(line, Tick):
            rewound = any(isinstance(event, Rewound) for event in self.events.get(at, ()))
            if line.takes_over(None if at < 0 or rewound else self.ticks[at]):
                self.marks["takeover"].append(at + 1)
            self.ticks.append(line)
            return
        self.events[at].append(line)
        if isinstance(line, Failed | Lapped):
            self.marks[line.kind if isinstance(line, Failed) else "lap"].append(at)
