"""`track info` and `track import`."""

from typing import TYPE_CHECKING, Annotated

import typer

from corrigo.cli import options, output
from corrigo.store.home import find_home

if TYPE_CHECKING:
    from corrigo.tracks.catalog import Catalog, Found

File = Annotated[
    str, typer.Argument(help="A centre-line CSV, DeepRacer .npy, ROS map, picture or TOML track.")
]


def info(
    file: File,
    vehicle: options.Vehicle = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Read, check and describe a track."""
    from corrigo.tracks.catalog import Catalog

    found = _find(Catalog(find_home(home).tracks, scale, reverse), file, vehicle)
    output.show(as_json, _facts(found), *_words(found))


def keep(
    file: File,
    name: Annotated[str | None, typer.Option(help="Default: the file's.")] = None,
    vehicle: options.Vehicle = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Keep a track in the home folder, so that --track NAME and the game find it."""
    from corrigo.store.tracks import keep_track, name_for
    from corrigo.tracks.catalog import Catalog

    at = find_home(home)
    found = _find(Catalog(at.tracks, scale, reverse), file, vehicle)
    path = keep_track(at, found.track.spec, name or name_for(found.track.spec))
    facts = _facts(found) | {"name": path.stem, "path": path}
    output.show(as_json, facts, *_words(found), f"Kept as '{path.stem}' in {path}")


def _find(catalog: Catalog, file: str, vehicle: str | None) -> Found:
    from corrigo.store.vehicles import vehicle_for

    if not vehicle:
        return catalog.find(file)
    chosen = vehicle_for(vehicle)
    found = catalog.find(file, chosen.terrain, chosen.size)
    chosen.require_room(found.track)
    return found


def _facts(found: Found) -> dict[str, object]:
    return {
        "name": found.track.name,
        "vehicle": found.track.spec.vehicle,
        "length_m": found.length,
        "width_min_m": found.widths[0],
        "width_max_m": found.widths[1],
        "unit": found.unit,
        "scale": found.scale,
        "size": found.track.size,
        "driven_length_m": found.track.length,
        "bridges": len(found.track.crossings),
        "obstacles": len(found.track.spec.obstacles),
    }


def _words(found: Found) -> list[str]:
    track, (least, most), unit = found.track, found.widths, found.unit
    driven = 2 * track.half_width
    whose = f"the {track.spec.vehicle}" + (f" of size {track.size:g}" if track.size != 1 else "")
    return [
        f"{track.name}: {found.length:,.1f} {unit} a lap, {least:.3g} to {most:.3g} {unit} wide",
        f"At scale {found.scale:g}, for {whose}: {track.length:,.0f} m a lap, "
        f"{driven.min():.1f} to {driven.max():.1f} m wide, bridges: {len(track.crossings)}, "
        f"obstacles: {len(track.spec.obstacles)}",
    ]
