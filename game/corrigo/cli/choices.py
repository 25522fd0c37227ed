"""From what was typed to worlds and learners, with every mistake found before any work starts."""

from dataclasses import dataclass

from msgspec.structs import replace

from corrigo import names
from corrigo.cli import output
from corrigo.errors import UserError
from corrigo.store.design import Design, design_for
from corrigo.store.folder import Folder
from corrigo.store.home import Home
from corrigo.store.roster import named, teachable
from corrigo.tracks.catalog import Catalog
from corrigo.world.car import Car
from corrigo.world.physics import World
from corrigo.world.vehicles import VEHICLES, Vehicle


def worlds_for(
    catalog: Catalog,
    tracks: list[str] | None,
    vehicle: names.VehicleName | None,
    steering_only: bool = False,
    learner: Folder | None = None,
) -> list[World]:
    """The vehicle is the one asked for, else the tracks' own, else the learner's, else the car."""
    design = learner.read().design if learner and learner.exists() else None
    kinds = {own: name for name in tracks or [] if (own := catalog.vehicle_of(name))}
    if len(kinds) > 1 and not vehicle:
        raise UserError(
            f"{kinds['car']} is for the car and {kinds['quad']} for the quadcopter. "
            "Choose tracks for one of them, or give --vehicle."
        )
    kind = vehicle or next(iter(kinds), design.vehicle.kind if design else "car")
    chosen = VEHICLES[kind]
    if steering_only:
        if not isinstance(chosen, Car):
            raise UserError("--steering-only is for the car. A quadcopter needs both axes.")
        chosen = replace(chosen, steering_only=True)
    if design and learner:
        design.require(chosen, learner.name, "--vehicle " + kind if vehicle else kinds.get(kind))
        if steering_only and not design.vehicle.steering_only:
            raise UserError(f"'{learner.name}' was made without --steering-only.")
        chosen = design.vehicle
    found = [catalog.find(name, kind) for name in tracks or [names.DEFAULT_TRACKS[kind]]]
    for each in found:
        if each.scale != 1 and not catalog.scale:
            output.note(f"{each.track.name} is scaled by {each.scale:g} to suit the {chosen.noun}.")
    return [World(each.track, chosen) for each in found]


@dataclass(frozen=True)
class Wishes:
    """What was typed about a learner's design. None is no wish."""

    sensor: names.SensorName | None
    model: names.Model | None
    loss: names.Loss | None

    def design(self, folder: Folder, vehicle: Vehicle) -> Design:
        """A new learner's design, or an old one's if it agrees."""
        if not folder.exists():
            return design_for(vehicle, self.sensor, self.model, self.loss)
        design = folder.read().design
        for option, wish, has in (
            ("sensor", self.sensor, design.sensor.name),
            ("model", self.model, design.model),
            ("loss", self.loss, design.loss),
        ):
            if wish and wish != has:
                raise UserError(
                    f"'{folder.name}' was made with --{option} {has}. "
                    f"For --{option} {wish}, choose a new name."
                )
        return design


def refuse_if_done(folder: Folder, rounds: int) -> None:
    if folder.exists() and (done := len(folder.read().rounds)) >= rounds:
        raise UserError(
            f"'{folder.name}' has reached round {done} already. "
            f"Ask for {done + 1} rounds or more to go on, or choose a new name."
        )


def refuse_own_module(name: str, design: Design) -> None:
    if design.model == "own":
        raise UserError(f"'{name}' has your own torch module, so use it through the API.")


def learner_to_teach(home: Home, name: str, design: Design) -> Folder:
    """An existing learner, a copy of a shipped one, or a new one."""
    folder = named(home, name)
    own = teachable(home, folder)
    if own != folder:
        output.note(
            f"'{folder.name}' is shipped with the game, so its copy '{own.name}' is taught."
        )
    own.create(design)
    return own
