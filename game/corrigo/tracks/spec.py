"""A track as it is stored: in a TOML file, and whole in the first line of a recording."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from corrigo.errors import UserError, too_new
from corrigo.names import VehicleName

FORMAT = 1
MAX_FILE_BYTES = 2_000_000
MAX_POINTS = 20_000

Metres = Annotated[float, Meta(ge=-100_000, le=100_000)]
Width = Annotated[float, Meta(ge=3, le=60)]
Point = tuple[Metres, Metres, Width]


class TrackSpec(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A closed course. `points` are (x, y, width) along the centre line, in driving order."""

    format: Annotated[int, Meta(ge=1)] = FORMAT
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    about: Annotated[str, Meta(max_length=200)] = ""
    vehicle: VehicleName = "car"
    look: Literal["park", "meadow"] = "park"
    gust_mps: Annotated[float, Meta(ge=0, le=40)] = 0.0
    points: Annotated[tuple[Point, ...], Meta(min_length=4, max_length=MAX_POINTS)]


def read_spec(path: Path) -> TrackSpec:
    """Read and validate a track file. A track without a `name` takes the file's."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path}: a track file may hold at most {MAX_FILE_BYTES:,} bytes.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text. Save the track as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path}: not a TOML track: {error}.") from None
    if not table:
        raise UserError(f"{path}: the file is empty.")
    if isinstance(version := table.get("format"), int) and version > FORMAT:
        raise too_new(path, version, FORMAT)
    try:
        return msgspec.convert({"name": path.stem[:80], **table}, TrackSpec)
    except msgspec.ValidationError as error:
        raise UserError(f"{path}: {error}.") from None
