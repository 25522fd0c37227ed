"""A loop drawn in a paint program: one stroke for the road, or two lines for its edges."""

import contextlib
from pathlib import Path

import cv2
import numpy as np
import shapely
from scipy.spatial import KDTree

from corrigo.errors import UserError
from corrigo.tracks.importers.outline import Outline
from corrigo.tracks.importers.raster import Loop, Mask, find_road, read_image
from corrigo.tracks.polyline import steps_of
from corrigo.tracks.track import Floats

MOST_UNEVEN = 2.5
MOST_OTHER_INK = 0.2
MOST_WIDTHS_OF_A_BRUSH = 70
MOST_WIDTHS_A_LAP = 120
"""A thinner stroke is a pencil line, which says where the road runs but not how wide it is."""


def read_picture(path: Path) -> Outline:
    """The lap runs anticlockwise from its lowest point. The rim's colour is taken as paper."""
    image = np.nan_to_num(read_image(path), copy=False, nan=-255)
    paper = np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0)
    contrast = np.abs(image - paper).max(axis=2).clip(max=255).astype(np.uint8)
    ink = np.asarray(cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[1], np.uint8)
    try:
        pixels, halves = _road(ink == 1)
    except UserError as error:
        for beside in filter(Path.is_file, map(path.with_suffix, (".yaml", ".yml"))):
            raise UserError(f"this is a ROS map's picture. Give {beside.name} instead") from error
        raise
    line = pixels * (1, -1)
    order = np.roll(np.arange(len(line)), -line[:, 1].argmin())
    if not shapely.LinearRing(line).is_ccw:
        order = np.roll(order[::-1], 1)
    widths = halves[order].clip(steps_of(line).sum() / MOST_WIDTHS_A_LAP / 2)
    return Outline.of(line[order], widths, widths, "pixels")


def _road(ink: Mask) -> Loop:
    """Try a brush stroke, then an even strip of paper between two lines, then a pencil line."""
    with contextlib.suppress(UserError):
        if (stroke := find_road(ink)).widths_a_lap < MOST_WIDTHS_OF_A_BRUSH:
            return stroke
    with contextlib.suppress(UserError):
        if _unevenness((strip := find_road(~ink)).halves) < MOST_UNEVEN:
            return strip
    # A pencil line's pixels may touch only at their corners.
    joined = np.asarray(cv2.dilate(ink.view(np.uint8), np.ones((2, 2), np.uint8)) == 1)
    pencil = find_road(joined)
    off_line = KDTree(pencil.line).query(np.argwhere(ink)[::5, ::-1])[0] > 3 * pencil.halves.max()
    if off_line.mean() > MOST_OTHER_INK:
        raise UserError("it shows several lines, and no even road between two of them")
    return pencil


def _unevenness(halves: Floats) -> float:
    return float(np.percentile(halves, 90) / np.percentile(halves, 10))
