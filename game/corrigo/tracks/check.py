"""Whether a track can be driven, and if not, where and why."""

import numpy as np
import shapely

from corrigo.tracks.track import Track

MIN_INNER_RADIUS_M = 0.5


def flaw(track: Track, gap_m: float = 0.0) -> str | None:
    """Why the track is not drivable, or None. Separate stretches must stay `gap_m` apart."""
    tightness = np.abs(track.curvature) * (track.half_width + MIN_INNER_RADIUS_M + gap_m / 2)
    if tightness.max() >= 1:
        x, y = track.centre[tightness.argmax()]
        return f"the bend near ({x:.0f}, {y:.0f}) is too tight for its width, so its wall folds"
    road = road_area(track, gap_m / 2)
    if not road.is_valid:
        return f"the track runs into itself ({shapely.is_valid_reason(road)})"
    return None


def road_area(track: Track, wider_m: float = 0.0) -> shapely.Polygon:
    """The ground between the edges, made `wider_m` wider on each side."""
    margin = track.normal * wider_m
    walls = [shapely.LinearRing(track.left + margin), shapely.LinearRing(track.right - margin)]
    outer, inner = sorted(walls, key=lambda wall: -shapely.Polygon(wall).area)
    return shapely.Polygon(outer, [inner])
