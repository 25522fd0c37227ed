"""Recovery labels: what the teacher would have done a little to the side of where they were.

A demonstration shows one line, and not how to get back to it. So each labelled state is sensed
again from a displaced pose. Its label is the teacher's action there, plus the extra that pure
pursuit needs from the displaced pose to rejoin the path that was really driven. Only that path is
used, and never the centre line or the expert. The idea is ALVINN's (Pomerleau, 1991).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from corrigo.learn.data.trajectory import Rows, Trajectory
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.sensors.base import Observation
from corrigo.world.state import State, ticks
from corrigo.world.vehicles.base import Vector

BLOCK_TICKS = 256
POSES_A_TICK = 3
AHEAD_S, AHEAD_M = 0.3, 3.0
"""The point to rejoin is this much time at its speed, plus these metres, along the path.

Metres here are for a vehicle of the standard size, and are multiplied by the size of another.
"""
PATH_S = 3.0
OBSTACLE_S = 2.0
CLOSE_M = (0.4, 3.0)
"""From an obstacle's middle: far enough to have taken a side, and near enough to matter."""
SPEED_SPREAD = 0.1
SLOWED_SHARE = 0.12
"""These poses go at anything from rest to full speed, which teaches a learner to pull away."""


class Displaced(NamedTuple):
    """A row for each displaced pose."""

    seen: Observation
    ticks: Rows
    extra: Floats
    """What to add to that tick's action."""


def displaced(trajectory: Trajectory, block: int) -> Displaced | None:
    """The poses for one block of ticks. They depend on the recording alone, and are made once."""
    first = block * BLOCK_TICKS
    end = min(first + BLOCK_TICKS + ticks(PATH_S), trajectory.ticks)
    read_to, poses = trajectory.derived.get((displaced, block), (0, None))
    if read_to != end:
        trajectory.derived[displaced, block] = end, (poses := _displace(trajectory, first, end))
    return cast(Displaced | None, poses)


def _displace(trajectory: Trajectory, first: int, end: int) -> Displaced | None:
    track, sensor = trajectory.track, trajectory.config.sensor
    vehicle, poses = trajectory.recording.header.vehicle, 1 if sensor.is_picture else POSES_A_TICK
    states = [trajectory.state(tick) for tick in range(first, end)]
    stretches = trajectory.columns("stretch", first=first, end=end)[:, 0]
    rng, kept, rows, extra = np.random.default_rng([states[0].seed, first]), [], [], []
    for i, state in enumerate(states[:BLOCK_TICKS]):
        unbroken = min(i + ticks(PATH_S), int(stretches.searchsorted(stretches[i], "right")))
        ahead_m = AHEAD_S * state.speed + AHEAD_M * vehicle.terrain.size * vehicle.size
        target = _along(states[i:unbroken], ahead_m)
        passed = _sides_passed(track, states[i:unbroken], vehicle.size)
        usual = vehicle.pursue(state, target, state.speed)
        for *noise, faster in rng.standard_normal((poses, 5)).tolist():
            slowed = rng.random() < SLOWED_SHARE
            share = max(rng.uniform(-0.3, 1), 0.0) if slowed else 1 + SPEED_SPREAD * faster
            moved = vehicle.displaced(state, noise, share)
            needed = vehicle.pursue(moved, target, state.speed)
            progress, offset = track.locate(moved.x, moved.y, moved.progress)
            on_track = abs(offset) + vehicle.width_m / 2 < track.half_width_at(progress)
            # From an obstacle's other side, the way back to the path would lead through it.
            same_side = all(side * (offset - middle) >= 0 for middle, side in passed)
            if usual and needed and on_track and same_side:
                kept.append(replace(moved, progress=progress))
                rows.append(first + i)
                extra.append((needed[0] - usual[0], needed[1] - usual[1]))
    if not rows:
        return None
    return Displaced(sensor.observe_all(track, vehicle, kept), np.array(rows), np.array(extra))


def _sides_passed(track: Track, path: Sequence[State], size: float) -> list[tuple[float, float]]:
    """For each obstacle just ahead: its offset, and how far to its left the path passes it."""
    here, sides = path[0], []
    for each in obstacles_near(track, here, OBSTACLE_S * here.speed + AHEAD_M * size):
        if each.progress >= here.progress:
            beside = _along(path, math.hypot(each.x - here.x, each.y - here.y))
            sides.append((each.offset, track.locate(*beside, each.progress)[1] - each.offset))
    return sides


def sides_taken(trajectory: Trajectory) -> Floats:
    """For each tick: 1 or -1 if it is set to pass close to the left or right of an obstacle."""
    sides, track = trajectory.derived.setdefault(sides_taken, []), trajectory.track
    if not track.spec.obstacles:
        return np.zeros(trajectory.ticks)
    size = trajectory.recording.header.vehicle.size
    for state in map(trajectory.state, range(len(sides), trajectory.ticks)):
        sides.append(0.0)
        for each in obstacles_near(track, state, OBSTACLE_S * state.speed + AHEAD_M * size):
            soon = state.x + AHEAD_S * state.vx, state.y + AHEAD_S * state.vy
            beside_m = track.locate(*soon, state.progress)[1] - each.offset
            if each.progress > state.progress and CLOSE_M[0] < abs(beside_m) / size < CLOSE_M[1]:
                sides[-1] = math.copysign(1, beside_m)
    return np.array(sides)


def _along(path: Sequence[State], distance_m: float) -> Vector:
    """The path's first point that is this far away. A path that ends sooner goes straight on."""
    for state in path[::2]:
        if (gone_m := math.hypot(state.x - path[0].x, state.y - path[0].y)) >= distance_m:
            return state.x, state.y
    course = math.atan2(state.vy, state.vx) if state.speed > 0.5 else state.angle
    left_m = distance_m - gone_m
    return state.x + left_m * math.cos(course), state.y + left_m * math.sin(course)
