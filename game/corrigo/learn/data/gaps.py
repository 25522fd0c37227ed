"""Obstacles: the gap that a path took beside one, and poses that come at it head-on.

A teacher picks a side long before a boulder, so they never show what to do when it is dead ahead.
A policy that has only seen "left" and "right" goes straight on between the two, into the boulder.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from corrigo.learn.data.trajectory import ACTION, Trajectory
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import Placed, obstacles_near
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vector, Vehicle

OBSTACLE_S, OBSTACLE_M = 2.0, 3.0
"""An obstacle is just ahead within this much time at the vehicle's speed, plus these metres."""
SOON_S = 0.3
"""The side that a vehicle is heading for is the one that it will be on after this long."""
CLOSE_M = (0.4, 3.0)
"""From an obstacle's middle: far enough to have taken a side, and near enough to matter."""
MOST_SHARE_ACROSS = 0.6
"""A head-on pose is between the obstacle's middle and this share of the way to the gap's."""
MOST_SHARE_TURNED = 1.3
"""It is turned by up to this share of the angle between its course and the lane."""


class Gap(NamedTuple):
    """The way past an obstacle, on one of its sides."""

    obstacle: Placed
    offset: float
    """The offset of the gap's middle from the centre line."""

    def is_faced_by(self, track: Track, state: State) -> bool:
        """Whether the vehicle is heading for this side of the obstacle."""
        return _beside_m(track, state, self.obstacle) * (self.offset - self.obstacle.offset) >= 0

    def head_on(
        self, track: Track, vehicle: Vehicle, state: State, rng: np.random.Generator
    ) -> State:
        """The state as it would be if the swerve towards the gap had hardly begun."""
        middle, heading = self.obstacle.offset, track.place(state.progress)[2]
        wanted = middle + (self.offset - middle) * rng.uniform(0, MOST_SHARE_ACROSS)
        left_m = wanted - track.locate(state.x, state.y, state.progress)[1]
        turn = math.remainder(heading - math.atan2(state.vy, state.vx), math.tau)
        turn *= rng.uniform(0, MOST_SHARE_TURNED)
        cos, sin = math.cos(turn), math.sin(turn)
        return replace(
            state,
            x=state.x - left_m * math.sin(heading),
            y=state.y + left_m * math.cos(heading),
            angle=vehicle.rest_angle(turn) + state.angle,
            vx=state.vx * cos - state.vy * sin,
            vy=state.vx * sin + state.vy * cos,
        )


def gap_taken(track: Track, path: Sequence[State], size: float) -> Gap | None:
    """If an obstacle is just ahead of the path's start, the gap beside it that the path takes."""
    here = path[0]
    for each in _just_ahead(track, here, size):
        beside = along(path, math.hypot(each.x - here.x, each.y - here.y))
        side = track.locate(*beside, each.progress)[1] - each.offset
        edges = math.copysign(each.radius + track.half_width_at(each.progress), side)
        return Gap(each, (each.offset + edges) / 2)
    return None


def without_steering_into_obstacles(trajectory: Trajectory, labels: Floats) -> Floats:
    """A teacher may want the side of a boulder that the vehicle has not taken, or turn back early.

    Someone who only watches is judged by how their label differs from what the learner did.
    """
    labels, axes = labels.copy(), trajectory.config.vehicle.world_axes
    wanted = labels - trajectory.columns(*ACTION) if trajectory.labels.rule.only_watches else labels
    leftwards, steered = wanted[:, 0], 1
    if axes:
        headings = np.array(
            [trajectory.track.place(x)[2] for x in trajectory.columns("progress")[:, 0]]
        )
        x, y = (np.nan_to_num(wanted) * axes.pushes).T
        leftwards, steered = y * np.cos(headings) - x * np.sin(headings), 2
    labels[leftwards * _sides_taken(trajectory) < 0, :steered] = np.nan
    return labels


def _sides_taken(trajectory: Trajectory) -> Floats:
    """For each tick: 1 or -1 if it is set to pass close to the left or right of an obstacle."""
    sides, track = trajectory.derived.setdefault(_sides_taken, []), trajectory.track
    if not track.spec.obstacles:
        return np.zeros(trajectory.ticks)
    size = trajectory.recording.header.vehicle.size
    for state in map(trajectory.state, range(len(sides), trajectory.ticks)):
        sides.append(0.0)
        for each in _just_ahead(track, state, size):
            if CLOSE_M[0] < abs(beside_m := _beside_m(track, state, each)) / size < CLOSE_M[1]:
                sides[-1] = math.copysign(1, beside_m)
    return np.array(sides)


def along(path: Sequence[State], distance_m: float) -> Vector:
    """The path's first point that is this far away. A path that ends sooner goes straight on."""
    for state in path[::2]:
        if (gone_m := math.hypot(state.x - path[0].x, state.y - path[0].y)) >= distance_m:
            return state.x, state.y
    course = math.atan2(state.vy, state.vx) if state.speed > 0.5 else state.angle
    left_m = distance_m - gone_m
    return state.x + left_m * math.cos(course), state.y + left_m * math.sin(course)


def _just_ahead(track: Track, state: State, size: float) -> list[Placed]:
    near = obstacles_near(track, state, OBSTACLE_S * state.speed + OBSTACLE_M * size)
    return [each for each in near if each.progress >= state.progress]


def _beside_m(track: Track, state: State, obstacle: Placed) -> float:
    """How far to the left of the obstacle's middle the vehicle will soon be."""
    x, y = state.x + SOON_S * state.vx, state.y + SOON_S * state.vy
    return track.locate(x, y, state.progress)[1] - obstacle.offset
