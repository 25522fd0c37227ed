"""Keeping a person's own tracks in the home folder."""

from pathlib import Path

from msgspec.structs import replace

from corrigo.errors import UserError
from corrigo.store.atomic import locked, write_atomically
from corrigo.store.home import Home
from corrigo.store.naming import as_name, require_name
from corrigo.tracks.catalog import BUILT_IN, Catalog
from corrigo.tracks.spec import TrackSpec, as_toml


def keep_track(home: Home, spec: TrackSpec, name: str, instead_of: Path | None = None) -> Path:
    """Save the track as `name`. The only file that it may overwrite is `instead_of`."""
    require_name("track", name)
    if name.lower() in BUILT_IN:
        raise UserError(f"'{name}' cannot be a track's name. A built-in track has it.")
    with locked(home.tracks):
        path = Catalog(home.tracks).own_paths().get(name.lower())
        if path and path != instead_of:
            raise UserError(f"There is already a track called '{path.stem}'. Give another name.")
        path = path or home.tracks / f"{name}.toml"
        write_atomically(path, as_toml(replace(spec, name=name)))
    return path


def name_for(spec: TrackSpec) -> str:
    """Suggest a valid name to save the track under, which no built-in track has."""
    kept = as_name(spec.name, "my track")
    return f"my {kept}" if kept.lower() in BUILT_IN else kept
