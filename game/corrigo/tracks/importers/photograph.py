"""A drawing that was photographed, so that its paper is not one colour.

A morphological closing removes the strokes and leaves the light on the paper, with its shadows.
The picture is divided by that, and Otsu's threshold finds the ink. The closing's window must be
wider than the pen, which is unknown, so several are tried and two must give the same road.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.spatial import KDTree

from corrigo.errors import UserError
from corrigo.tracks.importers.drawing import (
    FAINT_SHARES,
    Road,
    bridged,
    drawn_road,
    is_quadrilateral,
    widest_marks,
)
from corrigo.tracks.importers.image import Mask, Pixels
from corrigo.tracks.importers.raster import Loop

LONG_SIDE_PIXELS = 1200
"""A larger photograph is shrunk to this, which also averages its noise away."""
WINDOWS = (0.015, 0.03, 0.06, 0.11, 0.17, 0.25)
"""These are shares of the picture's long side."""
LEAST_LOOP_SHARE = 0.2
"""A loop that spans less of the picture's long side is a letter, or a knot in the table."""
MOST_INK_SHARE = 0.4
LEAST_SHEET_SHARE = 0.3
STRICTER = 1.2
"""The road must stay the same when the threshold is raised by this factor."""
SAME_ROAD_WIDTHS, SAME_ROAD_PIXELS = 0.1, 1.5
"""Two readings agree if their edges are this near, in road widths or in pixels."""


def photographed_road(colours: Pixels) -> Road:
    shrink = max(max(colours.shape) / LONG_SIDE_PIXELS, 1.0)
    size = np.ceil(np.array(colours.shape[1::-1]) / shrink).astype(int).tolist()
    small = cv2.resize(colours, size, interpolation=cv2.INTER_AREA)[..., :3].astype(np.float32)
    for grey in _with_dark_ink(cv2.GaussianBlur(small, (0, 0), 0.8)):
        if road := _agreed_road(grey):
            (line, halves), discs = road
            return Loop(line * shrink, halves * shrink), discs * shrink
    raise UserError(
        "no one closed road stands out in this photograph. Close the gaps in its lines, draw "
        "nothing across the road, and photograph the whole loop on plain paper in even light"
    )


def _with_dark_ink(colours: cv2.typing.MatLike) -> Iterator[cv2.typing.MatLike]:
    """The picture in grey, and then its negative if it is mostly dark, as a blackboard is."""
    # A coloured pen is dark in at least one channel.
    yield colours.min(axis=2)
    darkest, usual, lightest = np.percentile(grey := colours.max(axis=2), (1, 50, 99.8))
    if usual - darkest < lightest - usual:
        yield 255 - grey


def _agreed_road(grey: cv2.typing.MatLike) -> Road | None:
    """The first road that two windows agree on. Ruled or grainy paper needs a second threshold."""
    darknesses = [_darkness(grey, int(share * max(grey.shape)) | 1) for share in WINDOWS]
    for only_darkest in (False, True):
        roads: list[Road] = []
        for darkness in darknesses:
            level = _otsu(darkness)
            level = _otsu(darkness[darkness > level]) if only_darkest else level
            if road := _road_at(darkness, level):
                if any(_agree(road, earlier) for earlier in roads):
                    stricter = _road_at(darkness, STRICTER * level)
                    if stricter and _agree(road, stricter):
                        return road
                roads.append(road)
    return None


def _road_at(darkness: Pixels, level: float) -> Road | None:
    ink = _drawing(darkness > level, most_sides=0)
    spans = [max(cv2.boundingRect(mark.hull)[2:]) for mark in widest_marks(ink, 1)]
    if ink.mean() > MOST_INK_SHARE or sum(spans) < LEAST_LOOP_SHARE * max(ink.shape):
        return None
    try:
        # A line that the picture's edge cuts is still a second line.
        fainter = (_drawing(darkness > share * level, most_sides=2) for share in FAINT_SHARES)
        road = drawn_road(ink, fainter)
    except UserError:
        return None
    return road if np.ptp(road[0].line, axis=0).max() > LEAST_LOOP_SHARE * max(ink.shape) else None


def _darkness(grey: cv2.typing.MatLike, window: int) -> Pixels:
    """How much darker each pixel is than the paper round it, from 0 to 255 for black."""
    padded = np.pad(grey.astype(np.uint8), window, "edge")
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((window, window), np.uint8))
    paper = closed[window:-window, window:-window].astype(np.float32)
    # Where there is little light, dividing by it would turn noise into ink.
    darkness = 255 * (paper - grey) / paper.clip(max(float(np.percentile(paper, 90)) / 2, 1))
    return np.asarray((darkness - np.median(darkness)).clip(0, 255), np.uint8)


def _otsu(values: Pixels) -> float:
    return cv2.threshold(values, 0, 1, cv2.THRESH_OTSU)[0] if values.size else 255.0


def _drawing(dark: Mask, most_sides: int) -> Mask:
    """Leave out the grain, the sheet's edge, and marks that touch more sides of the picture."""
    _, marks, stats, _ = cv2.connectedComponentsWithStats(dark.view(np.uint8))
    kept = stats[:, cv2.CC_STAT_AREA] > max(dark.shape) / 60
    corners, sizes = stats[:, :2], stats[:, 2:4]
    sides = (corners == 0).sum(axis=1) + (corners + sizes == dark.shape[::-1]).sum(axis=1)
    kept &= sides <= most_sides
    kept[0] = False
    return _without_sheet_edge(kept[marks])


def _without_sheet_edge(ink: Mask) -> Mask:
    """On a pale table, the sheet's own shadow is a line round the drawing."""
    widest = widest_marks(bridged(ink), 2)
    # Two quadrilaterals are the edges of a road.
    is_sheet = [is_quadrilateral(hull) for _, hull in widest] in ([True], [True, False])
    if is_sheet and cv2.contourArea(widest[0].hull) > LEAST_SHEET_SHARE * ink.size:
        return ink & ~widest[0].pixels
    return ink


def _agree(one: Road, other: Road) -> bool:
    (a, discs), (b, other_discs) = one, other
    apart, nearest = KDTree(b.line).query(a.line)
    slack = max(SAME_ROAD_WIDTHS * 2 * float(np.median(a.halves)), SAME_ROAD_PIXELS)
    same_edges = (apart + np.abs(a.halves - b.halves[nearest]) < slack).all()
    return bool(same_edges) and len(discs) == len(other_discs)
