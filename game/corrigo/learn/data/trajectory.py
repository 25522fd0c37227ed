"""One recording, as one kind of policy sees it."""

import itertools
from array import array
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corrigo.drivers.driver import vehicles_near
from corrigo.learn.data.labels import Labels
from corrigo.learn.data.rules import LabelRule
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.lines import End, Moved, Swapped, Tick
from corrigo.store.recording import Recording
from corrigo.tracks.track import Floats
from corrigo.world.sensors.base import Observation, joined
from corrigo.world.state import Other, State

Rows = NDArray[np.int64]

CHUNK_TICKS = 4096
STATE = ("x", "y", "angle", "vx", "vy", "spin", "progress")
ACTION, CONTROL, TEACHER, POLICY = (
    (f"{who}_steering", f"{who}_throttle") for who in ("action", "control", "teacher", "policy")
)
_COLUMNS = (*STATE, "clock", "stretch", *ACTION, *CONTROL, *TEACHER, *POLICY)
_NONE = (np.nan, np.nan)


class Trajectory:
    """Each tick is read and observed only once, and kept in arrays, because a file may be long."""

    def __init__(
        self,
        path: Path,
        config: PolicyConfig,
        rule: LabelRule | None = None,
        lines: int | None = None,
        erasures: int | None = None,
    ) -> None:
        """`lines` and `erasures` limit how many of each are read, to remake an earlier round."""
        self.recording, self.config = Recording(path), config
        self.track, self.labels = self.recording.track, Labels(self.recording.header, rule=rule)
        self.lines = self.erasures = 0
        """How many lines have been read, and how many of the erasures that were made later."""
        self.is_closed = False
        self.rounds_driving = set[int]()
        """The numbers of the learner's rounds that drove in it."""
        self.derived: dict[object, Any] = {}
        """What the aids have worked out from it, so that the next round need not do so again."""
        self._chunks: list[Observation] = []
        self._numbers, self._stretch = array("d"), 0
        self._others: dict[int, tuple[Other, ...]] = {}
        self.catch_up(lines, erasures)

    @property
    def name(self) -> str:
        return self.recording.path.name

    @property
    def ticks(self) -> int:
        return self.labels.ticks

    def catch_up(self, lines: int | None = None, erasures: int | None = None) -> None:
        """Take in whatever has been appended to the recording since the last call."""
        for line in itertools.islice(self.recording.read_on(), lines):
            self.lines += 1
            self.labels.add(line)
            self.is_closed = isinstance(line, End)
            self._stretch += isinstance(line, Moved)
            if isinstance(line, Swapped):
                self.rounds_driving.add(line.round)
            if isinstance(line, Tick):
                s = line.state
                if near := vehicles_near(self.track, s):
                    self._others[self.ticks - 1] = near
                self._numbers.extend((s.x, s.y, s.angle, s.vx, s.vy, s.spin, s.progress, s.clock))
                self._numbers.extend((self._stretch, *line.action, *line.control))
                self._numbers.extend((*(line.teacher or _NONE), *(line.policy or _NONE)))
        later = self.recording.later_erasures()[:erasures]
        for erased in later:
            self.labels.add(erased)
        self.erasures = len(later)

    def columns(self, *names: str, first: int = 0, end: int | None = None) -> Floats:
        """A row a tick. `stretch` counts up wherever the vehicle is moved, as by a respawn."""
        table = np.frombuffer(self._numbers).reshape(-1, len(_COLUMNS))
        return table[first:end, [*map(_COLUMNS.index, names)]]

    def ahead(self, values: NDArray[Any], by_ticks: int) -> Floats:
        """Each tick's value from this many ticks later, or NaN if the run does not go on to it."""
        stretches, then = self.columns("stretch")[:, 0], np.arange(len(values)) + by_ticks
        nearest = then.clip(0, len(values) - 1)
        goes_on = (then == nearest) & (stretches[nearest] == stretches[: len(values)])
        return np.where(goes_on, values[nearest], np.nan)

    def state(self, tick: int) -> State:
        """All that a sensor can tell of that tick's state."""
        first = tick * len(_COLUMNS)
        x, y, angle, vx, vy, spin, progress, clock = self._numbers[first : first + 8]
        seed, near = self.recording.header.seed, self._others.get(tick, ())
        return State(x, y, angle, vx, vy, spin, (0.0, 0.0), progress, int(clock), seed, others=near)

    def seen(self, at: Rows) -> Observation:
        """The observations of these ticks. The sensor only looks when they are first asked for."""
        sensor, vehicle = self.config.sensor, self.recording.header.vehicle
        for first in range(sum(len(each.view) for each in self._chunks), self.ticks, CHUNK_TICKS):
            states = [*map(self.state, range(first, min(first + CHUNK_TICKS, self.ticks)))]
            self._chunks.append(sensor.observe_all(self.track, vehicle, states))
        return Observation(*(part[at] for part in joined(self._chunks)))

    def labelled_paths(self) -> list[Floats]:
        """Where the labels are: each unbroken stretch of them, of shape (n, 2)."""
        at = np.flatnonzero(self.labels.labelled())
        breaks = (np.diff(self.columns("stretch")[at, 0]) > 0) | (np.diff(at) > 1)
        return np.split(self.columns("x", "y")[at], np.flatnonzero(breaks) + 1) if len(at) else []
