"""ROS occupancy maps: a YAML file beside a picture."""

import cmath
import math
import re
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, NamedTuple

import cv2
import msgspec
import numpy as np
import yaml
from msgspec import Meta, Struct

from corrigo.errors import UserError, in_words
from corrigo.tracks.importers.image import Mask, read_image
from corrigo.tracks.importers.obstacles import find_obstacles
from corrigo.tracks.importers.outline import Outline, read_within
from corrigo.tracks.importers.raster import Loop, find_road
from corrigo.tracks.spec import CONES_NOT_READ
from corrigo.tracks.track import Floats

MAX_BYTES = 100_000
UNKNOWN_GREY = 205
LEAST_WIDTH_M = 0.45
"""Anything narrower is the strip inside a wall that was seen twice."""
THICK_CELLS, LEAST_THIN_CELLS = 3, 16
"""A thinner piece may be a few specks that touch, so it needs more cells to be an obstacle."""

_NAMES_CONES = re.compile(rb"(?<![a-z])(cones?|yellow)(?![a-z])", re.I)

Share = Annotated[float, Meta(ge=0, le=1)]
Real = Annotated[float, Meta(ge=-1e7, le=1e7)]


class _Map(Struct):
    """Other keys are ignored, as map_server ignores them."""

    image: Annotated[str, Meta(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
    resolution: Annotated[float, Meta(ge=1e-4, le=100)]
    origin: tuple[Real, Real, float] = (0, 0, 0)
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


class _Frame(NamedTuple):
    """Where the picture lies in the world, if it is turned by this `yaw` about its corner."""

    corner: complex
    yaw: float
    resolution: float
    rows: int

    def to_world(self, pixels: Floats) -> Floats:
        from_corner = pixels[:, 0] + 0.5 + 1j * (self.rows - 0.5 - pixels[:, 1])
        world = self.corner + from_corner * cmath.rect(self.resolution, self.yaw)
        return np.column_stack([world.real, world.imag])

    @property
    def origin_pixel(self) -> Floats:
        from_corner = -self.corner / cmath.rect(self.resolution, self.yaw)
        return np.array([from_corner.real - 0.5, self.rows - 0.5 - from_corner.imag])


def read_rosmap(path: Path) -> Outline:
    """The lap starts nearest the map's origin and sets off along its x axis, as the robot did."""
    facts = _read_facts(path)
    # Maps are saved with their picture's whole path, and then moved.
    places = path.parent / facts.image, path.with_name(PureWindowsPath(facts.image).name or "?")
    image = next((place for place in places if place.is_file()), None)
    if image is None:
        raise UserError(f"its image, {facts.image}, is missing")
    free, occupied = _read_cells(image, facts)

    x, y, yaw = facts.origin
    # map_saver writes a yaw of -nan for a map that has none.
    yaws = yaw if math.isfinite(yaw) else 0.0, 0.0
    frames = [_Frame(complex(x, y), each, facts.resolution, len(free)) for each in yaws]
    road = find_road(free, LEAST_WIDTH_M / facts.resolution, [f.origin_pixel for f in frames])
    # Much of ROS ignores the yaw. So it applies unless only ignoring it puts the robot on the road.
    frame = max(frames, key=lambda each: _leads_to(road, each.origin_pixel, free))

    line = frame.to_world(road.line)
    order = np.roll(np.arange(len(line)), -np.linalg.norm(line, axis=1).argmin())
    if line[order[3], 0] < line[order[-3], 0]:
        order = np.roll(order[::-1], 1)
    widths = road.halves[order] * facts.resolution
    discs = find_obstacles(free, occupied, road, THICK_CELLS, LEAST_THIN_CELLS)
    obstacles = np.column_stack([frame.to_world(discs), discs[:, 2] * facts.resolution])
    return Outline.of(line[order], widths, widths, obstacles=obstacles)


def _read_cells(image: Path, facts: _Map) -> tuple[Mask, Mask]:
    """Which cells are free, and which are occupied. The others are unknown."""
    colours = read_image(image)
    grey = colours[..., :3].mean(axis=2, dtype=np.float32)
    grey[colours[..., 3] == 0] = np.nan
    occupancy = grey / 255 if facts.negate else (255 - grey) / 255
    if facts.mode == "raw":
        occupancy = np.where(grey > 100, np.nan, grey / 100)
    unknown = grey == UNKNOWN_GREY
    free = (occupancy < facts.free_thresh) & ~unknown
    # Single cells that the scanner missed are road, if nearly all round them is.
    free |= unknown & (cv2.blur(free.astype("f"), (5, 5)) > 0.7)
    return free, (occupancy > facts.occupied_thresh) & ~unknown


def _leads_to(road: Loop, pixel: Floats, free: Mask) -> bool:
    """Whether a robot at this pixel is on the road, or in a room or a dead end that opens on it."""
    if road.holds(pixel):
        return True
    column, row = pixel.round().astype(int)
    if not (0 <= row < free.shape[0] and 0 <= column < free.shape[1] and free[row, column]):
        return False
    regions = cv2.connectedComponents(free.view(np.uint8), connectivity=4)[1]
    columns, rows = road.line.round().astype(int).T
    # Through a pinhole in a wall, the road's region may also hold the whole outside.
    is_outside = regions[row, column] == regions[0, 0] == regions[-1, -1]
    return not is_outside and bool(np.mean(regions[rows, columns] == regions[row, column]) > 0.5)


def _read_facts(path: Path) -> _Map:
    # OpenCV writes a first line that is not quite YAML.
    data = read_within(path, MAX_BYTES).removeprefix(b"%YAML:1.0")
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(data)):
            raise UserError("a map's YAML may have no aliases")
        table = yaml.safe_load(data)
        if isinstance(table, dict):
            table = {str(key).lower(): value for key, value in table.items()}
            if "image" not in table and _NAMES_CONES.search(data):
                raise UserError(CONES_NOT_READ)
            table["mode"] = str(table.get("mode") or "trinary").lower()
            if isinstance(origin := table.get("origin"), list):
                table["origin"] = [float(x) if isinstance(x, str) else x for x in origin]
        return msgspec.convert(table, _Map, strict=False)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"not a ROS map: {' '.join(in_words(error).split())}") from None
