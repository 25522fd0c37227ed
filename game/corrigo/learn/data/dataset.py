"""The dataset that a policy is fitted to, and the arrays that the trainer draws from it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from corrigo.errors import UserError
from corrigo.learn.data import recovery
from corrigo.learn.data.aids import PLAIN, Aids
from corrigo.learn.data.trajectory import Rows, Trajectory
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Floats
from corrigo.world.sensors.base import Observation
from corrigo.world.state import ticks

STRETCH_S = 2.0
SMOOTHING_S = 0.13
REHEARSED_PER_LABEL = 1.5
REHEARSED_WEIGHT = 0.5
CORRECTION_WEIGHT = 1.5
PLACE_M = 10.0
RECENCY_POWER = 1.5
"""A label that n later passes have taught over has the weight 1 / (1 + n) to this power.

These weights have a bounded sum, so an hour on a new track cannot drown a lap of an old one.
"""
OTHER_PACE, OUTPACED_WEIGHT = 1.2, 0.05
"""A demonstration counts this little once a newer whole lap is this much faster or slower.

Otherwise both speeds would be learnt, and the learner would keep whichever it reached first.
"""
WATCHED_PASS = 0.25
"""Labels given while only watching are less sure, so they count as this much of a later pass."""
WATCHED_RECOVERY = 0.5
"""Their path is the learner's and not the teacher's, so they lead back to it this strongly."""
FOCUS_SHARE = 0.35
"""The tracks being taught get at least this share of the training, however much else is known."""
RECOVERED_TICKS = 16_000
"""With more labels than this, only an even share of them gets recovery labels."""


@dataclass(frozen=True)
class Samples:
    """The arrays that the trainer draws its batches from, with a row for each example."""

    views: NDArray[Any]
    feels: NDArray[np.float32]
    labels: NDArray[np.float32]
    """Shape (n, 2), with NaN where an axis has no label."""
    stretches: NDArray[np.int64]
    """Neighbouring ticks share a number. They are near copies, so they are held out together."""
    weights: Floats
    """How often each row is drawn, relative to the others."""
    taught: NDArray[np.bool_]
    """Whether the row is a tick that the teacher labelled. Only those are validated on."""
    mirrored: float = 0.0
    """The share of each batch that is mirrored left to right."""
    aids: Aids = PLAIN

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


@dataclass(frozen=True)
class Dataset:
    """DAgger's aggregate: every trajectory that a learner has been taught with, oldest first."""

    trajectories: Sequence[Trajectory] = ()
    peers: frozenset[str] = frozenset()
    """The file names of those that are no newer than the one before them."""

    def __add__(self, more: "Dataset") -> "Dataset":
        return Dataset((*self, *more), self.peers | more.peers)

    def __iter__(self) -> Iterator[Trajectory]:
        return iter(self.trajectories)

    @property
    def label_count(self) -> int:
        return sum(each.labels.count for each in self)

    @property
    def teacher_seconds(self) -> float:
        return sum(each.labels.seconds for each in self)

    @property
    def steering_varies(self) -> bool:
        steering = np.concatenate([each.labels.values()[:, 0] for each in self])
        return len(np.unique(steering[~np.isnan(steering)])) > 1

    def samples(self, aids: Aids = PLAIN, focus: Collection[TrackSpec] = ()) -> Samples:
        """A row for each label, and those that the aids add. `focus` is being taught now."""
        if not (count := self.label_count):
            raise UserError("There are no labels to learn from yet. Record some driving first.")
        parts, first, by_track = [], 0, Counter[TrackSpec]()
        driven = [each for each in self if each.labels.ticks][::-1]
        focused = list[NDArray[np.bool_]]()
        recency = _by_recency(driven, self.peers)
        rehearsed = int(REHEARSED_PER_LABEL * count) * aids.rehearsal
        # A power of two, so that a growing dataset goes on using blocks that it has computed.
        every = 1 << (count // RECOVERED_TICKS).bit_length()
        for each in driven:
            approved = np.flatnonzero(each.labels.approved())[::-1][:rehearsed]
            weights = next(recency) if aids.recency else np.ones(each.labels.ticks)
            weights[approved] *= REHEARSED_WEIGHT
            for seen, at, labels, share, taught in _examples(each, approved, aids, every):
                stretches, flags = first + at // ticks(STRETCH_S), np.full(len(at), taught)
                parts.append((*seen, labels.astype("f"), stretches, weights[at] * share, flags))
                focused.append(np.full(len(at), each.track.spec in focus))
            first += each.labels.ticks // ticks(STRETCH_S) + 1
            rehearsed -= len(approved)
            by_track[each.track.spec] += each.labels.count
        # On its one track, a place that looks like another's mirror image would be steered wrongly.
        mirrored = (1 - max(by_track.values()) / count) / 2 * aids.mirroring
        columns: list[Any] = [*map(np.concatenate, zip(*parts, strict=True))]
        samples, rows = Samples(*columns), np.concatenate(focused)
        here, elsewhere = samples.weights[rows].sum(), samples.weights[~rows].sum()
        if aids.recency and here:
            samples.weights[rows] *= max(FOCUS_SHARE / (1 - FOCUS_SHARE) * elsewhere / here, 1)
        return replace(samples, mirrored=mirrored, aids=aids)


def _examples(
    trajectory: Trajectory, approved: Rows, aids: Aids, every: int
) -> Iterator[tuple[Observation, Rows, Floats, float, bool]]:
    """Groups of rows: their observations, ticks, labels and weight, and if they were taught."""
    labels, at = trajectory.labels.values().astype(float), trajectory.labels.labelled().nonzero()[0]
    executed = trajectory.columns("steering", "throttle")
    if aids.rehearsal and trajectory.recording.header.mode in ("correct", "ask"):
        # The axis that the teacher left alone is rehearsed too.
        labels[at] = np.where(np.isnan(labels[at]), executed[at], labels[at])
        labels[approved] = executed[approved]
    if aids.smoothing:
        known, spread = ~np.isnan(labels), ticks(SMOOTHING_S)
        sums, shares = (
            gaussian_filter1d(x, spread, 0) for x in (np.nan_to_num(labels), known * 1.0)
        )
        labels[known] = sums[known] / shares[known]
    watched = trajectory.recording.header.mode == "dagger"
    if aids.recovery and watched and not trajectory.config.vehicle.world_axes:
        # Someone who only watches may still want the side of a boulder that the learner has not
        # taken. Such labels steer into it.
        across = (labels[:, 0] - executed[:, 0]) * recovery.sides_taken(trajectory) < 0
        labels[across, 0] = np.nan
    yield trajectory.seen(at), at, labels[at], 1.0, True
    yield trajectory.seen(approved), approved, labels[approved], 1.0, False
    trust = WATCHED_RECOVERY if watched else 1.0
    used = ~np.isnan(labels).all(axis=1)
    blocks = np.unique(used.nonzero()[0] // recovery.BLOCK_TICKS)
    for block in blocks[::every] if aids.recovery else ():
        if found := recovery.displaced(trajectory, int(block)):
            keep = used[found.ticks]
            seen, at = Observation(found.seen.view[keep], found.seen.feel[keep]), found.ticks[keep]
            leading_back = (labels[at] + trust * found.extra[keep]).clip(-1, 1)
            yield seen, at, leading_back, min(every, len(blocks)), False


def _by_recency(newest_first: Sequence[Trajectory], peers: frozenset[str]) -> Iterator[Floats]:
    """For each trajectory, a weight for each tick, which falls with later teaching at its place."""
    passes: dict[TrackSpec, Floats] = {}
    newer, paces = passes.copy(), dict[TrackSpec, float]()
    for each in newest_first:
        track, labelled, mode = each.track, each.labels.labelled(), each.recording.header.mode
        count = round(track.length / (PLACE_M * track.spec.terrain.size))
        steps = np.floor(each.columns("progress")[:, 0] / track.length * count).astype(int)
        # Each visit is one place in one lap. They are in driving order, and so the latest is last.
        visits, visit_of = np.unique(steps, return_inverse=True)
        taught = (np.bincount(visit_of, labelled) > 0) * (WATCHED_PASS if mode == "dagger" else 1)
        later, own = newer.get(track.spec, np.zeros(count)), np.zeros(count)
        outdone = np.zeros(len(visits))
        for i, place in reversed(list(enumerate(visits % count))):
            outdone[i] = later[place] + own[place]
            own[place] += taught[i]
        passes[track.spec] = passes.get(track.spec, 0.0) + own
        if each.recording.path.name not in peers:
            newer = passes.copy()
        boost = np.where(labelled & (mode in ("correct", "ask", "drill")), CORRECTION_WEIGHT, 1.0)
        if mode == "record" and np.ptp(steps) >= count - 1 and labelled.mean() > 0.8:
            pace = np.ptp(steps) / len(steps)
            ratio = pace / paces.get(track.spec, pace)
            boost *= 1.0 if 1 / OTHER_PACE < ratio < OTHER_PACE else OUTPACED_WEIGHT
            if each.recording.path.name not in peers:
                paces.setdefault(track.spec, pace)
        yield boost * (1 + outdone[visit_of]) ** -RECENCY_POWER
