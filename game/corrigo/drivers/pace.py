"""How fast to go at each place on a track."""

import math

import numpy as np

from corrigo.tracks.track import Floats, Track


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
