"""Recovery labels: what the teacher would have done a little to the side of where they were.

A demonstration shows one line, and not how to get back to it. So each labelled state is sensed
again from a displaced pose. Its label is the teacher's action there, plus the extra that pure
pursuit needs from the displaced pose to rejoin the path that was really driven. The idea is
ALVINN's (Pomerleau, 1991). Before an obstacle, the poses make for the gap that the path took.
"""

import math
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.learn.data.gaps import along, gap_taken
from corrigo.learn.data.intent import has_pedal
from corrigo.learn.data.passes import gaps_passed_through, in_harmless_company, is_far_behind
from corrigo.learn.data.trajectory import Rows, Trajectory
from corrigo.store.learners.recipe import Aids
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Floats, Track
from corrigo.world.sensors.base import Observation, joined
from corrigo.world.sensors.vehicles import ALONGSIDE, INPUTS
from corrigo.world.state import State, clip, ticks
from corrigo.world.vehicles.base import Vector

BLOCK_TICKS = 256
POSES_A_TICK, HEAD_ON_POSES = 3, 4
AHEAD_S, AHEAD_M = 0.3, 3.0
"""The point to rejoin is this much time at its speed, plus these metres, along the path.

Metres here are for a vehicle of the standard size, and are multiplied by the size of another.
"""
SHARE_TO_GAP = 0.35
"""A pose is to be in line with a gap after this share of the way to the obstacle."""
PASSING_AHEAD_S = 0.9
WIDENED, WIDE_SPREAD, WIDE_AHEAD = 1.7, 2.5, 1.3
"""One pose is on a wider copy of the track, further off, and rejoins the path further on.

Otherwise a learner loses its way in a hairpin that is much wider than any road it was taught on.
"""
MARGIN_M = 3.5
"""The point to rejoin is moved until it is this far from the edges, or in the lane's middle."""
PATH_S = 3.0
SPEED_SPREAD = 0.15
SLOWED_SHARE = 0.12
"""These poses go at anything from rest to full speed, which teaches a learner to pull away."""
HURRIED_SHARE, HURRIED = 0.1, (1.2, 1.9)
"""These go this many times as fast, so that it does not run away on a longer straight."""
PULLING_AWAY = 0.6
"""A pose that needs this much more throttle gets it, even if the teacher was braking."""
HARD_STEERING, HARD_STEERING_MPS = (0.6, 1.2), 7.0
MOST_EASED = 1.2
"""Above that speed, a pose loses up to this much throttle as its steering rises through that range.

Once the wheel is at its lock, only slowing tightens the line.
"""
STEERING_CLEAR, ROOM_TO_STEER_CLEAR = 0.4, (0.8, 1.5)
"""A pose steers this much away from a vehicle alongside, given this much room to the edge."""


class Displaced(NamedTuple):
    """A row for each displaced pose."""

    seen: Observation
    ticks: Rows
    needed: Floats
    """The action of pure pursuit from this pose."""
    usual: Floats
    """The action of pure pursuit along the path, from where the vehicle really was."""
    is_passing: NDArray[np.bool_]
    """Whether it makes for a gap beside an obstacle."""
    is_fast: NDArray[np.bool_]
    room: Floats
    """To the left edge and to the right one, in the vehicle's widths."""

    def labels(self, trajectory: Trajectory, taught: Floats, aids: Aids) -> Floats:
        """The label of each pose, given the label of each of the trajectory's ticks."""
        extra = self.needed - self.usual
        labels = taught[self.ticks] + trajectory.labels.rule.recovery_trust * extra
        if not has_pedal(trajectory.config.vehicle):
            labels[self.is_passing] = self.needed[self.is_passing]
            return labels.clip(-1, 1)
        (steering, throttle), is_slow = labels.T, extra[:, 1] > PULLING_AWAY
        steering[self.is_passing] = self.needed[self.is_passing, 0]
        throttle[is_slow] = np.maximum(throttle, extra[:, 1])[is_slow]
        if aids.margins:
            eased = np.interp(np.abs(np.nan_to_num(steering)), HARD_STEERING, (0, MOST_EASED))
            throttle[self.is_fast] -= eased[self.is_fast]
        if aids.margins and trajectory.config.sensor.senses_vehicles:
            alongside = self.seen.feel[:, ALONGSIDE - len(INPUTS)]
            room = np.where(alongside > 0, self.room[:, 1], self.room[:, 0])
            steering -= STEERING_CLEAR * alongside * np.interp(room, ROOM_TO_STEER_CLEAR, (0, 1))
        return labels.clip(-1, 1)


class _Pose(NamedTuple):
    state: State
    tick: int
    needed: Vector
    usual: Vector
    is_passing: bool
    is_fast: bool
    room: Vector


def displaced(trajectory: Trajectory, block: int, aids: Aids) -> Displaced | None:
    """The poses for one block of ticks. They depend on the recording alone, and are made once."""
    first, key = block * BLOCK_TICKS, (displaced, block, aids)
    end = min(first + BLOCK_TICKS + ticks(PATH_S), trajectory.ticks)
    read_to, poses = trajectory.derived.get(key, (0, None))
    if read_to != end:
        trajectory.derived[key] = end, (poses := _displace(trajectory, first, end, aids))
    return cast(Displaced | None, poses)


def _displace(trajectory: Trajectory, first: int, end: int, aids: Aids) -> Displaced | None:
    track, sensor = trajectory.track, trajectory.config.sensor
    vehicle = trajectory.recording.header.vehicle
    count, head_on = (1, 1) if sensor.is_picture else (POSES_A_TICK, HEAD_ON_POSES)
    states = [trajectory.state(tick) for tick in range(first, end)]
    stretches = trajectory.columns("stretch", first=first, end=end)[:, 0]
    rng, size = np.random.default_rng([states[0].seed, first]), vehicle.size
    poses = defaultdict[Track, list[_Pose]](list)
    has_company = aids.gaps and sensor.senses_vehicles
    company_rng = np.random.default_rng([states[0].seed, first, 1])
    passes = gaps_passed_through(trajectory) if aids.gaps else {}

    def nearby(state: State, spread: float = 1.0) -> State:
        noise = (spread * rng.standard_normal(4)).tolist()
        return vehicle.displaced(state, noise, _speed_share(rng))

    def add(on: Track, moved: State, i: int, target: Vector, usual: Vector, passes: bool) -> None:
        needed = vehicle.pursue(moved, target, states[i].speed)
        progress, offset = track.locate(moved.x, moved.y, moved.progress)
        if needed and abs(offset) + vehicle.width_m / 2 < on.half_width_at(progress):
            moved = replace(moved, progress=progress)
            is_fast = moved.speed > HARD_STEERING_MPS * math.sqrt(size)
            half_m, width_m = on.half_width_at(progress), vehicle.width_m
            room = (half_m - offset) / width_m, (half_m + offset) / width_m
            poses[on].append(_Pose(moved, first + i, needed, usual, passes, is_fast, room))

    for i, state in enumerate(states[:BLOCK_TICKS]):
        path = states[i : min(i + ticks(PATH_S), stretches.searchsorted(stretches[i], "right"))]
        ahead_m = AHEAD_S * state.speed + AHEAD_M * vehicle.terrain.size * size
        if not (usual := vehicle.pursue(state, target := along(path, ahead_m), state.speed)):
            return None
        moved, gap = [nearby(state) for _ in range(count)], gap_taken(track, path, size)
        if not gap and (gap := passes.get(first + i)):
            ahead_m = max(ahead_m, PASSING_AHEAD_S * state.speed)
            target = track.place(state.progress + ahead_m, gap.offset)[:2]
            if is_far_behind(vehicle, state, gap):
                moved += [gap.head_on(track, vehicle, nearby(state), rng) for _ in range(head_on)]
        elif gap and aids.gaps:
            ahead_m = max(ahead_m, SHARE_TO_GAP * (gap.obstacle.progress - state.progress))
            target = track.place(state.progress + ahead_m, gap.offset)[:2]
            moved += [gap.head_on(track, vehicle, nearby(state), rng) for _ in range(head_on)]
        elif aids.margins and not gap:
            margin_m = MARGIN_M * vehicle.terrain.size * size
            target = _clear_of_edges(track, target, state.progress + ahead_m, margin_m)
        if has_company and not (gap or state.others):
            moved[0] = in_harmless_company(track, vehicle, moved[0], company_rng)
        for each in moved:
            if not gap or gap.is_faced_by(track, each):
                add(track, each, i, target, usual, bool(gap and aids.gaps))
        if aids.widening and not gap:
            target = along(path, WIDE_AHEAD * ahead_m)
            usual = vehicle.pursue(state, target, state.speed) or usual
            add(_widened(track.spec), nearby(state, WIDE_SPREAD), i, target, usual, False)
    if not poses:
        return None
    seen = (sensor.observe_all(on, vehicle, [x.state for x in its]) for on, its in poses.items())
    _, *columns = zip(*chain(*poses.values()), strict=True)
    return Displaced(joined(seen), *map(np.array, columns))


def _clear_of_edges(track: Track, point: Vector, near: float, margin_m: float) -> Vector:
    progress, offset = track.locate(*point, near)
    most_m = max(track.half_width_at(progress) - margin_m, 0.0)
    return track.place(progress, clip(offset, most_m))[:2] if abs(offset) > most_m else point


@lru_cache(maxsize=32)
def _widened(spec: TrackSpec) -> Track:
    return Track(replace(spec, points=tuple((x, y, WIDENED * w) for x, y, w in spec.points)))


def _speed_share(rng: np.random.Generator) -> float:
    """How fast a pose goes, as a multiple of the speed that was driven."""
    if (drawn := rng.random()) < SLOWED_SHARE:
        return max(rng.uniform(-0.3, 1), 0.0)
    return rng.uniform(*HURRIED) if drawn > 1 - HURRIED_SHARE else rng.normal(1, SPEED_SPREAD)
