"""What the vehicles' experts share: a speed for each place, and a line round obstacles."""

import math

import numpy as np

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, locate, sample_at
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import Hazards, next_obstacle
from corrigo.world.state import AnyState, clip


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
        self.speeds_mps = backwards[::-1]
        driven = _within_reach(self.speeds_mps, thrust_mps2 * gains)
        self.mean_pace_mps = len(driven) / sum(1 / speed for speed in driven)
        self.seconds_to = np.cumsum(track.spacing / np.array(driven))
        """About how long after the line each sample is reached."""

    def speed_at(self, progress: float) -> float:
        return self.speeds_mps[self._track.index(progress)]


def slow_at_obstacles(track: Track, limits_mps: Floats, speed_mps: float, lead_m: float) -> Floats:
    """The limits, lowered wherever a swerve round an obstacle may be."""
    limits = limits_mps.copy()
    for obstacle in track.spec.obstacles:
        reach = obstacle.shuffle_m + obstacle.radius_m
        near_m = np.arange(-reach - lead_m, reach, track.lane.size / 2)
        rows = [track.index(obstacle.at_m + m) for m in near_m]
        limits[rows] = np.minimum(limits[rows], speed_mps)
    return limits


def _within_reach(limits: list[float], gains: Floats) -> list[float]:
    """Lower each speed to what the one before it allows. Twice round, because the lap closes."""
    speeds = list(limits)
    for i in 2 * list(range(len(speeds))):
        speeds[i] = min(speeds[i], math.sqrt(speeds[i - 1] ** 2 + 2 * gains[i]))
    return speeds


@kernel
def wanted_offset(
    lane: Lane, hazards: Hazards, state: AnyState, progress: float, berth_m: float, lead_m: float
) -> float:
    """Where to be across the track at `progress`, passing obstacles `berth_m` from their edges.

    The swerve is complete `lead_m` before an obstacle. It goes to the side that the vehicle is
    already on if there is room, so from dead ahead it may go either way, as a person does.
    """
    obstacle = next_obstacle(lane, hazards, state, 4 * lead_m)
    share = min(2 - (obstacle.progress - obstacle.radius - progress) / lead_m, 1.0)
    if share <= 0:
        return hazards.line_m
    _, offset = locate(lane, state.x, state.y, state.progress)
    side = 1 if offset > obstacle.offset else -1
    edge = sample_at(lane, obstacle.progress).half_width
    if edge - side * obstacle.offset - obstacle.radius < 1.5 * berth_m:
        side = -1 if obstacle.offset > 0 else 1
    room = edge - side * obstacle.offset - obstacle.radius
    beside = obstacle.offset + side * (obstacle.radius + min(berth_m, room / 2))
    return clip((1 - share) * hazards.line_m + share * side * max(side * beside, 0.0), edge)
