"""Making an outline drivable: scaling it, easing its tightest bends, and parting its legs."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, grey_opening, minimum_filter1d
from scipy.spatial import KDTree

from corrigo.errors import UserError
from corrigo.tracks.crossings import find_crossings
from corrigo.tracks.importers.outline import Outline, evenly
from corrigo.tracks.polyline import chords_of, normals_of, steps_of
from corrigo.tracks.spec import OBSTACLE_RADII_M, WIDTHS_M, Obstacle, Point, decimals_for
from corrigo.tracks.terrain import Needs
from corrigo.tracks.track import MAX_LENGTH_M, MIN_LENGTH_M, Floats, Track

LEAST_WIDTHS_A_LAP = 25
"""A stubby track is enlarged further, or its bends would be too tight for the vehicle."""
MOST_WIDTH_OF_A_LAP = 0.08
STEPS_A_POINT = 3
MOST_ROUNDS = 150
PAIRS_A_POINT = 400
OBSTACLE_GAP_M = 0.1
"""An obstacle stays this far from the walls and the others, because any contact is a crash."""


def size_for(outline: Outline, needs: Needs, vehicle_size: float, asked: float | None) -> float:
    """The track's size. It is the vehicle's, unless only another lets the road stay as it is."""
    is_known = asked or outline.unit == "m"
    width = float(np.median(outline.widths)) * (asked or 1) if is_known else 0.0
    if width >= needs.full_size:
        size = max(min(vehicle_size, width / needs.usual_width), 1.0)
    else:
        size = max(vehicle_size, 2 * width / WIDTHS_M[1])
    return float(f"{size:.3g}")


def scale_for(outline: Outline, needs: Needs, size: float) -> float:
    width = float(np.median(outline.widths))
    as_it_is = outline.unit == "m" and width >= needs.full_size * size
    scale = needs.usual_width * size / min(width, outline.length / LEAST_WIDTHS_A_LAP)
    return 1.0 if as_it_is else float(f"{scale:.3g}")


def require_size(outline: Outline, scale: float, size: float) -> None:
    length = outline.length * scale
    width = float(np.median(outline.widths)) * scale
    shortest, longest, narrowest, widest = (
        x * size for x in (MIN_LENGTH_M, MAX_LENGTH_M, *WIDTHS_M)
    )
    if not (shortest <= length <= longest and narrowest <= width <= widest):
        raise UserError(
            f"at scale {scale:g} it is {length:,.0f} m long and {width:,.1f} m wide. For this "
            f"vehicle a lap is {shortest:,.0f} to {longest:,.0f} m, and a road {narrowest:g} to "
            f"{widest:g} m wide. Check its units, or give another --scale"
        )


def fit(
    outline: Outline, needs: Needs, scale: float, size: float, centred: bool
) -> tuple[Point, ...]:
    """`centred` moves the line midway between the walls. Else the nearer one sets the width."""
    # The road is fitted to a vehicle of the standard size, and is then scaled back.
    scale /= size
    # A width that is huge for only a moment, as at a doorway, is not the road's.
    span = int(np.median(outline.widths) / np.median(steps_of(outline.line))) | 1
    left, right = (
        grey_opening(x, (span,), mode="wrap") * scale for x in (outline.left, outline.right)
    )
    if not centred:
        left = right = np.minimum(left, right)
    line, left, right = evenly(outline.line * scale, needs.step, left, right)
    corners = float(np.clip(0.6 * np.median(steps_of(outline.line)) * scale / needs.step, 2, 4))
    line = _smooth(line, corners)
    line = _smooth(line + normals_of(line) * _smooth((left - right) / 2, 4)[:, None], 1.5)
    line, widths = evenly(line, needs.step, left + right)
    line, widths = _eased(line, widths, needs)
    widths = _narrowed(line, widths, needs)
    line, widths = evenly(line, STEPS_A_POINT * needs.step, widths)
    points = np.column_stack([line, widths]) * size
    return tuple(map(tuple, points.round(decimals_for(size)).tolist()))


def place_obstacles(outline: Outline, track: Track, scale: float) -> tuple[Obstacle, ...]:
    """Put each obstacle where the file has it, less what would touch a wall or a larger one."""
    walls = shapely.MultiLineString([np.vstack([w, w[:1]]) for w in (track.left, track.right)])
    placed: dict[Obstacle, tuple[float, float]] = {}
    least_m, gap_m = OBSTACLE_RADII_M[0] * track.size, OBSTACLE_GAP_M * track.size
    digits = decimals_for(track.size)
    for disc in sorted(outline.obstacles, key=lambda disc: -disc[2]):
        x, y, radius = (float(each * scale) for each in disc)
        nearest = int(np.linalg.norm(track.centre - (x, y), axis=1).argmin())
        progress, offset = track.locate(x, y, nearest * track.spacing)
        to_wall = math.copysign(
            walls.distance(shapely.Point(x, y)), track.half_width_at(progress) - abs(offset)
        )
        # The disc shrinks towards the road, so the side that a vehicle passes stays in its place.
        radius = max(radius, least_m)
        shrink = max(radius + gap_m - to_wall, 0) / 2
        offset -= math.copysign(shrink, offset)
        middle = track.place(progress, offset)[:2]
        room = (math.dist(middle, at) - o.radius_m - gap_m for o, at in placed.items())
        if (radius := min([radius - shrink, *room])) >= least_m:
            at_m = math.floor(progress % track.length * 10**digits) / 10**digits
            placed[Obstacle(at_m, round(radius, digits), round(offset, digits))] = middle
    return tuple(sorted(placed, key=lambda obstacle: obstacle.at_m))


def _eased(line: Floats, widths: Floats, needs: Needs) -> tuple[Floats, Floats]:
    """Move the line, only where it must, until the narrowest road fits along it."""
    apart = needs.least_width + needs.wall + 0.5
    for _ in range(MOST_ROUNDS):
        bends = _curvature(line)
        excess = np.sign(bends) * (np.abs(bends) - 0.95 / needs.least_radius).clip(0, 0.3)
        a, b = _other_legs(line, widths, apart, needs)
        if np.abs(bends).max() < 1 / needs.least_radius and not len(a):
            break
        # A tight bend's middle goes in and its flanks go out, which rounds it without shrinking it.
        inwards = 6 * needs.step**2 * (_smooth(excess, 2) - 1.3 * _smooth(excess, 7))
        moves = normals_of(line) * inwards[:, None]
        away, pushes = line[a] - line[b], np.zeros_like(line)
        pushes[a] = away / (np.linalg.norm(away, axis=1, keepdims=True) + 1e-9)
        line, widths = evenly(line + moves + 0.1 * _smooth(pushes, 6), needs.step, widths)
    return line, widths


def _narrowed(line: Floats, widths: Floats, needs: Needs) -> Floats:
    """Narrow the road so that no wall folds in a bend and a wall fits between any two legs."""
    widths = np.minimum(widths, len(line) * needs.step * MOST_WIDTH_OF_A_LAP)
    widths = widths.clip(needs.least_width, WIDTHS_M[1])
    room = np.minimum(widths, 2 * (0.8 / np.abs(_curvature(line)).clip(1e-6) - 0.5))
    a, b = _other_legs(line, widths, float(room.max()) + needs.wall, needs)
    between = np.linalg.norm(line[a] - line[b], axis=1) - needs.wall
    np.minimum.at(room, a, 2 * between * room[a] / (room[a] + room[b]))
    eased = _smooth(minimum_filter1d(room.clip(needs.least_width), 9, mode="wrap"), 2.5)
    return np.asarray(eased)


def _other_legs(
    line: Floats, widths: Floats, within: float, needs: Needs
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of points, both ways round, that are near on the ground but not along the line."""
    tree, count = KDTree(line), len(line)
    if tree.count_neighbors(tree, within) > PAIRS_A_POINT * count * max(within / 12, 1):
        raise UserError(
            "the line runs over itself again and again. Are its points in driving order?"
        )
    a, b = tree.query_pairs(within, output_type="ndarray").T
    along = np.minimum(b - a, count - (b - a)) * needs.step
    legs = along > 1.5 * np.linalg.norm(line[a] - line[b], axis=1) + needs.step
    a, b = a[legs], b[legs]
    for crossing in find_crossings(line, widths / 2) if len(a) else ():
        kept = ~(crossing.holds(a, count, 6) & crossing.holds(b, count, 6))
        a, b = a[kept], b[kept]
    return np.concatenate([a, b]), np.concatenate([b, a])


def _smooth(values: Floats, samples: float) -> Floats:
    return gaussian_filter1d(values, samples, axis=0, mode="wrap")


def _curvature(line: Floats) -> Floats:
    steps = chords_of(line) @ np.array([1, 1j])
    return np.asarray(np.angle(steps * np.roll(steps, 1).conj()) / np.abs(steps).mean())
