"""From what a person types after `--track` to a track."""

import re
from pathlib import Path

from corrigo import shipped
from corrigo.errors import UserError, unknown
from corrigo.names import VehicleName
from corrigo.tracks.check import flaw
from corrigo.tracks.generate import generate
from corrigo.tracks.spec import TrackSpec, read_spec
from corrigo.tracks.track import Track, build

BUILT_IN = ("oval", "circuit", "skyway", "glacier", "slalom", "cavern", "chimney", "storm")


def is_random(name: str) -> bool:
    return name.strip().lower().startswith("random:")


def load_track(name: str, vehicle: VehicleName = "car") -> Track:
    """A built-in name, `random:SEED` or the path of a TOML file. `vehicle` is for random ones."""
    word = name.strip().lower()
    if word in BUILT_IN:
        return build(read_spec(shipped.ASSETS / "tracks" / f"{word}.toml"))
    if seed := re.fullmatch(r"random: *([0-9]{1,18})", word):
        return build(generate(int(seed[1]), vehicle))
    path = Path(name)
    if path.is_file():
        return drivable(read_spec(path), path)
    if path.suffix:
        raise UserError(f"{path}: there is no such track file.")
    raise unknown("track", name, [*BUILT_IN, "random:SEED (such as random:7)", "a TOML file"])


def drivable(spec: TrackSpec, source: object) -> Track:
    """The geometry of a spec from outside, or an error that names `source` and the flaw."""
    try:
        track = build(spec)
    except UserError as error:
        raise UserError(f"{source}: {error}.") from None
    if reason := flaw(track):
        raise UserError(f"{source}: {reason}.")
    return track
