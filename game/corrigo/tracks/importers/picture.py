"""A loop that was drawn in a paint program, or drawn on paper and photographed."""

from pathlib import Path

import cv2
import numpy as np
import shapely

from corrigo.errors import UserError
from corrigo.tracks.importers.drawing import FAINT_SHARES, Road, drawn_road, is_quadrilateral
from corrigo.tracks.importers.image import Mask, Pixels, read_image
from corrigo.tracks.importers.outline import Outline
from corrigo.tracks.importers.photograph import photographed_road

PAPER_CONTRAST, INK_CONTRAST = 0.06, 0.9
"""These are shares of the picture's greatest contrast. Between them lie shading and shadows."""
MOST_SHADED_RIM = 0.02
SAME_GREY = 1
ROOM_TONES, ONE_FLOOR = 3, 0.9


def read_picture(path: Path) -> Outline:
    """The lap runs anticlockwise from its lowest point."""
    image = read_image(path)
    try:
        (pixels, halves), discs = _road(image)
    except UserError as error:
        for beside in filter(Path.is_file, map(path.with_suffix, (".yaml", ".yml"))):
            raise UserError(f"this is a ROS map's picture. Give {beside.name} instead") from error
        raise
    line = pixels * (1, -1)
    order = np.roll(np.arange(len(line)), -line[:, 1].argmin())
    if not shapely.LinearRing(line).is_ccw:
        order = np.roll(order[::-1], 1)
    return Outline.of(line[order], halves[order], halves[order], "pixels", discs * (1, -1, 1))


def _road(image: Pixels) -> Road:
    """A painted picture's rim has the colour of its paper. A photograph's rim is shaded."""
    paper = np.median(_rim(image), axis=0)
    contrast = np.maximum.reduce(cv2.split(cv2.absdiff(image, paper)))
    rim = _rim(contrast) / max(contrast.max(), 1)
    if np.mean((rim > PAPER_CONTRAST) & (rim < INK_CONTRAST)) > MOST_SHADED_RIM:
        return photographed_road(image)
    level = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[0]
    if _is_sheet(ink := contrast > level, contrast):
        return photographed_road(image)
    return drawn_road(ink, [contrast > share * level for share in FAINT_SHARES])


def _rim(image: Pixels) -> Pixels:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _is_sheet(ink: Mask, contrast: Pixels) -> bool:
    """Whether the rim is a plain table, on which lies a sheet of another colour."""
    outlines, _ = cv2.findContours(ink.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    edge = max(outlines, key=cv2.contourArea, default=None)
    if edge is None or not is_quadrilateral(edge):
        return False
    tones = np.bincount(contrast[cv2.fillPoly(np.zeros_like(contrast), [edge], 1) == 1])
    if tones.argmax() <= SAME_GREY:
        return False
    # A painted room has few tones and one floor, but a drawn loop parts a sheet in two.
    floors = cv2.connectedComponentsWithStats((contrast == tones.argmax()).view(np.uint8))[2]
    areas = floors[1:, cv2.CC_STAT_AREA]
    return bool(np.count_nonzero(tones) > ROOM_TONES or areas.max() < ONE_FLOOR * areas.sum())
