"""Telling what lies loose on a road from the pieces of a wall that was seen only in part."""

from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from corrigo.tracks.importers.image import Mask, distance_into
from corrigo.tracks.track import Floats

LEAST_OBSTACLE_PIXELS = 9
SPECKLE_PIXELS = 4
"""Speckle is no longer than this, and has too few pixels for an obstacle."""
LEAST_IN_A_ROW = 4
ROW_ASPECT = 10
"""Specks stand in a row if they spread this many times as far along it as across it."""
MOST_STOUT_ASPECT = 3
OBSTACLE_WIDTHS = 0.8
"""A stout piece that stands alone is an obstacle, if it is at most this many road widths long."""
BREAK_WIDTHS = 0.6
"""The pieces of one wall are at most this many road widths apart."""


def speckle(free: Mask) -> Mask:
    """The scanner's noise: tiny specks that do not stand in a row, as those of a wall do."""
    _, pieces, stats, middles = cv2.connectedComponentsWithStats((~free).view(np.uint8))
    tiny = stats[:, cv2.CC_STAT_AREA] < LEAST_OBSTACLE_PIXELS
    tiny &= stats[:, 2:4].max(axis=1) <= SPECKLE_PIXELS
    places = middles[specks := np.flatnonzero(tiny)]
    if len(specks) >= LEAST_IN_A_ROW:
        nearest = KDTree(places).query(places, LEAST_IN_A_ROW)[1]
        groups = places[nearest] - places[nearest].mean(axis=1, keepdims=True)
        along, across = np.linalg.svd(groups, compute_uv=False).T
        tiny[specks[(along > ROW_ASPECT * across)[nearest].all(axis=1)]] = False
    return np.asarray(tiny[np.asarray(pieces, np.int32)])


def lone_pieces(region: Mask, width: float) -> Mask:
    """The region's holes that are obstacles, and neither its island nor parts of a dotted wall."""
    _, holes, stats, _ = cv2.connectedComponentsWithStats((~region).view(np.uint8))
    stout = stats[:, cv2.CC_STAT_AREA] >= LEAST_OBSTACLE_PIXELS
    stout[[0, holes[0, 0]]] = False
    stout[np.argmax(stats[:, 2:4].max(axis=1) * stout)] = False
    stout &= stats[:, 2:4].max(axis=1) <= OBSTACLE_WIDTHS * width
    places = {}
    for hole in np.flatnonzero(stout):
        x, y, columns, rows, _ = stats[hole]
        pixels = np.argwhere(holes[y : y + rows, x : x + columns] == hole).astype(np.int32)
        short, long = sorted(cv2.minAreaRect(pixels)[1])
        if long + 1 <= MOST_STOUT_ASPECT * (short + 1):
            places[hole] = tuple(pixels[0] + (y, x))
    if not places:
        return np.zeros_like(region)
    near = distance_into(~np.isin(holes, [*places])) <= BREAK_WIDTHS * width / 2
    groups = cv2.connectedComponents(near.view(np.uint8))[1]
    sizes = Counter(groups[place] for place in places.values())
    return np.isin(holes, [n for n, at in places.items() if sizes[groups[at]] < LEAST_IN_A_ROW])


def rows_of_specks(places: Floats, is_speck: Mask) -> Iterator[NDArray[np.intp]]:
    """The specks that stand in a line, as cones do, and so mark a wall. Places are in widths."""
    specks = np.flatnonzero(is_speck)
    if len(specks) >= LEAST_IN_A_ROW:
        tree = KDTree(places[specks])
        count, groups = connected_components(
            tree.sparse_distance_matrix(tree, BREAK_WIDTHS).tocsr()
        )
        for row in (specks[groups == group] for group in range(count)):
            if (
                len(row) >= LEAST_IN_A_ROW
                and np.linalg.eigvalsh(np.cov(places[row].T))[0] < 0.05**2
            ):
                yield row
