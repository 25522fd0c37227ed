"""Whether a track can be driven, and if not, where and why."""

import numpy as np
import shapely

from corrigo.tracks.track import Track

MIN_INNER_RADIUS_M = 0.5
WAY_PAST_M = {"car": 2.5, "quad": 1.4}


def flaw(track: Track, gap_m: float = 0.0) -> str | None:
    """Why the track is not drivable, or None. Separate stretches must stay `gap_m` apart."""
    tightness = np.abs(track.curvature) * (track.half_width + MIN_INNER_RADIUS_M + gap_m / 2)
    if tightness.max() >= 1:
        x, y = track.centre[tightness.argmax()]
        return f"the bend near ({x:.0f}, {y:.0f}) is too tight for its width, so its wall folds"
    road = road_area(track, gap_m / 2)
    if not road.is_valid:
        return f"the track runs into itself ({shapely.is_valid_reason(road)})"
    spec = track.spec
    places = [s.from_m for s in (*spec.open_edges, *spec.ice)] + [o.at_m for o in spec.obstacles]
    if max(places, default=0) > track.length:
        return (
            f"something is placed at {max(places):.0f} m, but the lap is {track.length:.0f} m long"
        )
    for obstacle in spec.obstacles:
        off_centre = max(abs(obstacle.offset_m) - obstacle.shuffle_m - obstacle.swing_m, 0)
        if (
            track.half_width_at(obstacle.at_m) + off_centre - obstacle.radius_m
            < WAY_PAST_M[spec.vehicle]
        ):
            return f"the obstacle at {obstacle.at_m:.0f} m leaves no way past"
    return None


def road_area(track: Track, wider_m: float = 0.0) -> shapely.Polygon:
    """The ground between the edges, made `wider_m` wider on each side."""
    margin = track.normal * wider_m
    walls = [shapely.LinearRing(track.left + margin), shapely.LinearRing(track.right - margin)]
    outer, inner = sorted(walls, key=lambda wall: -shapely.Polygon(wall).area)
    return shapely.Polygon(outer, [inner])
