"""Recordings as arrays, for those who write the learning themselves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.samples import Labelled, samples_of, with_mirror_images
from corrigo.learn.data.trajectory import ACTION, CONTROL, POLICY, STATE, TEACHER, Trajectory
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import Recipe, RecipeChoice
from corrigo.store.recording import Recording
from corrigo.tracks.track import Floats
from corrigo.world.sensors.base import Packed, joined


class Span(NamedTuple):
    """Some consecutive ticks of one recording."""

    trajectory: Trajectory
    ticks: range


@dataclass(frozen=True)
class Arrays:
    """One row per tick. Arrays of shape (n, 2) hold (steering, throttle), with NaN for none."""

    observations: Packed
    states: Floats
    """x, y, angle, vx, vy, spin and progress, before acting."""
    actions: Floats
    control: Floats
    """The teacher's share of each axis."""
    teacher: Floats
    """The teacher's raw input, before the label rules are applied."""
    policy: Floats
    labels: NDArray[np.float32]
    episodes: NDArray[np.int64]
    """The episode number, which goes up at each respawn or rewind, and with each recording."""
    paths: tuple[Path, ...]
    """The recordings that the rows are from."""
    tags: dict[str, str]
    spans: tuple[Span, ...] = field(repr=False)
    recipe: Recipe = field(repr=False)
    """The spans and the course's recipe are what `samples` works from."""


def arrays_of(spans: Sequence[Span], recipe: Recipe | None = None) -> Arrays:
    def columns(*names: str) -> list[Floats]:
        return [each.columns(*names, first=at.start, end=at.stop) for each, at in spans]

    first = spans[0].trajectory
    begins = [np.diff(each[:, 0], prepend=-1) > 0 for each in columns("stretch")]
    states, actions, control, teacher, policy = (
        np.concatenate(columns(*names)) for names in (STATE, ACTION, CONTROL, TEACHER, POLICY)
    )
    return Arrays(
        first.config.sensor.pack(joined(each.seen(np.array(at)) for each, at in spans)),
        states, actions, control, teacher, policy,
        np.concatenate([each.labels.values()[at] for each, at in spans]),
        np.concatenate(begins).cumsum() - 1,
        tuple(each.recording.path for each, _ in spans),
        dict(first.recording.header.tags or {}),
        tuple(spans),
        recipe or Recipe(),
    )  # fmt: skip


def whole(trajectories: Iterable[Trajectory]) -> list[Span]:
    return [Span(each, range(each.ticks)) for each in trajectories if each.ticks]


def read_arrays(path: Path, sensor: str, senses_vehicles: bool = False) -> Arrays:
    config = config_for(Recording(path).header.vehicle, sensor)
    trajectory = Trajectory(path, config.sensing_vehicles(senses_vehicles))
    if not trajectory.ticks:
        raise UserError(f"{path}: the recording holds no driving.")
    return arrays_of(whole([trajectory]))


def by_round(dataset: Dataset, learnt: Iterable[dict[str, int]], recipe: Recipe) -> list[Arrays]:
    """The ticks that each round added. `learnt` has what each earlier round read of each file."""
    rounds, done = [], {each.name: 0 for each in dataset}
    for read in (*learnt, {each.name: each.ticks for each in dataset}):
        spans = [Span(each, range(done[each.name], read.get(each.name, 0))) for each in dataset]
        if spans := [span for span in spans if span.ticks]:
            rounds.append(arrays_of(spans, recipe))
            done |= {each.name: at.stop for each, at in spans}
    return rounds


class Examples(NamedTuple):
    """What to train on. Draw each row with a chance in proportion to its weight."""

    observations: Packed
    labels: NDArray[np.float32]
    """Shape (n, 2), with NaN where an axis has no label."""
    weights: NDArray[np.float32]
    """Their mean is 1."""


def samples(rounds: Arrays | Iterable[Arrays], *, plain: bool | None = None) -> Examples:
    """The labelled rows of these rounds, and the rows and weights that the trainer's aids add.

    With `plain`, or for the rounds of a plain course, there are only the labels, equally weighted.
    Changes that you have made to a round's `labels` are followed.
    """
    rounds = [rounds] if isinstance(rounds, Arrays) else list(rounds)
    parts: dict[Trajectory, Labelled] = {}
    if not rounds:
        raise UserError("There are no labels to learn from yet. Collect a round first.")
    recipe = RecipeChoice(plain=plain).applied_to(rounds[-1].recipe)
    for arrays in rounds:
        ends = np.cumsum([len(span.ticks) for span in arrays.spans])
        for (each, at), labels in zip(arrays.spans, np.split(arrays.labels, ends), strict=False):
            blank = np.full((each.ticks, 2), np.nan, "f"), np.zeros(each.ticks, bool)
            part = parts.setdefault(each, Labelled(each, *blank))
            part.labels[at], part.approved[at] = labels, each.labels.approved()[at]
            if recipe.is_plain:
                part.labels[each.labels.filled()] = np.nan
    config = rounds[-1].spans[0].trajectory.config
    rows = samples_of(list(parts.values()), recipe)
    seen, labels, weights = with_mirror_images(rows, config)
    return Examples(config.sensor.pack(seen), labels, np.asarray(weights / weights.mean(), "f"))
