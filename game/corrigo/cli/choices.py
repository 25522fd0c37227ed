"""From what was typed to worlds and learners, with every mistake found before any work starts."""

from msgspec.structs import replace

from corrigo import names
from corrigo.cli import output
from corrigo.errors import UserError
from corrigo.store.design import Design
from corrigo.store.folder import Folder, named, teachable
from corrigo.store.home import Home
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.sensors import SENSORS
from corrigo.world.vehicles import VEHICLES


def worlds_for(tracks: list[str] | None, vehicle: names.VehicleName | None) -> list[World]:
    loaded = [load_track(name) for name in tracks or [names.DEFAULT_TRACK]]
    return [World(track, VEHICLES[vehicle or track.spec.vehicle]) for track in loaded]


def learner_to_teach(
    home: Home,
    name: str,
    sensor: names.SensorName | None,
    model: names.Model | None,
    loss: names.Loss | None,
) -> Folder:
    """An existing learner, a copy of a shipped one, or a new one."""
    folder = named(home, name)
    design = folder.read().design if folder.exists() else Design()
    chosen = {"sensor": sensor, "model": model, "loss": loss}
    has = {"sensor": design.sensor.name, "model": design.model, "loss": design.loss}
    if not folder.exists():
        sensed = SENSORS[sensor or design.sensor.name]
        folder.create(
            replace(design, sensor=sensed, model=model or design.model, loss=loss or design.loss)
        )
        return folder
    for option, value in chosen.items():
        if value and value != has[option]:
            raise UserError(
                f"'{folder.name}' was made with --{option} {has[option]}. "
                f"For --{option} {value}, choose a new name."
            )
    own = teachable(home, folder)
    if own != folder:
        output.note(
            f"'{folder.name}' is shipped with the game, so its copy '{own.name}' is taught."
        )
    return own
