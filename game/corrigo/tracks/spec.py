"""A track as it is stored: in a TOML file, and whole in the first line of a recording."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import tomli_w
from msgspec import Meta, Struct

from corrigo.errors import blaming, printable, too_new
from corrigo.toml_files import converted, read_table
from corrigo.tracks.terrain import ROAD, TERRAINS, Terrain, TerrainKey

FORMAT = 1
MAX_POINTS = 20_000
MAX_FEATURES = 200
WIDTHS_M = (3, 60)
OBSTACLE_RADII_M = (0.2, 10)
FORMATS_READ = (
    "A track can be a centre-line CSV in metres with widths, a DeepRacer .npy, a ROS map's YAML, "
    "a PNG, PGM, JPEG or BMP picture, or a TOML track"
)
CONES_NOT_READ = f"this is a list of cones, which is not read. {FORMATS_READ}"

Metres = Annotated[float, Meta(ge=-100_000, le=100_000)]
Width = Annotated[float, Meta(ge=WIDTHS_M[0], le=WIDTHS_M[1])]
Point = tuple[Metres, Metres, Width]


Along = Annotated[float, Meta(ge=0, le=100_000)]
Across = Annotated[float, Meta(ge=0, le=30)]
LookName = Literal["park", "meadow", "space", "snow", "desert", "grotto", "magma", "thunder"]


class Stretch(Struct, frozen=True, forbid_unknown_fields=True):
    """Metres along the centre line. If `to_m` is the smaller, it runs over the start line."""

    from_m: Along
    to_m: Along


class OpenEdge(Stretch, frozen=True):
    side: Literal["left", "right", "both"] = "both"


class Ice(Stretch, frozen=True):
    grip: Annotated[float, Meta(ge=0.1, lt=1)] = 0.4


class Obstacle(Struct, frozen=True, forbid_unknown_fields=True):
    """A disc. Each lap moves it by up to `shuffle_m` each way. It swings across the track."""

    at_m: Along
    radius_m: Annotated[float, Meta(ge=OBSTACLE_RADII_M[0], le=OBSTACLE_RADII_M[1])]
    offset_m: Annotated[float, Meta(ge=-30, le=30)] = 0.0
    shuffle_m: Across = 0.0
    swing_m: Across = 0.0
    period_s: Annotated[float, Meta(ge=1, le=600)] = 10.0


class TrackSpec(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A closed course. `points` are (x, y, width) along the centre line, in driving order."""

    format: Annotated[int, Meta(ge=1)] = FORMAT
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    about: Annotated[str, Meta(max_length=200)] = ""
    vehicle: TerrainKey = ROAD.key
    look: LookName | None = None
    gust_mps: Annotated[float, Meta(ge=0, le=40)] = 0.0
    points: Annotated[tuple[Point, ...], Meta(min_length=4, max_length=MAX_POINTS)]
    open_edges: Annotated[tuple[OpenEdge, ...], Meta(max_length=MAX_FEATURES)] = ()
    ice: Annotated[tuple[Ice, ...], Meta(max_length=MAX_FEATURES)] = ()
    obstacles: Annotated[tuple[Obstacle, ...], Meta(max_length=MAX_FEATURES)] = ()

    @property
    def terrain(self) -> Terrain:
        return TERRAINS[self.vehicle]


def read_spec(path: Path) -> TrackSpec:
    """Read and validate a track file. A track without a `name` takes the file's."""
    table = read_table(path, "track", ("vehicle", "look", "side"), f" {FORMATS_READ}.")
    if isinstance(version := table.get("format"), int) and version > FORMAT:
        raise too_new(path, version, FORMAT)
    with blaming(path):
        return validated({"name": printable(path.stem)[:80], **table})


def validated(table: object) -> TrackSpec:
    return converted(table, TrackSpec)


def as_toml(spec: TrackSpec) -> bytes:
    """Write the track as TOML with one point per line, so that a person can edit it."""
    table = {key: value for key, value in msgspec.to_builtins(spec).items() if value}
    points = "".join(f"  {list(point)},\n" for point in table.pop("points"))
    hazards = {key: table.pop(key) for key in ("open_edges", "ice", "obstacles") if key in table}
    about = "# x, y and width in metres, along the centre line in driving order"
    parts = tomli_w.dumps(table), about, f"points = [\n{points}]\n", tomli_w.dumps(hazards)
    return "\n".join(parts).encode()
