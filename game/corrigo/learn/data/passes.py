"""Other vehicles, for the recovery labels: the gaps that a path took, and harmless company."""

import itertools

import numpy as np
from msgspec.structs import replace

from corrigo.learn.data.gaps import Gap
from corrigo.learn.data.trajectory import Trajectory
from corrigo.tracks.track import Track
from corrigo.world.obstacles import Placed
from corrigo.world.state import NEUTRAL, Other, State, ticks
from corrigo.world.vehicles.base import Vehicle

LONGEST_S = 4.0
"""A pass is taken to have begun at most this long before the two were level."""
DECIDED_S = 0.7
"""It began this long before the path was last right behind the other vehicle."""
NEAR_LENGTHS, CLEAR_LENGTHS, BERTH_WIDTHS = 6.0, 1.6, (1.5, 2.0)
TIME_TO_SWERVE_S = 0.8
FOLLOWING_LENGTHS = 2.8
HARMLESS_LENGTHS, HARMLESS_SPEED = (-2.0, 4.5), (1.0, 1.3)


def gaps_passed_through(trajectory: Trajectory) -> dict[int, Gap]:
    """For each tick of each pass, the gap. The other vehicle is its obstacle."""
    if not trajectory.recording.header.traffic:
        return {}
    read_to, gaps = trajectory.derived.get(gaps_passed_through, (0, {}))
    if read_to != trajectory.ticks:
        gaps, stretches = {}, trajectory.columns("stretch")[:, 0]
        for _, group in itertools.groupby(range(trajectory.ticks), stretches.__getitem__):
            gaps |= _gaps_in(trajectory, {tick: trajectory.state(tick) for tick in group})
        trajectory.derived[gaps_passed_through] = trajectory.ticks, gaps
    return dict(gaps)


def is_far_behind(vehicle: Vehicle, state: State, gap: Gap) -> bool:
    """Whether there would still be time to pull out from right behind the other vehicle."""
    other = _nearest(state, gap.obstacle.progress)
    closing_m = TIME_TO_SWERVE_S * max(state.speed - other.speed, 0.0)
    return other.progress - state.progress > CLEAR_LENGTHS * vehicle.length_m + closing_m


def in_harmless_company(
    track: Track, vehicle: Vehicle, state: State, rng: np.random.Generator
) -> State:
    """The state with a vehicle added that calls for nothing: it is no slower, or it is behind.

    Traffic is always slow, so without these a learner would slow down for any vehicle at all.
    """
    length_m, width_m = vehicle.length_m, vehicle.width_m
    gap = rng.uniform(*HARMLESS_LENGTHS)
    progress, speed = state.progress + gap * length_m, state.speed * rng.uniform(*HARMLESS_SPEED)
    offset = rng.uniform(-1, 1) * max(track.half_width_at(progress) - width_m, 0.0)
    own_offset = track.locate(state.x, state.y, state.progress)[1]
    if -1.2 < gap < FOLLOWING_LENGTHS and abs(offset - own_offset) < BERTH_WIDTHS[0] * width_m:
        return state
    # Sensing takes its speed and its place in the lane, and nothing else.
    other = Other(0.0, 0.0, 0.0, speed, 0.0, 0.0, NEUTRAL, progress, offset, 0.0, 1.0)
    return replace(state, others=(other,))


def _gaps_in(trajectory: Trajectory, states: dict[int, State]) -> dict[int, Gap]:
    """The gap at each tick of each pass, within one unbroken stretch of driving."""
    track, vehicle, gaps = trajectory.track, trajectory.recording.header.vehicle, {}
    length_m, width_m = vehicle.length_m, vehicle.width_m

    def beside_m(state: State, other: Other) -> float:
        return track.locate(state.x, state.y, state.progress)[1] - other.offset

    for level, (before, now) in enumerate(itertools.pairwise(states.values()), min(states) + 1):
        for passed in (x for x in now.others if -length_m < x.progress - now.progress <= 0):
            if not before.others or _nearest(before, passed.progress).progress <= before.progress:
                continue
            side = 1 if (berth_m := beside_m(now, passed)) > 0 else -1
            least, most = (share * width_m for share in BERTH_WIDTHS)
            berth_m = min(max(abs(berth_m), least), most)
            for way in (-1, 1):
                other, left = passed, ticks(LONGEST_S)
                for tick in itertools.count(level, way):
                    if not (left := left - 1) or tick not in states or not states[tick].others:
                        break
                    other = _nearest(state := states[tick], other.progress)
                    lengths_ahead = (other.progress - state.progress) / length_m
                    if not -CLEAR_LENGTHS < lengths_ahead < NEAR_LENGTHS:
                        break
                    if side * beside_m(state, other) < width_m / 3:
                        left = min(left, ticks(DECIDED_S))
                    edge_m = track.half_width_at(state.progress) - 0.9 * width_m
                    offset = side * min(side * other.offset + berth_m, edge_m)
                    place = other.progress, other.offset, width_m / 2, other.x, other.y
                    gaps[tick] = Gap(Placed(-1, *place), offset)
    return gaps


def _nearest(state: State, progress: float) -> Other:
    return min(state.others, key=lambda other: abs(other.progress - progress))
