"""From what a person types after `--track` to a track."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from corrigo import shipped
from corrigo.errors import UserError, blaming, printable, unknown
from corrigo.tracks.check import checked
from corrigo.tracks.generate import generate
from corrigo.tracks.reshape import reversed_spec, scaled_spec
from corrigo.tracks.spec import FORMATS_READ, TrackSpec, read_spec
from corrigo.tracks.terrain import ROAD, Terrain
from corrigo.tracks.track import Track
from corrigo.tracks.wild import DEFAULT_LEVEL, LEVELS, wild

BUILT_IN = ("oval", "circuit", "skyway", "glacier", "slalom", "cavern", "chimney", "storm")
CAREER = "career:"
"""Before the name of a track of the career, as in `career:orchard`."""
IMPORTERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "table"),
    ".npy": "deepracer",
    **dict.fromkeys((".yaml", ".yml"), "rosmap"),
    **dict.fromkeys((".png", ".pgm", ".jpg", ".jpeg", ".bmp"), "picture"),
}
"""By suffix: the module in `importers`, whose reader is `read_` and its name."""
NOT_READ = {
    suffix: kind
    for kind, suffixes in {
        "a GeoJSON map": ".geojson",
        "a JSON file": ".json .jsonl",
        "a GPS or GIS file": ".gpx .kml .kmz .osm .shp",
        "a spreadsheet": ".xlsx .xls .ods .numbers",
        "a drawing": ".svg .dxf .pdf",
        "another kind of picture": ".gif .webp .tif .tiff .heic",
        "an archive": ".zip .gz .npz",
    }.items()
    for suffix in suffixes.split()
}


@dataclass(frozen=True)
class Found:
    """A track, and its measures in the scale of its file."""

    track: Track
    scale: float
    length: float
    widths: tuple[float, float]
    unit: str = "m"


@dataclass(frozen=True)
class Catalog:
    """`own` is the folder of the person's tracks. The other two change each track that is found."""

    own: Path | None = None
    scale: float | None = None
    reverse: bool = False

    def own_paths(self) -> dict[str, Path]:
        return {p.stem.lower(): p for p in sorted(self.own.glob("[!.]*.toml"))} if self.own else {}

    def terrain_of(self, name: str) -> Terrain | None:
        """None for a generated or imported track, which is made to suit either."""
        source = self._source(name)
        if not isinstance(source, Path) or source.suffix.lower() in IMPORTERS:
            return None
        return read_spec(source).terrain

    def find(self, name: str, terrain: Terrain = ROAD, size: float = 1.0) -> Found:
        """`terrain` and `size` are the vehicle's. An imported track is fitted to them."""
        source = self._source(name)
        if not isinstance(source, Path):
            return self.reshaped(drivable(source(terrain), name), size)
        if source.suffix.lower() in IMPORTERS:
            return self._turned(self._import(source, terrain, size))
        return self.reshaped(drivable(read_spec(source), source), size)

    def reshaped(self, track: Track, size: float = 1.0) -> Found:
        """The track at this catalog's scale, and in its direction.

        Its limits are scaled with it, unless it and the vehicle are both of the standard `size`.
        """
        scaled = track
        if self.scale and self.scale != 1:
            size = 1.0 if size == track.size == 1 else track.size * self.scale
            with blaming(f"{track.name} at scale {self.scale:g}"):
                scaled = checked(scaled_spec(track.spec, self.scale, size))
        widths = 2 * float(track.half_width.min()), 2 * float(track.half_width.max())
        return self._turned(Found(scaled, self.scale or 1.0, track.length, widths))

    def _turned(self, found: Found) -> Found:
        if not self.reverse:
            return found
        track = found.track
        return replace(found, track=drivable(reversed_spec(track.spec, track.length), track.name))

    def _source(self, name: str) -> Path | Callable[[Terrain], TrackSpec]:
        """A file, or what generates the track for a terrain."""
        word, path = name.strip().lower(), Path(name)
        if word in BUILT_IN:
            return shipped.ASSETS / "tracks" / f"{word}.toml"
        if word.startswith(CAREER):
            files = {CAREER + p.stem: p for p in (shipped.ASSETS / "career").glob("*.toml")}
            if word not in files:
                raise unknown("track", name, sorted(files))
            return files[word]
        if seed := re.fullmatch(r"random: *([0-9]{1,18})", word):
            return partial(generate, int(seed[1]))
        if seed := re.fullmatch(r"wild: *([0-9]{1,18})(?: *: *([0-9]{1,18}))?", word):
            if (level := int(seed[2] or DEFAULT_LEVEL)) not in LEVELS:
                raise UserError(f"{name}: a wild track's level is from 1 to {LEVELS[-1]}.")
            return partial(wild, int(seed[1]), level)
        if path.is_file():
            if kind := NOT_READ.get(path.suffix.lower()):
                raise UserError(f"{path}: this is {kind}, which is not read. {FORMATS_READ}.")
            return path
        if own := self.own_paths().get(word):
            return own
        if path.suffix:
            raise UserError(f"{path}: there is no such track file.")
        known = [
            *BUILT_IN,
            *self.own_paths(),
            "random:SEED (such as random:7)",
            "wild:SEED",
            "wild:SEED:LEVEL",
            f"{CAREER}NAME",
            "a file",
        ]
        raise unknown("track", name, known)

    def _import(self, path: Path, terrain: Terrain, size: float) -> Found:
        # Only now, because the readers' libraries would slow every start.
        from corrigo.tracks.importers.faithful import faithful_track

        kind = IMPORTERS[path.suffix.lower()]
        read = getattr(import_module(f"corrigo.tracks.importers.{kind}"), f"read_{kind}")
        name = printable(path.stem)[:65]
        name += f" x{self.scale:g}" if self.scale else ""
        with blaming(path):
            outline = read(path)
            track, scale = faithful_track(outline, terrain, size, name, self.scale)
        widths = float(outline.widths.min()), float(outline.widths.max())
        return Found(track, scale, outline.length, widths, outline.unit)


def load_track(name: str, terrain: Terrain = ROAD) -> Track:
    """A built-in name, `random:SEED` or a file. `terrain` is for those that suit either."""
    return Catalog().find(name, terrain).track


def drivable(spec: TrackSpec, source: object) -> Track:
    """The geometry of a spec from outside, or an error that names `source` and the flaw."""
    with blaming(source):
        return checked(spec)
