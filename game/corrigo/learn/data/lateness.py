"""How late a teacher's steering is, estimated from their own recordings.

Their labels are compared with the steering that would have followed the lane at each earlier tick.
The lag at which the two agree best is their lateness. It is less than their reaction time, by as
much as they anticipate.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from corrigo.learn.data.trajectory import Trajectory
from corrigo.tracks.track import Floats, Track
from corrigo.world.state import State, ticks
from corrigo.world.vehicles.base import Vector, Vehicle

AHEAD_S, AHEAD_M = 0.6, 3.0
"""Following the lane is making for its middle, this much time plus these metres ahead."""
LAGS = range(-ticks(0.3), ticks(0.5) + 1)
LEAST_LABELS = ticks(5)
LEAST_CORRELATION = 0.2
"""With fewer labels or less agreement than this, the teacher is taken to be on time."""


def late_ticks(labelled: Sequence[tuple[Trajectory, NDArray[np.float32]]]) -> list[int]:
    """For each trajectory with its labels, by how many ticks its teacher is late.

    A teacher's driving and their advice are judged apart. Advice has already been moved by a
    reaction time, so it alone may turn out to be early.
    """
    keys = [(x.recording.header.teacher, x.labels.rule.only_watches) for x, _ in labelled]
    sums = defaultdict[tuple[str, bool], Floats](lambda: np.zeros((4, len(LAGS))))
    for key, (trajectory, labels) in zip(keys, labelled, strict=True):
        if trajectory.recording.header.reaction_ms:
            sums[key] += _sums_by_lag(trajectory, labels[:, 0])
    return [_best_lag(sums[key]) if key[1] else max(_best_lag(sums[key]), 0) for key in keys]


def _best_lag(sums: Floats) -> int:
    counts, products, given, needed = sums
    if counts.min() < LEAST_LABELS:
        return 0
    correlations = products / np.sqrt(given * needed + 1e-9)
    return LAGS[int(correlations.argmax())] if correlations.max() > LEAST_CORRELATION else 0


def _sums_by_lag(trajectory: Trajectory, steering: NDArray[np.float32]) -> Floats:
    """For each lag: the number of pairs, the sum of their products, and their sums of squares."""
    needed, sums = _needed_steering(trajectory), []
    for lag in LAGS:
        given = trajectory.ahead(steering, lag)
        pairs = ~np.isnan(given + needed)
        x, y = given[pairs], needed[pairs]
        sums.append((len(x), x @ y, x @ x, y @ y))
    return np.array(sums).T


def lane_following(track: Track, vehicle: Vehicle, state: State) -> Vector | None:
    """The action that makes for the middle of the lane, at the present speed."""
    least_m = AHEAD_M * vehicle.terrain.size * vehicle.size
    x, y, _ = track.place(state.progress + least_m + AHEAD_S * state.speed)
    return vehicle.pursue(state, (x, y), state.speed)


def _needed_steering(trajectory: Trajectory) -> Floats:
    """The steering that follows the lane, at each tick. It is NaN if the vehicle cannot say."""
    steering: list[float] = trajectory.derived.setdefault(_needed_steering, [])
    track, vehicle = trajectory.track, trajectory.recording.header.vehicle
    for state in map(trajectory.state, range(len(steering), trajectory.ticks)):
        action = lane_following(track, vehicle, state)
        steering.append(action[0] if action else np.nan)
    return np.array(steering).clip(-1, 1)
