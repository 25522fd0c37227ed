"""DAgger's aggregate: every trajectory that a learner has been taught with."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from corrigo.learn.data.samples import Labelled, Samples, samples_of
from corrigo.learn.data.trajectory import STATE, Trajectory
from corrigo.store.learners.recipe import PLAIN, Recipe, track_key
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.state import State

UNAIDED = Recipe(aids=PLAIN)


@dataclass(frozen=True)
class Dataset:
    trajectories: Sequence[Trajectory] = ()
    """The trajectories, oldest first."""
    same_batch: frozenset[str] = frozenset()
    """Recordings that were added together with the one before them, and count as no newer."""

    def __iter__(self) -> Iterator[Trajectory]:
        return iter(self.trajectories)

    @property
    def label_count(self) -> int:
        return sum(each.labels.count for each in self)

    @property
    def seconds_by_track(self) -> dict[str, float]:
        """The teacher time on each track, by the track's key."""
        seconds = defaultdict[str, float](float)
        for each in self:
            seconds[track_key(each.track.spec)] += each.labels.seconds
        return seconds

    @property
    def steering_varies(self) -> bool:
        steering = np.concatenate([each.labels.values()[:, 0] for each in self])
        return len(np.unique(steering[~np.isnan(steering)])) > 1

    def teacher_states(self) -> list[tuple[Track, State]]:
        """The labelled states in which the teacher had full control."""
        return [
            (each.track, tick.state)
            for each in self
            for tick, is_labelled in zip(
                Recording(each.recording.path).ticks(), each.labels.labelled(), strict=False
            )
            if is_labelled and min(tick.control) == 1
        ]

    def digest(self) -> str:
        """A checksum of the labels, the states that they are for, and what has been erased."""
        digest = hashlib.sha256()
        for each in self:
            labelled = each.labels.labelled()
            for part in each.labels.values()[labelled], each.columns(*STATE)[labelled]:
                # Processors differ in the bits of NaN.
                digest.update(np.nan_to_num(part, nan=2).tobytes())
            for span in sorted(each.labels.erased):
                digest.update(repr(span).encode())
        return digest.hexdigest()

    def labels_after(self, learnt: Mapping[str, int]) -> list[Labelled]:
        """The labels that come after the ticks which `learnt` counts for each recording."""
        parts = []
        for each in self:
            if each.ticks > (known := learnt.get(each.name, 0)):
                parts.append(part := Labelled(each, each.labels.values(), each.labels.approved()))
                part.labels[:known], part.approved[:known] = np.nan, False
        return parts

    def samples(self, recipe: Recipe = UNAIDED, finetuned: Set[int] = frozenset()) -> Samples:
        """Nothing is learnt from the actions of the `finetuned` rounds, which are not imitation."""
        parts = [
            part.without_learners_actions() if part.trajectory.rounds_driving & finetuned else part
            for part in self.labels_after({})
        ]
        return samples_of(parts, recipe, self.same_batch)
