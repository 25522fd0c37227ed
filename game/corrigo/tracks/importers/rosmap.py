"""ROS occupancy maps: a YAML file beside a picture."""

import math
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import msgspec
import numpy as np
import yaml
from msgspec import Meta, Struct

from corrigo.errors import UserError
from corrigo.tracks.importers.outline import Outline, read_within
from corrigo.tracks.importers.raster import find_loops, read_image

MAX_BYTES = 100_000
UNKNOWN_GREY = 205

Share = Annotated[float, Meta(ge=0, le=1)]
Real = Annotated[float, Meta(ge=-1e7, le=1e7)]


class _Map(Struct, forbid_unknown_fields=True):
    image: Annotated[str, Meta(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
    resolution: Annotated[float, Meta(ge=1e-4, le=100)]
    origin: tuple[Real, Real, Real] = (0, 0, 0)
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale"] = "trinary"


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
    free = (occupancy < facts.free_thresh) & (grey != UNKNOWN_GREY)

    (x, y, yaw), top = facts.origin, len(grey) - 0.5
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    # An infield with a table in it is a loop too, but a stubby one.
    pixels, halves = max(find_loops(free), key=lambda loop: loop.widths_a_lap)
    line = (pixels * (1, -1) + (0.5, top)) * facts.resolution @ turn + (x, y)
    order = np.roll(np.arange(len(line)), -np.linalg.norm(line, axis=1).argmin())
    if line[order[3], 0] < line[order[-3], 0]:
        order = np.roll(order[::-1], 1)
    widths = halves[order] * facts.resolution
    return Outline.of(line[order], widths, widths)


def _read_facts(path: Path) -> _Map:
    data = read_within(path, MAX_BYTES)
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(data)):
            raise UserError("a map's YAML may have no aliases")
        table = yaml.safe_load(data)
        lowered = (
            {str(k).lower(): v for k, v in table.items()} if isinstance(table, dict) else table
        )
        return msgspec.convert(lowered, _Map, strict=False)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"not a ROS map: {' '.join(str(error).split())}") from None
