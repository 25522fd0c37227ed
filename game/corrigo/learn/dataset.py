"""From recordings to arrays of observations and labels."""

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.learn.labels import Labels
from corrigo.store.design import Design
from corrigo.store.lines import Tick
from corrigo.store.recording import Recording
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Floats
from corrigo.world.sensors import Observation, observe, stacked
from corrigo.world.state import ticks

STRETCH_S = 2.0
CHUNK_TICKS = 4096
REHEARSED_PER_LABEL = 1.5
JUMP_M = 1.5
"""Further than any vehicle goes in a tick."""


@dataclass(frozen=True)
class Dataset:
    """A row a labelled tick."""

    views: NDArray[Any]
    feels: NDArray[np.float32]
    labels: NDArray[np.float32]
    """(n, 2), NaN where an axis has no label."""
    stretches: NDArray[np.int64]
    """Neighbouring ticks share a number. They are near copies, so they are held out together."""
    corrections: NDArray[np.bool_]
    """Whether the teacher stepped in to give this label."""
    elsewhere: float = 0.0
    """The share of its labels that are not from its commonest track."""

    @classmethod
    def of(
        cls,
        views: NDArray[Any],
        feels: NDArray[np.float32],
        labels: NDArray[np.float32] | None = None,
    ) -> "Dataset":
        """The consecutive ticks of one demonstration."""
        labels = np.full((len(views), 2), np.nan, np.float32) if labels is None else labels
        stretches = np.arange(len(views)) // ticks(STRETCH_S)
        return cls(views, feels, labels, stretches, np.zeros(len(views), bool))

    def __len__(self) -> int:
        return len(self.labels)

    def followed_by(self, more: "Dataset") -> "Dataset":
        return Dataset(
            np.concatenate([self.views, more.views]),
            np.concatenate([self.feels, more.feels]),
            np.concatenate([self.labels, more.labels]),
            np.concatenate([self.stretches, more.stretches + self.stretches.max() + 1]),
            np.concatenate([self.corrections, more.corrections]),
            self.elsewhere,
        )


class Source:
    """One recording as one design sees it. Each tick is read and observed only once."""

    def __init__(self, path: Path, design: Design) -> None:
        self.recording = Recording(path)
        self.labels = Labels(self.recording.header)
        self.progress = 0.0
        """Where on the track the last tick was."""
        self._design = design
        self._chunks: list[Observation] = []
        self._places, self._actions = array("f"), array("f")

    def catch_up(self) -> None:
        """Take in whatever has been appended since the last call."""
        track, vehicle, fresh = self.recording.track, self.recording.header.vehicle, []
        try:
            for line in self.recording.read_on():
                self.labels.add(line)
                if isinstance(line, Tick):
                    self.progress = line.state.progress
                    self._places.extend((line.state.x, line.state.y))
                    self._actions.extend(line.action)
                    fresh.append(observe(self._design.sensor, track, vehicle, line.state))
                    if len(fresh) == CHUNK_TICKS:
                        self._keep(fresh)
        finally:
            self._keep(fresh)
        for erased in self.recording.later_erasures():
            self.labels.add(erased)

    def _keep(self, fresh: list[Observation]) -> None:
        if fresh:
            self._chunks.append(stacked(fresh))
            fresh.clear()

    def labelled_paths(self) -> list[Floats]:
        """Where the labels are: each unbroken stretch of them, of shape (n, 2)."""
        at = np.flatnonzero(self.labels.labelled())
        places = np.array(self._places, float).reshape(-1, 2)[at]
        jumps = np.linalg.norm(np.diff(places, axis=0), axis=1) > JUMP_M
        return np.split(places, np.flatnonzero(jumps | (np.diff(at) > 1)) + 1) if len(at) else []

    def rows(self) -> tuple[Observation, NDArray[np.float32], NDArray[np.int64]]:
        """The observations, labels and tick numbers of the labelled ticks."""
        labels, at = self.labels.values(), np.flatnonzero(self.labels.labelled())
        return self._seen(at), labels[at], at

    def approved_rows(self, most: int) -> tuple[Observation, NDArray[np.float32]]:
        """What the learner saw and did at every other approved tick, the newest first."""
        at = np.flatnonzero(self.labels.approved())[::-2][:most]
        return self._seen(at), np.array(self._actions, np.float32).reshape(-1, 2)[at]

    def _seen(self, at: NDArray[np.int64]) -> Observation:
        return Observation(*(np.concatenate(part)[at] for part in zip(*self._chunks, strict=True)))


def gather(sources: Sequence[Source]) -> Dataset:
    """All labels of all sources: DAgger's aggregate."""
    parts, first_stretch, by_track = [], 0, Counter[TrackSpec]()
    for source in sources:
        if source.labels.count:
            seen, labels, at = source.rows()
            stretches = first_stretch + at // ticks(STRETCH_S)
            corrections = np.full(
                len(at), source.recording.header.mode in ("correct", "drill", "ask")
            )
            parts.append((seen.view, seen.feel, labels, stretches, corrections))
            first_stretch = int(stretches[-1]) + 1
            by_track[source.recording.track.spec] += len(at)
    if not parts:
        raise UserError("There are no labels to learn from yet. Record some driving first.")
    elsewhere = 1 - max(by_track.values()) / by_track.total()
    views, feels, labels, stretches, corrections = map(np.concatenate, zip(*parts, strict=True))
    return Dataset(views, feels, labels, stretches, corrections, elsewhere)


def rehearsal(sources: Sequence[Source], labels: int) -> Dataset | None:
    """The learner's own driving that the teacher watched and let be. These are not labels.

    Rehearsing it keeps a few corrections from spoiling the places that needed none.
    """
    parts, left = [], int(REHEARSED_PER_LABEL * labels)
    for source in reversed(sources):
        if left and source.labels.approved().any():
            seen, actions = source.approved_rows(left)
            parts.append((*seen, actions))
            left -= len(actions)
    return Dataset.of(*map(np.concatenate, zip(*parts, strict=True))) if parts else None
