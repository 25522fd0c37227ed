"""From a mask of free pixels to the loop that runs round its one island."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, gaussian_filter1d, map_coordinates

from corrigo.errors import UserError
from corrigo.tracks.importers.clutter import BREAK_WIDTHS, lone_pieces, rows_of_specks, speckle
from corrigo.tracks.importers.image import Mask, distance_into
from corrigo.tracks.importers.outline import evenly
from corrigo.tracks.polyline import steps_of
from corrigo.tracks.track import Floats

REGIONS_TRIED = 6
GAP_SHARE = 0.25
"""A way through that is narrower than this share of the road is a gap in a wall, and is closed."""
# These lengths are in road widths.
SPECK_WIDTHS = 0.5
"""What is smaller than this across is not a wall, and the road does not bend round it."""
ISLAND_WIDTHS = 2.0
"""A piece of wall that is this large, and stands apart from any other, is a second island."""
LEAST_WIDTHS_A_LAP, SLENDER = 3.5, 8.0
MOST_PIECES = 60
LEAST_SHARE_OF_AREA = 0.4
PINHOLE_PIXELS = 3
LEAST_SHARE_USED = 0.4
"""A loop that uses less of its region is only a way round some furniture, unless it is long."""


class Loop(NamedTuple):
    """The centre line as (column, row), and the half-width along it, both in pixels."""

    line: Floats
    halves: Floats

    @property
    def length(self) -> float:
        return float(steps_of(self.line).sum())

    @property
    def widths_a_lap(self) -> float:
        return self.length / float(2 * np.median(self.halves))

    @property
    def area(self) -> float:
        return self.length * float(2 * np.median(self.halves))

    def holds(self, point: Floats) -> bool:
        return bool((np.linalg.norm(self.line - point, axis=1) < self.halves).any())


def find_road(free: Mask, least_width: float = 0.0, on_road: Sequence[Floats] = ()) -> Loop:
    """The loop that is the road. `least_width` is in pixels, and `on_road` likely places on it.

    If there is none, the walls are thickened to close their pinholes, and it is sought again.
    """
    loops = _loops(free | speckle(free), least_width) or [
        Loop(line, halves + PINHOLE_PIXELS)
        for line, halves in _loops(distance_into(free) > PINHOLE_PIXELS, least_width)
    ]
    if not loops:
        raise UserError(
            "it shows no closed road round an island, so it is not a track. "
            "Has a wall a gap, or does a line cross the road?"
        )
    # A stray patch, or the strip inside a doubled wall, is a loop too, but a small one.
    most = max((loop.area for loop in loops if loop.widths_a_lap > SLENDER), default=0.0)
    loops = [loop for loop in loops if loop.area > LEAST_SHARE_OF_AREA * most]
    # So is an infield with a table in it, but a stubby one.
    slender = [loop for loop in loops if loop.widths_a_lap >= SLENDER] or loops
    return max(slender, key=lambda loop: (*map(loop.holds, on_road), loop.widths_a_lap))


def _loops(free: Mask, least_width: float) -> list[Loop]:
    _, regions, stats, _ = cv2.connectedComponentsWithStats(free.view(np.uint8), connectivity=4)
    rim = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    loops: list[Loop] = []
    for region in (np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:REGIONS_TRIED] + 1).tolist():
        x, y, width, height, _ = stats[region]
        surrounds_everything = np.mean(rim == region) > 0.5
        mask = np.pad(regions[y : y + height, x : x + width] == region, 1)
        try:
            loop = None if surrounds_everything else _loop_in(mask, least_width)
        except UserError:
            # What is wrong with a region that is smaller than the road does not matter.
            if loops:
                continue
            raise
        if loop:
            loops.append(loop._replace(line=loop.line + np.array([x - 1, y - 1])))
    return loops


def _loop_in(region: Mask, least_width: float) -> Loop | None:
    room = distance_into(region)
    ridge = room[(room >= cv2.dilate(room, np.ones((3, 3), np.uint8))) & region]
    # A large room beside the road makes it seem wider than it is, so a lesser width is tried too.
    halves = float(np.sqrt(np.average(ridge**2, weights=ridge))), float(np.median(ridge))
    found = (
        _loop_of_width(distance_into(region | lone_pieces(region, 2 * half)), half)
        for half in halves
        if 2 * half >= least_width
    )
    return next(filter(None, found), None)


def _loop_of_width(room: NDArray[np.float32], half: float) -> Loop | None:
    """`room` is each pixel's distance from the walls, and `half` the road's usual half-width."""
    near_walls = room <= GAP_SHARE * half
    road = (distance_into(near_walls) <= GAP_SHARE * half + 1) & (room > 0)
    if not (sides := _distances_to_sides(road, near_walls, 2 * half)):
        return None
    to_island, to_outside = sides
    inner = (to_island < to_outside).view(np.uint8)
    contour = max(cv2.findContours(inner, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    (line,) = evenly(contour[:, 0].astype(float), 1.0)
    line = gaussian_filter1d(line, max(half / 3, 1.5), axis=0, mode="wrap")
    halves = map_coordinates((to_island + to_outside - 1) / 2, line.T[::-1], order=1).clip(0.5)
    loop = Loop(line, halves.astype(float))
    is_track = loop.widths_a_lap > (
        LEAST_WIDTHS_A_LAP if loop.area > LEAST_SHARE_USED * road.sum() else 2 * SLENDER
    )
    # A pencil line is too thin to tell.
    is_wide = half > PINHOLE_PIXELS
    if (
        is_track
        and is_wide
        and not map_coordinates(to_island * to_outside, line.T[::-1], order=0).all()
    ):
        raise UserError("its road is too uneven to follow without passing through a wall")
    return loop if is_track else None


def _distances_to_sides(road: Mask, near_walls: Mask, width: float) -> list[NDArray[np.float32]]:
    """For each pixel, the distance to the inner wall and to the outer one. Empty with no island.

    Each loose piece of wall joins the side that it is nearest to, so the road goes round it.
    """
    # Pieces with only narrow gaps between them are one wall.
    count, joined = cv2.connectedComponents((near_walls | ~road).view(np.uint8))
    walls = np.asarray(joined, np.int32) * ~road
    boxes = np.array([[(x.start, x.stop) for x in box] for box in find_objects(walls) if box])
    across = np.array([0, *np.hypot(*np.diff(boxes).T[0])]) / width
    for row in rows_of_specks(boxes.mean(2) / width, across[1:] <= SPECK_WIDTHS):
        walls[np.isin(walls, row + 1)] = row[0] + 1
        across[row + 1], across[row[0] + 1] = 0, np.hypot(*np.ptp(boxes[row], (0, 2))) / width
    outside = walls[0, 0]
    holes = sorted((n for n in range(1, count) if n != outside), key=lambda n: -across[n])
    if not holes:
        return []
    sides = [distance_into(walls != wall) for wall in (holes[0], outside)]
    loose = {n: (walls == n).nonzero() for n in holes[1:MOST_PIECES] if across[n] > SPECK_WIDTHS}
    while loose:
        gap, side, piece = min(
            (sides[i][at].min(), i, n) for n, at in loose.items() for i in (0, 1)
        )
        if gap > BREAK_WIDTHS * width and across[piece] > ISLAND_WIDTHS:
            raise UserError(
                "its road runs round more than one island, so the lap is unclear. "
                "Close the inner wall's gaps, and remove other ways round and lines across the road"
            )
        sides[side] = np.minimum(sides[side], distance_into(walls != piece))
        del loose[piece]
    return sides
