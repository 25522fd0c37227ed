"""A whole recording in memory, to be looked at from any moment."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from corrigo.errors import UserError
from corrigo.learn.data.labels import Labels
from corrigo.run.marks import Marks
from corrigo.store.lines import Erased, Line, Tick
from corrigo.store.recording import Recording
from corrigo.world.physics import World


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
        marks = Marks()
        self.marks, self.laps = marks.moments, marks.laps
        for line in lines:
            marks.add(line)
            if isinstance(line, Tick):
                self.ticks.append(line)
            else:
                self.events[len(self.ticks) - 1].append(line)
        if not self.ticks:
            raise UserError(f"{path}: the recording holds no driving.")
        self.controlled = np.array([any(tick.control) for tick in self.ticks])

    def lines(self, first: int, end: int) -> list[Line]:
        return [x for at in range(first, end) for x in (self.ticks[at], *self.events.get(at, ()))]

    def erasure_at(self, at: int) -> tuple[int, int] | None:
        return next(((a, b) for a, b in sorted(self.labels.erased) if a <= at < b), None)

    def erase(self, first: int, end: int, undo: bool = False) -> None:
        self.recording.erase_later(erased := Erased(first, end, undo))
        self.labels.add(erased)
