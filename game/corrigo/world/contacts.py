"""Whether the vehicle touches a wall or an obstacle. The tests check this against pymunk."""

import math
from collections.abc import Sequence

from corrigo.kernels import kernel
from corrigo.tracks.check import LEAST_LOOP_M
from corrigo.tracks.lane import Lane, index, locate, sample_at
from corrigo.world.atlas import WALL_RADIUS_M, Atlas, Side
from corrigo.world.obstacles import Hazards, is_within, place_obstacle
from corrigo.world.state import StateRow, clip, norm

NOTHING, SOLID, FLOOR = range(3)
"""What the vehicle touches. If it touches several things, the largest of these counts."""
OBSTACLES_WITHIN_M = 25.0
"""An obstacle that is further along the track than this is on the other level of a bridge."""
ROOM_WITHIN_M = 10.0

Vector = tuple[float, float]


@kernel
def wall_contact(atlas: Atlas, lane: Lane, state: StateRow) -> int:
    world, count = atlas.worlds[state.world], len(lane.samples)
    row = index(lane, state.progress)
    if _clearance(atlas, lane, state, row, state.x, state.y) > world.body_radius_m:
        return NOTHING
    # On a narrow road, two smaller discs round the front and the rear may still be clear.
    cos, sin = math.cos(state.angle), math.sin(state.angle)
    dx, dy = cos * world.half_centre_m, sin * world.half_centre_m
    front_m = _clearance(atlas, lane, state, row, state.x + dx, state.y + dy)
    rear_m = _clearance(atlas, lane, state, row, state.x - dx, state.y - dy)
    if min(front_m, rear_m) > world.half_radius_m:
        return NOTHING
    touched, radius_m = NOTHING, WALL_RADIUS_M * lane.size
    level = LEAST_LOOP_M * lane.size / lane.spacing if world.crossings else math.inf
    for first in (2 * world.first_sample, 2 * world.first_sample + count):
        i = 0
        while i < count:
            wall = atlas.walls[first + i]
            gap_m = norm(wall.x - state.x, wall.y - state.y) - world.body_radius_m - radius_m
            # This many capsules are too short to span the gap, so none of them can touch.
            skipped = int(gap_m / world.longest_wall_m)
            if (
                skipped <= 0
                and not wall.is_open
                and min(abs(i - row), count - abs(i - row)) < level
            ):
                end = atlas.walls[first + (i + 1) % count]
                a = _in_frame(wall.x - state.x, wall.y - state.y, cos, sin)
                b = _in_frame(end.x - state.x, end.y - state.y, cos, sin)
                if touches_capsule(atlas.body, a, b, radius_m):
                    touched = max(touched, FLOOR if wall.is_floor else SOLID)
            i += max(skipped, 1)
    return touched


@kernel
def obstacle_contact(
    atlas: Atlas, lane: Lane, hazards: Hazards, state: StateRow, came_from: Vector
) -> int:
    """It also counts if the vehicle's middle has passed through an obstacle since `came_from`."""
    body_m = atlas.worlds[state.world].body_radius_m
    for number in range(len(hazards.obstacles)):
        obstacle = hazards.obstacles[number]
        if is_within(lane, obstacle, state.progress, OBSTACLES_WITHIN_M * lane.size):
            disc = place_obstacle(lane, hazards, number, state.progress, state.clock)
            gap_m = _to_segment((disc.x, disc.y), came_from, (state.x, state.y)) - disc.radius
            if gap_m <= body_m:
                cos, sin = math.cos(state.angle), math.sin(state.angle)
                centre = _in_frame(disc.x - state.x, disc.y - state.y, cos, sin)
                if gap_m < 0 or touches_capsule(atlas.body, centre, centre, disc.radius):
                    return SOLID
    return NOTHING


@kernel
def spare_room(atlas: Atlas, lane: Lane, hazards: Hazards, state: StateRow) -> float:
    """Metres to the nearest edge or obstacle, beyond what would be a near miss."""
    _, offset = locate(lane, state.x, state.y, state.progress)
    room = sample_at(lane, state.progress).half_width - abs(offset)
    for number in range(len(hazards.obstacles)):
        if is_within(lane, hazards.obstacles[number], state.progress, ROOM_WITHIN_M * lane.size):
            disc = place_obstacle(lane, hazards, number, state.progress, state.clock)
            room = min(room, norm(disc.x - state.x, disc.y - state.y) - disc.radius)
    return room - atlas.worlds[state.world].margin_m


@kernel
def touches_capsule(body: Sequence[Side], a: Vector, b: Vector, radius: float) -> bool:
    """Whether the convex body is within `radius` of the segment from `a` to `b`."""
    holds_a = True
    for side in body:
        a_beyond = (a[0] - side.x) * side.normal_x + (a[1] - side.y) * side.normal_y
        b_beyond = (b[0] - side.x) * side.normal_x + (b[1] - side.y) * side.normal_y
        if min(a_beyond, b_beyond) > radius:
            return False
        holds_a &= a_beyond <= 0
    for side in body:
        if between_segments(a, b, (side.x, side.y), (side.end_x, side.end_y)) <= radius:
            return True
    return holds_a


@kernel
def _clearance(atlas: Atlas, lane: Lane, state: StateRow, row: int, x: float, y: float) -> float:
    """No wall is nearer than this to a point. It is a good estimate near the sample `row`."""
    sample = lane.samples[row]
    ahead_m = (x - sample.x) * sample.tangent_x + (y - sample.y) * sample.tangent_y
    row = (row + round(ahead_m / lane.spacing)) % len(lane.samples)
    from_sample_m = norm(x - lane.samples[row].x, y - lane.samples[row].y)
    return atlas.clearances_m[atlas.worlds[state.world].first_sample + row] - from_sample_m


@kernel
def between_segments(a: Vector, b: Vector, p: Vector, q: Vector) -> float:
    if _turn(a, b, p) * _turn(a, b, q) < 0 and _turn(p, q, a) * _turn(p, q, b) < 0:
        return 0.0
    return min(
        _to_segment(a, p, q), _to_segment(b, p, q), _to_segment(p, a, b), _to_segment(q, a, b)
    )


@kernel
def _to_segment(point: Vector, a: Vector, b: Vector) -> float:
    dx, dy, px, py = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    share = 0.5 + clip((px * dx + py * dy) / max(dx * dx + dy * dy, 1e-18) - 0.5, 0.5)
    return norm(px - share * dx, py - share * dy)


@kernel
def _turn(a: Vector, b: Vector, point: Vector) -> float:
    """This is positive if the point lies to the left of the line from `a` to `b`."""
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


@kernel
def _in_frame(dx: float, dy: float, cos: float, sin: float) -> Vector:
    return dx * cos + dy * sin, dy * cos - dx * sin
