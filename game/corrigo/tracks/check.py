"""Whether a track can be driven, and if not, where and why."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from msgspec import to_builtins

from corrigo.errors import UserError
from corrigo.tracks.crossings import apart, touching
from corrigo.tracks.spec import Obstacle, TrackSpec, decimals_for, validated
from corrigo.tracks.track import Track, build

MIN_INNER_RADIUS_M = 0.5
LEAST_LOOP_M = 50.0
"""The least track between a bridge and the road beneath it, so no vehicle is near both."""


class Flaw(NamedTuple):
    why: str
    where: tuple[float, float]
    marked: str
    """The same words for the editor, which puts a ring round the place."""


def flaw(track: Track, gap_m: float = 0.0) -> Flaw | None:
    """Find the first flaw. With a `gap_m`, stretches must stay that far apart and cannot cross."""

    def at(row: int, why: str) -> Flaw:
        x, y = track.centre[row].tolist()
        digits = max(decimals_for(track.size) - 2, 0)
        place = f"({x:.{digits}f}, {y:.{digits}f})"
        return Flaw(why.format(place), (x, y), why.format("the red ring"))

    inner_m = MIN_INNER_RADIUS_M * track.size
    tightness = np.abs(track.curvature) * (track.half_width + inner_m + gap_m / 2)
    if tightness.max() >= 1:
        tightest = int(tightness.argmax())
        return at(tightest, "the bend near {} is too tight for its width, so its wall folds")
    bridges = [] if gap_m else track.crossings
    for under, over, reach, shallow in bridges:
        if shallow:
            return at(
                under, "the track runs into itself near {}, at too shallow an angle for a bridge"
            )
        if (
            apart(under, over, track.samples) - 2 * reach
        ) * track.spacing < LEAST_LOOP_M * track.size:
            return at(under, "the loop that crosses itself near {} is too short for a bridge")
    margin = track.normal * gap_m / 2
    walls = track.left + margin, track.right - margin
    if not shapely.MultiLineString([np.vstack([wall, wall[:1]]) for wall in walls]).is_simple:
        for pair in touching(*walls):
            if not any(c.holds(np.array(pair), track.samples, 4).all() for c in bridges):
                return at(pair[0], "the track runs into itself near {}")
    spec = track.spec
    places = [s.from_m for s in (*spec.open_edges, *spec.ice)] + [o.at_m for o in spec.obstacles]
    if (last := max(places, default=0)) > track.length:
        return at(
            0, f"something is placed at {last:.0f} m, but the lap is {track.length:.0f} m long"
        )
    for obstacle in spec.obstacles:
        if way_past_m(track, obstacle) < spec.terrain.way_past_m * track.size:
            return at(
                track.index(obstacle.at_m),
                f"the obstacle at {obstacle.at_m:.0f} m leaves no way past",
            )
    return None


def way_past_m(track: Track, obstacle: Obstacle) -> float:
    """The wider gap beside an obstacle, when that is nearest to the middle of the road."""
    off_centre = max(abs(obstacle.offset_m) - obstacle.shuffle_m - obstacle.swing_m, 0)
    return track.half_width_at(obstacle.at_m) + off_centre - obstacle.radius_m


@lru_cache(maxsize=64)
def checked(spec: TrackSpec) -> Track:
    """The geometry of a spec, or an error that names its first flaw."""
    track = build(validated(to_builtins(spec)))
    if found := flaw(track):
        raise UserError(found.why)
    return track
