"""How fast to go at each place on a track."""

import math

from corrigo.tracks.track import Floats, Track


class SpeedPlan:
    """The fastest speeds from which every limit ahead can still be met by braking."""

    def __init__(
        self, track: Track, limits_mps: Floats, braking_mps2: float, thrust_mps2: float
    ) -> None:
        self._track = track
        backwards = _within_reach(limits_mps[::-1].tolist(), braking_mps2 * track.spacing)
        self._speeds = backwards[::-1]
        driven = _within_reach(self._speeds, thrust_mps2 * track.spacing)
        self.mean_pace_mps = len(driven) / sum(1 / speed for speed in driven)

    def speed_at(self, progress: float) -> float:
        return self._speeds[self._track.index(progress)]


def _within_reach(limits: list[float], gain: float) -> list[float]:
    """Lower each speed to what the one before it allows. Twice round, because the lap closes."""
    speeds = list(limits)
    for i in 2 * list(range(len(speeds))):
        speeds[i] = min(speeds[i], math.sqrt(speeds[i - 1] ** 2 + 2 * gain))
    return speeds
