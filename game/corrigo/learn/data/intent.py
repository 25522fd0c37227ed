"""From the keys that a teacher pressed to the actions that they meant.

Keys are late, and come in bursts. What led to a failure was not meant at all.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from corrigo.learn.data.trajectory import ACTION, Rows, Trajectory
from corrigo.tracks.track import Floats
from corrigo.world.state import ticks
from corrigo.world.traffic import IN_THE_WAY_WIDTHS
from corrigo.world.vehicles.base import Vehicle

STEERING_SMOOTHED_S, PEDAL_SMOOTHED_S = 0.13, 0.3
TOO_FAST_S = (2.2, 0.3)
"""A vehicle that ran wide counts as too fast between these two times before its failure."""
RUNS_WIDE_S, RUNS_WIDE_LOCK, RUNS_WIDE_MPS = 0.5, 0.5, 5.0
"""It ran wide if it had this much steering over its last moments, and at least this speed."""
LESS_THROTTLE = 0.7
TOO_CLOSE_LENGTHS, TOO_CLOSE_S = 1.6, 1.2
"""Before a bump, it was too fast once it would be this near to a vehicle within this time."""


def has_pedal(vehicle: Vehicle) -> bool:
    """Whether its second axis sets its speed. A quadcopter steers with both of its axes."""
    return vehicle.axes == 2 and not vehicle.world_axes


def steered_on_time(trajectory: Trajectory, labels: Floats, late_ticks: int) -> Floats:
    """Each tick gets the steering that came this much later, unless the tick has been erased."""
    labels, kept = labels.copy(), ~trajectory.labels.hidden()
    for axis in (0,) if has_pedal(trajectory.config.vehicle) else (0, 1):
        later = trajectory.ahead(labels[:, axis], late_ticks)
        np.copyto(labels[:, axis], later, where=kept & ~np.isnan(later))
    return labels


def braked_on_time(trajectory: Trajectory, labels: Floats, late_ticks: int) -> Floats:
    """Braking comes this much earlier. Speeding up does not, because that is never urgent."""
    labels = labels.copy()
    if has_pedal(trajectory.config.vehicle):
        later = trajectory.ahead(labels[:, 1], max(late_ticks, 0))
        np.copyto(labels[:, 1], later, where=later < labels[:, 1])
    return labels


def smoothed(vehicle: Vehicle, labels: Floats) -> Floats:
    """Each label is averaged with those around it. A tick without a label gains none."""
    labels = labels.copy()
    second_s = PEDAL_SMOOTHED_S if has_pedal(vehicle) else STEERING_SMOOTHED_S
    for axis, spread_s in zip(labels.T, (STEERING_SMOOTHED_S, second_s), strict=True):
        known = ~np.isnan(axis)
        sums, shares = gaussian_filter1d([np.nan_to_num(axis), known * 1.0], ticks(spread_s))
        axis[known] = sums[known] / shares[known]
    return labels


def slower_before_failures(trajectory: Trajectory) -> tuple[Rows, Floats]:
    """The ticks at which it was too fast, whoever drove, and labels with less throttle for them."""
    vehicle, executed = trajectory.config.vehicle, trajectory.columns(*ACTION)
    stretches = trajectory.columns("stretch")[:, 0]
    too_fast: NDArray[np.bool_] = np.zeros(trajectory.ticks, bool)
    for end in filter(None, trajectory.labels.failed_at if has_pedal(vehicle) else ()):
        lock = abs(executed[:end][-ticks(RUNS_WIDE_S) :, 0].mean())
        pace = trajectory.state(end - 1).speed / math.sqrt(vehicle.size)
        if lock > RUNS_WIDE_LOCK and pace > RUNS_WIDE_MPS:
            span = slice(*(max(end - ticks(seconds), 0) for seconds in TOO_FAST_S))
            too_fast[span] |= stretches[span] == stretches[end - 1]
    for end in trajectory.labels.bumped_at if has_pedal(vehicle) else ():
        for tick in range(max(end - ticks(TOO_FAST_S[0]), 0), end):
            is_same_run = stretches[tick] == stretches[end - 1]
            too_fast[tick] |= is_same_run and _is_running_into_another(trajectory, tick)
    at = np.flatnonzero(too_fast & ~trajectory.labels.hidden())
    throttle = gaussian_filter1d(executed[:, 1], ticks(STEERING_SMOOTHED_S))[at]
    return at, np.column_stack([np.full(len(at), np.nan), (throttle - LESS_THROTTLE).clip(-1)])


def _is_running_into_another(trajectory: Trajectory, tick: int) -> bool:
    state, vehicle = trajectory.state(tick), trajectory.config.vehicle
    offset = trajectory.track.locate(state.x, state.y, state.progress)[1]
    return any(
        abs(other.offset - offset) < IN_THE_WAY_WIDTHS * vehicle.width_m
        and 0.8 * vehicle.length_m
        < other.progress - state.progress
        < TOO_CLOSE_LENGTHS * vehicle.length_m + TOO_CLOSE_S * (state.speed - other.speed)
        for other in state.others
    )
