"""The rows that the trainer draws from: the labels, and the rows and weights that the aids add."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.learn.data import intent, recovery
from corrigo.learn.data.gaps import without_steering_into_obstacles
from corrigo.learn.data.labels import labelled_rows
from corrigo.learn.data.lateness import late_ticks
from corrigo.learn.data.trajectory import ACTION, Rows, Trajectory
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.recipe import PLAIN, Aids, Recipe, track_key
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Floats
from corrigo.world.sensors.base import Observation, joined
from corrigo.world.state import ticks

STRETCH_S = 2.0
EVIDENCE_WEIGHT = 4.0
"""The weight of a row that says that the vehicle was too fast before a failure."""
REHEARSED_PER_LABEL = 1.5
REHEARSED_WEIGHT = 0.5
PLACE_M = 10.0
RECENCY_POWER = 1.5
"""A label that n later passes have taught over has the weight 1 / (1 + n) to this power.

These weights have a bounded sum, so an hour on a new track cannot drown a lap of an old one.
"""
OTHER_PACE, OUTPACED_WEIGHT = 1.2, 0.05
"""A demonstration counts this little once a newer whole lap is this much faster or slower.

Otherwise both speeds would be learnt, and the learner would keep whichever it reached first.
"""
FOCUS_SHARE = 0.35
"""The tracks being taught get at least this share of the training, however much else is known."""
RECOVERED_TICKS = 16_000
"""With more labels than this, only an even share of them gets recovery labels."""


class Labelled(NamedTuple):
    """A trajectory with the labels to learn from it, and the ticks that the teacher approved."""

    trajectory: Trajectory
    labels: NDArray[np.float32]
    approved: NDArray[np.bool_]
    rehearses: bool = True
    """Whether the learner's own actions may be learnt, where the teacher let them be."""

    def without_learners_actions(self) -> Labelled:
        labels = np.where(self.trajectory.labels.filled(), np.float32("nan"), self.labels)
        return Labelled(self.trajectory, labels, np.zeros_like(self.approved), rehearses=False)

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return labelled_rows(self.labels)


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
    def of(cls, seen: Observation, labels: NDArray[np.float32]) -> Samples:
        """The consecutive ticks of one demonstration."""
        count = len(labels)
        stretches = np.arange(count) // ticks(STRETCH_S)
        return cls(*seen, labels, stretches, np.ones(count), np.ones(count, bool))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def seen(self) -> Observation:
        return Observation(self.views, self.feels)


def samples_of(
    parts: Sequence[Labelled], recipe: Recipe, same_batch: frozenset[str] = frozenset()
) -> Samples:
    """A row for each label, and those that the recipe's aids add. The oldest part comes first."""
    aids, by_track = recipe.aids, Counter[TrackSpec]()
    for part in parts:
        by_track[part.trajectory.track.spec] += int(part.labelled.sum())
    if not (count := by_track.total()):
        raise UserError("There are no labels to learn from yet. Record some driving first.")
    groups, first, focused = [], 0, list[NDArray[np.bool_]]()
    newest_first = [part for part in parts if len(part.labels)][::-1]
    recency = _by_recency(newest_first, same_batch)
    rehearsed = int(REHEARSED_PER_LABEL * count) if aids.rehearsal else 0
    # A power of two, so that a growing dataset goes on using blocks that it has computed.
    every = 1 << (count // RECOVERED_TICKS).bit_length()
    lateness = [0] * len(newest_first)
    if aids.timing:
        lateness = late_ticks([(part.trajectory, part.labels) for part in newest_first])
    for part, late in zip(newest_first, lateness, strict=True):
        approved = np.flatnonzero(part.approved)[::-1][:rehearsed]
        weights = next(recency) if aids.recency else np.ones(len(part.labels))
        weights[approved] *= REHEARSED_WEIGHT
        for seen, at, labels, share, taught in _examples(part, approved, aids, every, late):
            stretches, flags = first + at // ticks(STRETCH_S), np.full(len(at), taught)
            group = *seen, labels.astype("f"), stretches, weights[at] * share, flags
            has_label = labelled_rows(labels)
            groups.append([column[has_label] for column in group])
            is_focus = track_key(part.trajectory.track.spec) in recipe.focus
            focused.append(np.full(np.count_nonzero(has_label), is_focus))
        first += len(part.labels) // ticks(STRETCH_S) + 1
        rehearsed -= len(approved)
    # On its one track, a place that looks like another's mirror image would be steered wrongly.
    mirrored = (1 - max(by_track.values()) / count) / 2 if aids.mirroring else 0.0
    columns: list[Any] = [*map(np.concatenate, zip(*groups, strict=True))]
    samples, rows = Samples(*columns), np.concatenate(focused)
    here, elsewhere = samples.weights[rows].sum(), samples.weights[~rows].sum()
    if aids.recency and here:
        samples.weights[rows] *= max(FOCUS_SHARE / (1 - FOCUS_SHARE) * elsewhere / here, 1)
    return replace(samples, mirrored=mirrored, aids=aids)


def with_mirror_images(
    samples: Samples, config: PolicyConfig
) -> tuple[Observation, NDArray[np.float32], Floats]:
    """Observations, labels and weights, with the mirroring that the trainer does to each batch."""
    seen, labels, weights = samples.seen, samples.labels, samples.weights
    if share := samples.mirrored:
        flips = np.array(config.sensor.feel_mirror(config.vehicle), "f")
        seen = joined([seen, Observation(seen.view[..., ::-1], seen.feel * flips)])
        labels = np.concatenate([labels, labels * np.array([-1, 1], "f")])
        weights = np.concatenate([weights * (1 - share), weights * share])
    return seen, labels, weights


def _examples(
    part: Labelled, approved: Rows, aids: Aids, every: int, late: int
) -> Iterator[tuple[Observation, Rows, Floats, float, bool]]:
    """Groups of rows: their observations, ticks, labels and weight, and if they were taught."""
    trajectory, labels, at = part.trajectory, part.labels.astype(float), part.labelled.nonzero()[0]
    rule, executed = trajectory.labels.rule, trajectory.columns(*ACTION)
    vehicle = trajectory.config.vehicle
    if aids.rehearsal and rule.corrects and part.rehearses:
        # The axis that the teacher left alone is rehearsed too.
        labels[at] = np.where(np.isnan(labels[at]), executed[at], labels[at])
        labels[approved] = executed[approved]
    labels = intent.steered_on_time(trajectory, labels, late)
    if aids.smoothing:
        labels = intent.smoothed(vehicle, labels)
    labels = intent.braked_on_time(trajectory, labels, late)
    if aids.evidence:
        too_fast, slower = intent.slower_before_failures(trajectory)
        labels[too_fast, 1] = np.minimum(labels[too_fast, 1], slower[:, 1])
        yield trajectory.seen(too_fast), too_fast, slower, EVIDENCE_WEIGHT, False
    used = labelled_rows(labels)
    if aids.gaps:
        labels = without_steering_into_obstacles(trajectory, labels)
    yield trajectory.seen(at), at, labels[at], 1.0, True
    yield trajectory.seen(approved), approved, labels[approved], 1.0, False
    blocks = np.unique(used.nonzero()[0] // recovery.BLOCK_TICKS)
    for block in blocks[::every] if aids.recovery else ():
        if found := recovery.displaced(trajectory, int(block), aids):
            keep = used[found.ticks]
            seen = Observation(found.seen.view[keep], found.seen.feel[keep])
            leading_back = found.labels(trajectory, labels, aids)[keep]
            yield seen, found.ticks[keep], leading_back, min(every, len(blocks)), False


def _by_recency(newest_first: Sequence[Labelled], same_batch: frozenset[str]) -> Iterator[Floats]:
    """For each trajectory, a weight for each tick, which falls with later teaching at its place."""
    passes: dict[TrackSpec, Floats] = {}
    newer, paces = passes.copy(), dict[TrackSpec, float]()
    for part in newest_first:
        each, labelled = part.trajectory, part.labelled
        track, rule = each.track, each.labels.rule
        count = round(track.length / (PLACE_M * track.spec.terrain.size * track.size))
        steps = np.floor(each.columns("progress")[:, 0] / track.length * count).astype(int)
        # Each visit is one place in one lap. They are in driving order, and so the latest is last.
        visits, visit_of = np.unique(steps, return_inverse=True)
        taught = (np.bincount(visit_of, labelled) > 0) * rule.supersedes
        later, own = newer.get(track.spec, np.zeros(count)), np.zeros(count)
        outdone = np.zeros(len(visits))
        for i, place in reversed(list(enumerate(visits % count))):
            outdone[i] = later[place] + own[place]
            own[place] += taught[i]
        passes[track.spec] = passes.get(track.spec, 0.0) + own
        if each.name not in same_batch:
            newer = passes.copy()
        boost = np.where(labelled, rule.weight, 1.0)
        if rule.sets_pace and np.ptp(steps) >= count - 1 and labelled.mean() > 0.8:
            pace = np.ptp(steps) / len(steps)
            ratio = pace / paces.get(track.spec, pace)
            boost *= 1.0 if 1 / OTHER_PACE < ratio < OTHER_PACE else OUTPACED_WEIGHT
            if each.name not in same_batch:
                paces.setdefault(track.spec, pace)
        yield boost * (1 + outdone[visit_of]) ** -RECENCY_POWER
