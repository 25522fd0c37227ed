"""The things that stand on the road of a map or a picture, and the discs that replace them."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from corrigo.errors import UserError
from corrigo.tracks.importers.clutter import LEAST_OBSTACLE_PIXELS
from corrigo.tracks.importers.image import Mask
from corrigo.tracks.importers.raster import Loop
from corrigo.tracks.spec import MAX_FEATURES
from corrigo.tracks.track import Floats

MOST_DISCS_A_PIECE = 4
PIXEL_VARIANCE = 1 / 12


def find_obstacles(
    free: Mask, solid: Mask, road: Loop, thickness: int, thin_pixels: float = math.inf
) -> Floats:
    """A row of (column, row, radius) for each disc, in pixels.

    An obstacle is a hole in the road that has enough `solid` pixels and is at least `thickness`
    pixels thick somewhere. A thinner one needs `thin_pixels` solid pixels.
    """
    centre_line = KDTree(road.line)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (thickness, thickness))
    discs: list[tuple[float, float, float]] = []
    for hole, corner in _small_holes(free, road):
        rows, columns = hole.nonzero()
        pixels = np.column_stack([columns, rows]) + corner
        distance, nearest = centre_line.query(pixels.mean(axis=0))
        is_thick = cv2.erode(np.pad(hole, 1).view(np.uint8), disc).any()
        least = LEAST_OBSTACLE_PIXELS if is_thick else thin_pixels
        if distance < road.halves[nearest] - 1 and solid[*pixels.T[::-1]].sum() >= least:
            discs += _covering_discs(pixels.astype(np.float32))
        if len(discs) > MAX_FEATURES:
            raise UserError(f"its road has more than {MAX_FEATURES} obstacles. Erase some of them")
    return np.array(discs).reshape(-1, 3)


def _small_holes(free: Mask, road: Loop) -> Iterator[tuple[Mask, NDArray[np.intp]]]:
    """Each hole in the road's region that is shorter than the road is wide, and its corner."""
    _, regions = cv2.connectedComponents(free.view(np.uint8), connectivity=4)
    columns, rows = road.line.round().astype(int).T
    region = np.bincount(np.asarray(regions[rows, columns], int), free[rows, columns]).argmax()
    _, holes, stats, _ = cv2.connectedComponentsWithStats((regions != region).view(np.uint8))
    small = stats[:, 2:4].max(axis=1) < 2 * road.halves.max()
    for hole in np.flatnonzero(small & (stats[:, cv2.CC_STAT_AREA] >= LEAST_OBSTACLE_PIXELS)):
        x, y, width, height, _ = stats[hole]
        yield holes[y : y + height, x : x + width] == hole, np.array([x, y])


def _covering_discs(pixels: NDArray[np.float32]) -> Iterator[tuple[float, float, float]]:
    """One disc covers a round or square piece, and a row of discs covers a long one."""
    spreads, axes = np.linalg.eigh(np.cov(pixels.T) + PIXEL_VARIANCE * np.eye(2))
    count = min(int(math.sqrt(spreads[1] / spreads[0]) + 0.2), MOST_DISCS_A_PIECE)
    for part in np.array_split(pixels[np.argsort(pixels @ axes[:, 1])], count):
        (x, y), radius = cv2.minEnclosingCircle(part)
        # The circle passes through the middles of the outermost pixels.
        yield x, y, radius + 0.5
