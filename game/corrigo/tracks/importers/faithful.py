"""An imported track is the track in its file, or it is refused.

The check knows nothing of how a road is fitted, so the fitting cannot be wrong in silence.
"""

import itertools

import numpy as np
from msgspec.structs import replace

from corrigo.errors import UserError
from corrigo.tracks.check import checked
from corrigo.tracks.importers.fit import fit, place_obstacles, require_size, scale_for, size_for
from corrigo.tracks.importers.outline import Outline, evenly
from corrigo.tracks.polyline import steps_of
from corrigo.tracks.spec import WIDTHS_M, TrackSpec
from corrigo.tracks.terrain import Terrain
from corrigo.tracks.track import MAX_LENGTH_M, Track

LENGTH_TOLERANCE = 0.035
WALL_TOLERANCE = 0.3
"""How far the road may reach past the file's walls, as a share of the file's usual width."""
ENLARGEMENTS = (1.0, 1.25, 1.6, 2.0, 2.5, 3.2, 4.0, 5.0)


def faithful_track(
    outline: Outline, terrain: Terrain, vehicle_size: float, name: str, asked: float | None = None
) -> tuple[Track, float]:
    """The track and its scale: the one `asked` for, or the least at which its bends survive."""
    size = size_for(outline, terrain.needs, vehicle_size, asked)
    least, width = asked or scale_for(outline, terrain.needs, size), np.median(outline.widths)
    require_size(outline, least, size)
    most = size * min(WIDTHS_M[1] / width, MAX_LENGTH_M / outline.length)
    larger = [float(f"{least * more:.3g}") for more in ENLARGEMENTS[1:] if not asked]
    scales, problems = [least, *(scale for scale in larger if scale < most)], []
    for scale, centred in itertools.product(scales, (True, False)):
        points = fit(outline, terrain.needs, scale, size, centred)
        about = f"Imported at {scale:g} times the scale of its file." * (scale != 1)
        spec = TrackSpec(
            name=name, about=about, vehicle=terrain.key, stated_size=size, points=points
        )
        try:
            track = checked(spec)
            require_same_road(track, outline, scale)
            track = checked(replace(track.spec, obstacles=place_obstacles(outline, track, scale)))
        except UserError as problem:
            problems.append(problem)
        else:
            return track, scale
    suspect = "an obstacle" if outline.obstacles else "a point"
    advice = "Give a larger --scale, or none" if asked else f"Is {suspect} out of place?"
    raise UserError(f"{problems[0]}. {advice}")


def require_same_road(track: Track, outline: Outline, scale: float) -> None:
    """Follow the file's line once round. The track must keep beside it, and between its walls."""
    line, left, right = evenly(outline.line * scale, track.size, outline.left, outline.right)
    slack_m = WALL_TOLERANCE * float(np.median(outline.widths)) * scale
    least_m, progress = track.spec.terrain.needs.least_width * track.size / 2, 0.0
    walls = np.column_stack([line, np.maximum(np.array([left, right]).T * scale, least_m)])
    for x, y, left_m, right_m in walls.tolist():
        progress, offset = track.locate(x, y, progress)
        half_m = track.half_width_at(progress)
        if max(half_m - offset - left_m, half_m + offset - right_m) > slack_m:
            x, y = np.array([x, y]) / scale + outline.origin
            raise UserError(
                f"at scale {scale:g} a drivable road leaves its walls near ({x:,.1f}, {y:,.1f})"
            )
    # Noise in the points makes a line longer than the road, which strides of some length do not.
    strides = steps_of(evenly(line, slack_m / WALL_TOLERANCE / 2)[0]).sum()
    change = track.length / np.clip(track.length, strides, outline.length * scale) - 1
    if abs(change) > LENGTH_TOLERANCE or abs(progress / track.length - 1) > 0.1:
        raise UserError(
            f"at scale {scale:g} a drivable road would change its length by {change:.0%}"
        )
