"""From the ink of a drawing to its road: one stroke for the road, or two lines for its edges."""

import contextlib
import itertools
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from corrigo.errors import UserError
from corrigo.tracks.importers.image import Mask
from corrigo.tracks.importers.obstacles import find_obstacles
from corrigo.tracks.importers.raster import PINHOLE_PIXELS, Loop, find_road
from corrigo.tracks.track import Floats

MOST_UNEVEN = 2.5
MOST_OTHER_INK = 0.2
MOST_WIDTHS_OF_A_BRUSH = 70
MOST_WIDTHS_A_LAP = 120
"""A thinner stroke is a pencil line, which says where the road runs but not how wide it is."""
LEAST_OBSTACLE_WIDTHS, LEAST_OBSTACLE_THICKNESS = 0.1, 5
"""A blob on the road is an obstacle if it is this many road widths thick, and this many pixels."""
SECOND_LINE_SHARE = 0.3
"""A second line has at least this share of the first one's ink, and of the area within it."""
FAINT_SHARES = (0.5, 0.2)
"""A second line is also sought at these shares of the threshold, in case it is paler."""
QUADRILATERAL_SHARE = 0.97

Road = tuple[Loop, Floats]
"""A loop, and its obstacles as rows of (column, row, radius), all in pixels."""


class Mark(NamedTuple):
    pixels: Mask
    hull: cv2.typing.MatLike


def drawn_road(ink: Mask, fainter: Iterable[Mask]) -> Road:
    """Try a brush stroke, then an even strip of paper between two lines, then a pencil line.

    `fainter` are the marks at lower thresholds. If any shows two lines, one alone is not the road.
    """
    one_line = all(_count_lines(each) < 2 for each in itertools.chain([ink], fainter))
    with contextlib.suppress(UserError):
        if one_line and (stroke := find_road(ink)).widths_a_lap < MOST_WIDTHS_OF_A_BRUSH:
            return _with_obstacles(ink, stroke)
    with contextlib.suppress(UserError):
        # Three lines have two strips between them, and either could be the road.
        strip = find_road(~ink)
        if _unevenness(strip.halves) < MOST_UNEVEN and _count_lines(bridged(ink)) < 3:
            return _with_obstacles(~ink, strip)
    # A pencil line's pixels may touch only at their corners.
    joined = np.asarray(cv2.dilate(ink.view(np.uint8), np.ones((2, 2), np.uint8)) == 1)
    pencil = find_road(joined)
    off_line = KDTree(pencil.line).query(np.argwhere(ink)[::5, ::-1])[0] > 3 * pencil.halves.max()
    if not one_line or off_line.mean() > MOST_OTHER_INK:
        raise UserError("it shows several lines, and no even road between two of them")
    least_half = pencil.length / MOST_WIDTHS_A_LAP / 2
    return pencil._replace(halves=pencil.halves.clip(least_half)), np.empty((0, 3))


def bridged(ink: Mask) -> Mask:
    """The ink, thickened until a line that a shadow's edge has cut is one mark again."""
    block = np.ones((2 * PINHOLE_PIXELS + 3,) * 2, np.uint8)
    return np.asarray(cv2.dilate(ink.view(np.uint8), block) == 1)


def widest_marks(ink: Mask, most: int) -> list[Mark]:
    """The connected marks that have the largest bounding boxes, the largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    masks = (labels == label + 1 for label in np.argsort(-stats[1:, 2] * stats[1:, 3])[:most])
    return [Mark(mask, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))) for mask in masks]


def is_quadrilateral(outline: cv2.typing.MatLike) -> bool:
    """Whether a contour has four straight sides and sharp corners, as a sheet of paper has."""
    corners = cv2.approxPolyDP(outline, 0.01 * cv2.arcLength(outline, True), True)
    fills_it = cv2.contourArea(corners) > QUADRILATERAL_SHARE * cv2.contourArea(outline)
    return len(corners) == 4 and fills_it


def _with_obstacles(free: Mask, road: Loop) -> Road:
    thickness = round(LEAST_OBSTACLE_WIDTHS * 2 * float(np.median(road.halves)))
    discs = find_obstacles(free, ~free, road, max(thickness, LEAST_OBSTACLE_THICKNESS))
    return road._replace(halves=road.halves.clip(road.length / MOST_WIDTHS_A_LAP / 2)), discs


def _count_lines(ink: Mask) -> int:
    """How many of the three widest marks are lines of like size, closed or not."""
    marks = widest_marks(ink, 3)
    sizes = np.array([(pixels.sum(), cv2.contourArea(hull)) for pixels, hull in marks])
    return sum(
        bool(size[0] < size[1] / 2 and (size > SECOND_LINE_SHARE * sizes[0]).all())
        for size in sizes
    )


def _unevenness(halves: Floats) -> float:
    return float(np.percentile(halves, 90) / np.percentile(halves, 10))
