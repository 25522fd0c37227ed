"""A track's corners, what they are called, and the time that a learner loses in each."""

import math
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corrigo.career.laps import SoloLap
from corrigo.world.physics import World

SLOWER_BY = 0.15
"""A corner is where the planned speed dips by this share of the mean pace."""
LEAST_S, RUN_UP_LAPS = 3.5, 0.12
"""Corners closer than this time count as one. One that begins within this share of a lap from the
line is timed on the second lap, so that it is taken at speed."""
STRAIGHTENS_S = 0.7
HAIRPIN_RAD, BOTH_WAYS_RAD = 2.4, 0.7
NOTICEABLE_S = 0.1
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


class Corner(NamedTuple):
    """From the exit of the corner before to its own exit, so that it includes the braking."""

    name: str
    first_m: float
    slowest_m: float
    end_m: float

    def seconds_of(self, lap: SoloLap) -> float:
        return lap.seconds_at(self.end_m) - lap.seconds_at(self.first_m)


class Loss(NamedTuple):
    corner: Corner
    seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s in {self.corner.name}"


def losses(world: World, own: SoloLap, rival: SoloLap) -> list[Loss]:
    """Where this lap is slower than the rival's, with the largest loss first."""
    whole = (x for x in corners_of(world) if x.end_m <= own.states[-1].progress)
    found = (Loss(x, x.seconds_of(own) - x.seconds_of(rival)) for x in whole)
    return sorted((x for x in found if x.seconds >= NOTICEABLE_S), key=lambda x: -x.seconds)


@lru_cache(maxsize=32)
def corners_of(world: World) -> list[Corner]:
    """In driving order. Together they make up one lap."""
    # Loading this takes over half a second, which the first frame must not wait for.
    from scipy.signal import find_peaks

    track, plan, count = world.track, world.plan, world.track.samples
    speeds = np.tile(plan.speeds_mps, 3)
    dips = find_peaks(-speeds, prominence=SLOWER_BY * plan.mean_pace_mps)[0]
    dips = dips[(dips >= count) & (dips < 2 * count)]
    dips = dips if len(dips) else np.array([count + int(np.argmin(plan.speeds_mps))])
    # The exit is just after the plan has gone a third of the way up to the next straight's speed.
    exits = []
    for dip, following in pairwise([*dips, dips[0] + count]):
        rise = speeds[dip:following]
        row = dip + int(np.argmax(rise >= rise[0] + (rise.max() - rise[0]) / 3))
        exits.append(min(row + round(STRAIGHTENS_S * rise[0] / track.spacing), following - 1))
    seconds = np.cumsum(np.tile(np.diff(plan.seconds_to, prepend=0), 3))
    ends = [exits[-1] - count]
    for row in exits[:-1]:
        if min(seconds[row] - seconds[ends[-1]], seconds[exits[-1]] - seconds[row]) >= LEAST_S:
            ends.append(row)
    spans = [range(first, end) for first, end in pairwise([*ends, exits[-1]])]
    kinds = [_kind_of(world, np.array(span) % count) for span in spans]
    corners, seen = [], Counter[str]()
    for span, kind in zip(spans, kinds, strict=True):
        if kinds.count(kind) > 1:
            seen[kind] += 1
            kind = f"{ORDINALS[seen[kind] - 1] if seen[kind] <= len(ORDINALS) else 'next'} {kind}"
        rows = span.start, span.start + int(speeds[span].argmin()), span.stop
        laps = math.floor(span.start / count - RUN_UP_LAPS)
        corners.append(Corner(f"the {kind}", *((x - laps * count) * track.spacing for x in rows)))
    return corners


def _kind_of(world: World, rows: np.ndarray) -> str:
    track = world.track
    turns = track.curvature[rows] * track.spacing
    left, right = turns.clip(0).sum(), -turns.clip(None, 0).sum()
    if any(track.index(each.at_m) in rows for each in track.spec.obstacles):
        return "boulder"
    if (track.grip[rows] < 1).any():
        return "icy bend"
    if world.vehicle.terrain.side_view:
        rise = track.tangent[rows, 1].mean()
        return "climb" if rise > 0.25 else "dive" if rise < -0.25 else "tunnel"
    if min(left, right) > BOTH_WAYS_RAD:
        return "chicane"
    if max(left, right) > HAIRPIN_RAD:
        return "hairpin"
    return "left bend" if left > right else "right bend"
