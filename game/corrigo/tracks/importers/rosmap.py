"""ROS occupancy maps: a YAML file beside a picture."""

import math
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import cv2
import msgspec
import numpy as np
import yaml
from msgspec import Meta, Struct

from corrigo.errors import UserError, in_words
from corrigo.tracks.importers.outline import Outline, read_within
from corrigo.tracks.importers.raster import find_road, read_image

MAX_BYTES = 100_000
UNKNOWN_GREY = 205
LEAST_WIDTH_M = 0.45
"""Anything narrower is the strip inside a wall that was seen twice."""

Share = Annotated[float, Meta(ge=0, le=1)]
Real = Annotated[float, Meta(ge=-1e7, le=1e7)]


class _Map(Struct):
    """Other keys are ignored, as map_server ignores them."""

    image: Annotated[str, Meta(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
    resolution: Annotated[float, Meta(ge=1e-4, le=100)]
    origin: tuple[Real, Real, float] = (0, 0, 0)
    negate: bool = False
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_rosmap(path: Path) -> Outline:
    """The lap starts nearest the map's origin and sets off along its x axis, as the robot did."""
    facts = _read_facts(path)
    # Maps are saved with their picture's whole path, and then moved.
    places = path.parent / facts.image, path.with_name(PureWindowsPath(facts.image).name or "?")
    image = next((place for place in places if place.is_file()), None)
    if image is None:
        raise UserError(f"its image, {facts.image}, is missing")
    grey = read_image(image).mean(axis=2)
    occupancy = grey / 255 if facts.negate else (255 - grey) / 255
    if facts.mode == "raw":
        occupancy = grey / 100
    free = (occupancy < facts.free_thresh) & (grey != UNKNOWN_GREY)
    # Single cells that the scanner missed are road, if nearly all round them is.
    free |= (grey == UNKNOWN_GREY) & (cv2.blur(free.astype("f"), (5, 5)) > 0.7)

    (x, y, yaw), top = facts.origin, len(grey) - 0.5
    # map_saver writes a yaw of -nan for a map that has none.
    yaw = yaw if math.isfinite(yaw) else 0.0
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    robot = (turn @ (-x, -y) / facts.resolution - (0.5, top)) * (1, -1)
    pixels, halves = find_road(free, LEAST_WIDTH_M / facts.resolution, robot)
    line = (pixels * (1, -1) + (0.5, top)) * facts.resolution @ turn + (x, y)
    order = np.roll(np.arange(len(line)), -np.linalg.norm(line, axis=1).argmin())
    if line[order[3], 0] < line[order[-3], 0]:
        order = np.roll(order[::-1], 1)
    widths = halves[order] * facts.resolution
    return Outline.of(line[order], widths, widths)


def _read_facts(path: Path) -> _Map:
    # OpenCV writes a first line that is not quite YAML.
    data = read_within(path, MAX_BYTES).removeprefix(b"%YAML:1.0")
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(data)):
            raise UserError("a map's YAML may have no aliases")
        table = yaml.safe_load(data)
        if isinstance(table, dict):
            table = {str(key).lower(): value for key, value in table.items()}
            table["mode"] = str(table.get("mode") or "trinary").lower()
            if isinstance(origin := table.get("origin"), list):
                table["origin"] = [float(x) if isinstance(x, str) else x for x in origin]
        return msgspec.convert(table, _Map, strict=False)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"not a ROS map: {' '.join(in_words(error).split())}") from None
