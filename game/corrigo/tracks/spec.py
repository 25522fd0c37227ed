"""A track as it is stored: in a TOML file, and whole in the first line of a recording."""

import math
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import tomli_w
from msgspec import UNSET, Meta, Struct, UnsetType, field
from msgspec.structs import replace

from corrigo.errors import UserError, blaming, printable, too_new
from corrigo.toml_files import converted, read_table
from corrigo.tracks.terrain import ROAD, TERRAINS, Terrain, TerrainKey

FORMAT = 2
"""Format 2 adds `size`. A track of the standard size is still written as format 1."""
MAX_POINTS = 20_000
MAX_FEATURES = 200
WIDTHS_M = (3, 60)
OBSTACLE_RADII_M = (0.2, 10)
MOST_ACROSS_M = 30
"""These three limits, like all lengths in this package, are multiplied by a track's `size`."""
FORMATS_READ = (
    "A track can be a centre-line CSV in metres with widths, a DeepRacer .npy, a ROS map's YAML, "
    "a PNG, PGM, JPEG or BMP picture, or a TOML track"
)
CONES_NOT_READ = f"this is a list of cones, which is not read. {FORMATS_READ}"

Metres = Annotated[float, Meta(ge=-100_000, le=100_000)]
Point = tuple[Metres, Metres, Metres]
Along = Annotated[float, Meta(ge=0, le=100_000)]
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
    radius_m: Metres
    offset_m: Metres = 0.0
    shuffle_m: Metres = 0.0
    swing_m: Metres = 0.0
    period_s: Annotated[float, Meta(ge=1, le=600)] = 10.0


class TrackSpec(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A closed course. `points` are (x, y, width) along the centre line, in driving order."""

    format: Annotated[int, Meta(ge=1)] = 1
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    about: Annotated[str, Meta(max_length=200)] = ""
    vehicle: TerrainKey = ROAD.key
    stated_size: Annotated[float, Meta(ge=0.02, le=300)] | UnsetType = field(
        default=UNSET, name="size"
    )
    look: LookName | None = None
    gust_mps: Annotated[float, Meta(ge=0, le=40)] = 0.0
    points: Annotated[tuple[Point, ...], Meta(min_length=4, max_length=MAX_POINTS)]
    open_edges: Annotated[tuple[OpenEdge, ...], Meta(max_length=MAX_FEATURES)] = ()
    ice: Annotated[tuple[Ice, ...], Meta(max_length=MAX_FEATURES)] = ()
    obstacles: Annotated[tuple[Obstacle, ...], Meta(max_length=MAX_FEATURES)] = ()

    @property
    def terrain(self) -> Terrain:
        return TERRAINS[self.vehicle]

    @property
    def size(self) -> float:
        """The size of the vehicle that it is for, as a multiple of the built-in one's."""
        return self.stated_size or 1.0


def decimals_for(size: float) -> int:
    """How many decimals a length in metres keeps: at the standard size, centimetres."""
    return 2 - math.floor(math.log10(size))


def read_spec(path: Path) -> TrackSpec:
    """Read and validate a track file. A track without a `name` takes the file's."""
    table = read_table(path, "track", ("vehicle", "look", "side"), f" {FORMATS_READ}.")
    if isinstance(version := table.get("format"), int) and version > FORMAT:
        raise too_new(path, version, FORMAT)
    with blaming(path):
        return validated({"name": printable(path.stem)[:80], **table})


def validated(table: object) -> TrackSpec:
    """The spec, if it keeps to the limits for its size, in the oldest format that can hold it."""
    spec = converted(table, TrackSpec)

    def require(what: str, metres: float, least: float, most: float) -> None:
        if not least <= round(metres / spec.size, 2) <= most:
            raise UserError(
                f"{what} must be from {least * spec.size:g} to {most * spec.size:g} m, and is "
                f"{metres:g}. For a vehicle of another size, set the track's size"
            )

    for number, (_, _, width) in enumerate(spec.points, 1):
        require(f"points, entry {number}: the width", width, *WIDTHS_M)
    for number, each in enumerate(spec.obstacles, 1):
        entry = f"obstacles, entry {number}"
        require(f"{entry}: radius_m", each.radius_m, *OBSTACLE_RADII_M)
        require(f"{entry}: offset_m", each.offset_m, -MOST_ACROSS_M, MOST_ACROSS_M)
        require(f"{entry}: shuffle_m", each.shuffle_m, 0, MOST_ACROSS_M)
        require(f"{entry}: swing_m", each.swing_m, 0, MOST_ACROSS_M)
    return replace(spec, format=1, stated_size=UNSET) if spec.size == 1 else replace(spec, format=2)


def as_toml(spec: TrackSpec) -> bytes:
    """Write the track as TOML with one point per line, so that a person can edit it."""
    table = {key: value for key, value in msgspec.to_builtins(spec).items() if value}
    points = "".join(f"  {list(point)},\n" for point in table.pop("points"))
    hazards = {key: table.pop(key) for key in ("open_edges", "ice", "obstacles") if key in table}
    about = "# x, y and width in metres, along the centre line in driving order"
    parts = tomli_w.dumps(table), about, f"points = [\n{points}]\n", tomli_w.dumps(hazards)
    return "\n".join(parts).encode()
