"""What a camera has in its frame, as polygons in the picture's own coordinates."""

import math
from typing import Any, NamedTuple

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, index, sight
from corrigo.world.atlas import Atlas, crossings_of
from corrigo.world.obstacles import Hazards, is_within, place_obstacle
from corrigo.world.state import StateRow

ROAD, ICE, OBSTACLE = range(3)
TRACK_PER_SPAN = 1.4
POINTS_PER_EDGE = 60
POINTS_PER_DISC = 12
MOST_STRIP_POINTS = 6 * (POINTS_PER_EDGE + 1)
"""The road's polygon and those of its ice never have more points than this, in all."""


class Frame(NamedTuple):
    """Where the vehicle is in the world and in the picture, and which way is up."""

    x: float
    y: float
    column: float
    row: float
    cos: float
    sin: float
    """These two are scaled by the picture's units per metre."""


class Polygons(NamedTuple):
    points: Any
    """The column and row of each point, polygon after polygon."""
    shapes: Any
    """For each polygon: its picture, what it shows, its first point and the one after its last."""
    counts: Any
    """How many points and how many polygons there are so far."""


@kernel
def frame_track(
    atlas: Atlas,
    lane: Lane,
    state: StateRow,
    span_m: float,
    frame: Frame,
    picture: int,
    to: Polygons,
) -> None:
    """Add the road that may be in sight, and then each patch of ice on it."""
    count = len(lane.samples)
    each_way = min(math.ceil(span_m * TRACK_PER_SPAN / lane.spacing), count // 2 - 2)
    step = math.ceil(2 * each_way / POINTS_PER_EDGE)
    # Whole steps, so that the same points are drawn from one tick to the next.
    here = index(lane, state.progress) // step * step
    back, ahead = sight(lane, crossings_of(atlas, state), here, each_way // step * step)
    first, last = here - back // step * step, here + ahead // step * step
    _add_strip(atlas, state, frame, first, last, step, to)
    _close(to, picture, ROAD)
    icy_from = last + 1
    for row in range(first, last + 1, step):
        is_icy = lane.samples[row % count].grip < 1
        icy_from = min(icy_from, row) if is_icy else icy_from
        if icy_from <= row and (row == last or not is_icy):
            _add_strip(atlas, state, frame, icy_from, row, step, to)
            _close(to, picture, ICE)
            icy_from = last + 1


@kernel
def frame_obstacles(
    lane: Lane,
    hazards: Hazards,
    state: StateRow,
    span_m: float,
    frame: Frame,
    picture: int,
    to: Polygons,
) -> None:
    for number in range(len(hazards.obstacles)):
        if is_within(lane, hazards.obstacles[number], state.progress, span_m):
            disc = place_obstacle(lane, hazards, number, state.progress, state.clock)
            for i in range(POINTS_PER_DISC):
                turn = 2 * math.pi * i / POINTS_PER_DISC
                x, y = disc.x + disc.radius * math.cos(turn), disc.y + disc.radius * math.sin(turn)
                _add_point(to, frame, x, y)
            _close(to, picture, OBSTACLE)


@kernel
def _add_strip(
    atlas: Atlas, state: StateRow, frame: Frame, first: int, last: int, step: int, to: Polygons
) -> None:
    """Go up the left edge between these samples, and back down the right one."""
    world = atlas.worlds[state.world]
    for row in range(first, last + 1, step):
        left = atlas.edges[2 * world.first_sample + row % world.samples]
        _add_point(to, frame, left.x, left.y)
    for row in range(last, first - 1, -step):
        right = atlas.edges[2 * world.first_sample + world.samples + row % world.samples]
        _add_point(to, frame, right.x, right.y)


@kernel
def _add_point(to: Polygons, frame: Frame, x: float, y: float) -> None:
    dx, dy, at = x - frame.x, y - frame.y, to.counts[0]
    to.points[at, 0] = int(frame.column + dx * frame.sin - dy * frame.cos)
    to.points[at, 1] = int(frame.row - dx * frame.cos - dy * frame.sin)
    to.counts[0] += 1


@kernel
def _close(to: Polygons, picture: int, shows: int) -> None:
    """The points since the last polygon make the next one."""
    at = to.counts[1]
    to.shapes[at] = picture, shows, to.shapes[at - 1, 3] if at else 0, to.counts[0]
    to.counts[1] += 1
