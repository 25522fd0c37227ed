"""One recording, as one kind of policy sees it."""

from array import array
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corrigo.learn.data.labels import Labels
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.lines import Failed, PutBack, Rewound, Tick
from corrigo.store.recording import Recording
from corrigo.tracks.track import Floats
from corrigo.world.sensors.base import Observation, joined
from corrigo.world.state import State

Rows = NDArray[np.int64]

CHUNK_TICKS = 4096
_COLUMNS = (
    "x", "y", "angle", "vx", "vy", "spin", "progress", "clock", "steering", "throttle", "stretch"
)  # fmt: skip


class Trajectory:
    """Each tick is read and observed only once, and kept in arrays, because a file may be long."""

    def __init__(self, path: Path, config: PolicyConfig) -> None:
        self.recording, self.config = Recording(path), config
        self.track, self.labels = self.recording.track, Labels(self.recording.header)
        self.progress = 0.0
        """Where on the track the last tick was."""
        self._chunks: list[Observation] = []
        self._numbers, self._jumps = array("d"), 0
        self.catch_up()

    def catch_up(self) -> None:
        """Take in whatever has been appended to the recording since the last call."""
        fresh = list[State]()
        try:
            for line in self.recording.read_on():
                self.labels.add(line)
                self._jumps += isinstance(line, Failed | PutBack | Rewound)
                if isinstance(line, Tick):
                    s = line.state
                    self.progress = s.progress
                    self._numbers.extend(
                        (s.x, s.y, s.angle, s.vx, s.vy, s.spin, s.progress, s.clock)
                    )
                    self._numbers.extend((*line.action, self._jumps))
                    fresh.append(s)
                    if len(fresh) == CHUNK_TICKS:
                        self._keep(fresh)
        finally:
            self._keep(fresh)
        for erased in self.recording.later_erasures():
            self.labels.add(erased)

    def columns(self, *names: str, first: int = 0, end: int | None = None) -> Floats:
        """A row a tick. `stretch` counts up wherever the vehicle is moved, as by a respawn."""
        table = np.frombuffer(self._numbers).reshape(-1, len(_COLUMNS))
        return table[first:end, [*map(_COLUMNS.index, names)]]

    def state(self, tick: int) -> State:
        """All that a sensor can tell of that tick's state."""
        first = tick * len(_COLUMNS)
        x, y, angle, vx, vy, spin, progress, clock = self._numbers[first : first + 8]
        seed = self.recording.header.seed
        return State(x, y, angle, vx, vy, spin, (0.0, 0.0), progress, int(clock), seed)

    def seen(self, at: Rows) -> Observation:
        return Observation(*(part[at] for part in joined(self._chunks)))

    def labelled_paths(self) -> list[Floats]:
        """Where the labels are: each unbroken stretch of them, of shape (n, 2)."""
        at = np.flatnonzero(self.labels.labelled())
        breaks = (np.diff(self.columns("stretch")[at, 0]) > 0) | (np.diff(at) > 1)
        return np.split(self.columns("x", "y")[at], np.flatnonzero(breaks) + 1) if len(at) else []

    def _keep(self, fresh: list[State]) -> None:
        if fresh:
            sensor, vehicle = self.config.sensor, self.recording.header.vehicle
            self._chunks.append(sensor.observe_all(self.track, vehicle, fresh))
            fresh.clear()
