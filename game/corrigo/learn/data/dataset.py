"""From recordings to the dataset that a policy is fitted to."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.learn.data.labels import Labels
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.lines import Tick
from corrigo.store.recording import Recording
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Floats
from corrigo.world.sensors.base import Observation, stacked
from corrigo.world.state import ticks

STRETCH_S = 2.0
CHUNK_TICKS = 4096
REHEARSED_PER_LABEL = 1.5
CORRECTION_SHARE = 0.3
MAX_CORRECTION_BOOST = 10.0
JUMP_M = 1.5
"""Further than any vehicle goes in a tick."""


@dataclass(frozen=True)
class Samples:
    """The arrays that the trainer draws its batches from, with a row for each example."""

    views: NDArray[Any]
    feels: NDArray[np.float32]
    labels: NDArray[np.float32]
    """Shape (n, 2), with NaN where an axis has no label."""
    stretches: NDArray[np.int64]
    """Neighbouring ticks share a number. They are near copies, so they are held out together."""
    weights: NDArray[np.float64]
    """How often each row is drawn, relative to the others."""
    taught: NDArray[np.bool_]
    """Whether the row is a teacher's label. Only those are validated on."""
    mirrored: float = 0.0
    """The share of each batch that is mirrored left to right."""

    @classmethod
    def of(cls, seen: Observation, labels: NDArray[np.float32]) -> "Samples":
        """The consecutive ticks of one demonstration."""
        count = len(labels)
        stretches = np.arange(count) // ticks(STRETCH_S)
        return cls(*seen, labels, stretches, np.ones(count), np.ones(count, bool))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def seen(self) -> Observation:
        return Observation(self.views, self.feels)


class Trajectory:
    """One recording as one kind of policy sees it. Each tick is read and observed only once."""

    def __init__(self, path: Path, config: PolicyConfig) -> None:
        self.recording, self._config = Recording(path), config
        self.track, self.labels = self.recording.track, Labels(self.recording.header)
        self.progress = 0.0
        """Where on the track the last tick was."""
        self._chunks: list[Observation] = []
        self._places, self._actions = array("f"), array("f")
        self.catch_up()

    def catch_up(self) -> None:
        """Take in whatever has been appended to the recording since the last call."""
        sensor, vehicle, fresh = self._config.sensor, self.recording.header.vehicle, []
        try:
            for line in self.recording.read_on():
                self.labels.add(line)
                if isinstance(line, Tick):
                    self.progress = line.state.progress
                    self._places.extend((line.state.x, line.state.y))
                    self._actions.extend(line.action)
                    fresh.append(sensor.observe(self.track, vehicle, line.state))
                    if len(fresh) == CHUNK_TICKS:
                        self._keep(fresh)
        finally:
            self._keep(fresh)
        for erased in self.recording.later_erasures():
            self.labels.add(erased)

    def labelled_paths(self) -> list[Floats]:
        """Where the labels are: each unbroken stretch of them, of shape (n, 2)."""
        at = np.flatnonzero(self.labels.labelled())
        places = np.array(self._places, float).reshape(-1, 2)[at]
        jumps = np.linalg.norm(np.diff(places, axis=0), axis=1) > JUMP_M
        return np.split(places, np.flatnonzero(jumps | (np.diff(at) > 1)) + 1) if len(at) else []

    def seen(self, at: NDArray[np.int64]) -> Observation:
        return Observation(*(np.concatenate(part)[at] for part in zip(*self._chunks, strict=True)))

    @property
    def actions(self) -> NDArray[np.float32]:
        return np.array(self._actions, np.float32).reshape(-1, 2)

    def _keep(self, fresh: list[Observation]) -> None:
        if fresh:
            self._chunks.append(stacked(fresh))
            fresh.clear()


@dataclass(frozen=True)
class Dataset:
    """DAgger's aggregate: every trajectory that a learner has been taught with, oldest first."""

    trajectories: Sequence[Trajectory] = field(default_factory=tuple)

    def __add__(self, more: "Dataset") -> "Dataset":
        return Dataset((*self, *more))

    def __iter__(self) -> Iterator[Trajectory]:
        return iter(self.trajectories)

    @property
    def label_count(self) -> int:
        return sum(each.labels.count for each in self)

    def samples(self, plain: bool = False) -> Samples:
        """A row for each label and, unless `plain`, for some of what the teacher let be."""
        if not self.label_count:
            raise UserError("There are no labels to learn from yet. Record some driving first.")
        parts, first, by_track = [], 0, Counter[TrackSpec]()
        left = 0 if plain else int(REHEARSED_PER_LABEL * self.label_count)
        for each in reversed(self.trajectories):
            at = np.flatnonzero(each.labels.labelled())
            approved = np.flatnonzero(each.labels.approved())[::-2][:left]
            correction = each.recording.header.mode in ("correct", "drill", "ask")
            for rows, labels, taught in (
                (at, each.labels.values(), True),
                (approved, each.actions, False),
            ):
                if len(rows):
                    flags = np.full((len(rows), 2), (taught, taught and correction))
                    stretches = first + rows // ticks(STRETCH_S)
                    parts.append((*each.seen(rows), labels[rows], stretches, flags))
            first, left = first + each.labels.ticks // ticks(STRETCH_S) + 1, left - len(approved)
            by_track[each.track.spec] += len(at)
        views, feels, labels, stretches, flags = map(np.concatenate, zip(*parts, strict=True))
        weights = np.ones(len(labels)) if plain else boosted(flags[:, 1])
        mirrored = 0.0 if plain else (1 - max(by_track.values()) / by_track.total()) / 2
        return Samples(views, feels, labels, stretches, weights, flags[:, 0], mirrored)


def boosted(corrections: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How often to draw each row, so that a long demonstration does not drown the corrections."""
    few = max(int(corrections.sum()), 1)
    boost = CORRECTION_SHARE / (1 - CORRECTION_SHARE) * (len(corrections) - few) / few
    return np.where(corrections, np.clip(boost, 1.0, MAX_CORRECTION_BOOST), 1.0)
