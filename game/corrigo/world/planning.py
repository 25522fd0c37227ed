"""What the vehicles' experts share: a speed for each place, and a line round obstacles."""

import math

import numpy as np

from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.state import State, clip


class SpeedPlan:
    """The fastest speeds from which every limit ahead can still be met by braking."""

    def __init__(
        self,
        track: Track,
        limits_mps: Floats,
        braking_mps2: float,
        thrust_mps2: float,
        grip: Floats | float = 1.0,
    ) -> None:
        self._track = track
        gains = grip * track.spacing * np.ones(track.samples)
        backwards = _within_reach(limits_mps[::-1].tolist(), braking_mps2 * gains[::-1])
        self._speeds = backwards[::-1]
        driven = _within_reach(self._speeds, thrust_mps2 * gains)
        self.mean_pace_mps = len(driven) / sum(1 / speed for speed in driven)

    def speed_at(self, progress: float) -> float:
        return self._speeds[self._track.index(progress)]


def slow_at_obstacles(track: Track, limits_mps: Floats, speed_mps: float, lead_m: float) -> Floats:
    """The limits, lowered wherever a swerve round an obstacle may be."""
    limits = limits_mps.copy()
    for obstacle in track.spec.obstacles:
        reach = obstacle.shuffle_m + obstacle.radius_m
        rows = [track.index(obstacle.at_m + m) for m in np.arange(-reach - lead_m, reach, 0.5)]
        limits[rows] = np.minimum(limits[rows], speed_mps)
    return limits


def _within_reach(limits: list[float], gains: Floats) -> list[float]:
    """Lower each speed to what the one before it allows. Twice round, because the lap closes."""
    speeds = list(limits)
    for i in 2 * list(range(len(speeds))):
        speeds[i] = min(speeds[i], math.sqrt(speeds[i - 1] ** 2 + 2 * gains[i]))
    return speeds


def wanted_offset(
    track: Track, state: State, progress: float, berth_m: float, lead_m: float
) -> float:
    """Where to be across the track at `progress`, passing obstacles `berth_m` from their edges.

    The swerve is complete `lead_m` before an obstacle. It goes to the side that the vehicle is
    already on if there is room, so from dead ahead it may go either way, as a person does.
    """
    if not track.spec.obstacles:
        return 0.0
    for obstacle in obstacles_near(track, state, 4 * lead_m):
        if obstacle.progress + obstacle.radius < state.progress:
            continue
        share = min(2 - (obstacle.progress - obstacle.radius - progress) / lead_m, 1.0)
        if share <= 0:
            break
        _, offset = track.locate(state.x, state.y, state.progress)
        side = 1 if offset > obstacle.offset else -1
        edge = track.half_width_at(obstacle.progress)
        if edge - side * obstacle.offset - obstacle.radius < 1.5 * berth_m:
            side = -1 if obstacle.offset > 0 else 1
        room = edge - side * obstacle.offset - obstacle.radius
        beside = obstacle.offset + side * (obstacle.radius + min(berth_m, room / 2))
        return clip(share * side * max(side * beside, 0.0), edge)
    return 0.0
