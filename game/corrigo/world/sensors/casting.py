"""Casting a fan of rays at a track's edges and obstacles."""

import math
from collections.abc import MutableSequence, Sequence

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, index, sight
from corrigo.world.atlas import Atlas, Point, crossings_of
from corrigo.world.obstacles import Hazards, is_within, place_obstacle
from corrigo.world.state import StateRow

# A ray that cuts a bend passes more centre line than its own length.
EDGE_PER_REACH = 1.3
STRIDE = 4


@kernel
def cast_at_edges(
    atlas: Atlas,
    lane: Lane,
    state: StateRow,
    rays: Sequence[Point],
    reach_m: float,
    found_m: MutableSequence[float],
) -> None:
    """Shorten each ray's distance to that of the first edge that it meets.

    `rays` are unit vectors, clockwise all round, and less than half a turn apart. Each edge is
    walked once, keeping the two rays that it is between. Only a change of those is a crossing.
    """
    world, row, count = atlas.worlds[state.world], index(lane, state.progress), len(lane.samples)
    each_way = min(math.ceil(reach_m * EDGE_PER_REACH / lane.spacing), count // 2 + 1)
    back, ahead = sight(lane, crossings_of(atlas, state), row, each_way)
    last, from_x, from_y = len(rays) - 1, state.x, state.y
    for first in (2 * world.first_sample, 2 * world.first_sample + count):
        edge, i, steps = atlas.edges[first : first + count], (row - back) % count, back + ahead
        x, y = edge[i].x - from_x, edge[i].y - from_y
        left, right = last, 0
        while right < last and not _left_of(rays[left], x, y) <= 0 < _left_of(rays[right], x, y):
            left, right = right, right + 1
        while steps > 0:
            # Walk on while the edge stays between the two rays. Far from both, take long strides.
            on_left, on_right = (
                Point(rays[left].x, rays[left].y),
                Point(rays[right].x, rays[right].y),
            )
            while steps > 0:
                i, steps = i + 1 if i < count - 1 else 0, steps - 1
                x, y = edge[i].x - from_x, edge[i].y - from_y
                inside_m = min(-_left_of(on_left, x, y), _left_of(on_right, x, y))
                if inside_m <= 0:
                    break
                if inside_m > STRIDE * world.longest_edge_m and i + STRIDE < count:
                    i, steps = i + STRIDE, steps - STRIDE
            if inside_m > 0:
                break
            was_x, was_y = edge[i - 1].x - from_x, edge[i - 1].y - from_y
            swept = was_x * y - was_y * x
            for _ in range(len(rays)):
                if swept > 0 and _left_of(rays[left], x, y) > 0:
                    crossed, right, left = left, left, left - 1 if left else last
                elif swept <= 0 and _left_of(rays[right], x, y) <= 0:
                    crossed, left, right = right, right, right + 1 if right < last else 0
                else:
                    break
                distance_m = swept / _left_of(rays[crossed], x - was_x, y - was_y)
                if 0 < distance_m < found_m[crossed]:
                    found_m[crossed] = distance_m


@kernel
def cast_at_obstacles(
    lane: Lane,
    hazards: Hazards,
    state: StateRow,
    rays: Sequence[Point],
    reach_m: float,
    found_m: MutableSequence[float],
) -> None:
    for number in range(len(hazards.obstacles)):
        if is_within(lane, hazards.obstacles[number], state.progress, reach_m):
            disc = place_obstacle(lane, hazards, number, state.progress, state.clock)
            x, y = disc.x - state.x, disc.y - state.y
            for i in range(len(rays)):
                along_m = rays[i].x * x + rays[i].y * y
                half_chord_m2 = disc.radius**2 - _left_of(rays[i], x, y) ** 2
                if half_chord_m2 > 0 and along_m > 0:
                    found_m[i] = min(found_m[i], along_m - math.sqrt(half_chord_m2))


@kernel
def _left_of(ray: Point, x: float, y: float) -> float:
    """How far to the left of the ray's line a point is."""
    return ray.x * y - ray.y * x
