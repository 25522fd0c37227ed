"""From what a user asked for to worlds and learners. Mistakes are found before any work starts."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import msgspec

from corrigo.errors import UserError
from corrigo.names import SENSORS, VEHICLES, Loss, Model
from corrigo.store.home import Home
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.store.learners.roster import named, teachable
from corrigo.store.learners.store import LearnerStore
from corrigo.store.vehicles import is_vehicle_file, vehicle_for
from corrigo.tracks.catalog import Catalog
from corrigo.tracks.terrain import ROAD
from corrigo.world.physics import World, world_of
from corrigo.world.vehicles.base import Vehicle

PathName = str | PathLike[str]
Tracks = PathName | Sequence[PathName] | None

notes = logging.getLogger("corrigo")


@dataclass(frozen=True)
class WorldChoice:
    """Which tracks and vehicle were asked for. None leaves the choice open."""

    home: Home
    tracks: Tracks = None
    vehicle: str | None = None
    """A built-in vehicle's name, or a file."""
    scale: float | None = None
    reverse: bool = False
    steering_only: bool = False

    def worlds(
        self, store: LearnerStore | None = None, config: PolicyConfig | None = None
    ) -> list[World]:
        """The chosen tracks with their vehicle, which must suit the learner or `config` if given.

        With no track named, they are those that the learner was taught on, else the usual one.
        """
        catalog = Catalog(self.home.tracks, self.scale, self.reverse)
        config = config or (store.read().config if store and store.exists() else None)
        names = self._names
        vehicle = self._vehicle(catalog, names, config, store.name if store else "this policy")
        own = store.tracks() if store and not names else []
        found = [catalog.reshaped(track, vehicle.size) for track in own] or [
            catalog.find(name, vehicle.terrain, vehicle.size)
            for name in names or [vehicle.terrain.default_track]
        ]
        for each in found:
            vehicle.require_room(each.track)
            if each.scale != 1 and not self.scale:
                noun = vehicle.words.noun
                notes.info(f"{each.track.name} is scaled by {each.scale:g} to suit the {noun}.")
        return [world_of(each.track, vehicle) for each in found]

    def one_of(self, worlds: Sequence[World]) -> World:
        """The one world that a window shows. Of a learner's own tracks it is the first."""
        if self.tracks and len(worlds) > 1:
            raise UserError(f"A window shows one track at a time, and {len(worlds)} were given.")
        return worlds[0]

    def usual_vehicle(self) -> Vehicle:
        """The vehicle that a new learner would get."""
        return self._vehicle(Catalog(self.home.tracks), self._names, None, "")

    @property
    def _names(self) -> list[str]:
        tracks = [self.tracks] if isinstance(self.tracks, str | PathLike) else self.tracks
        return [*map(str, tracks or [])]

    def own_vehicles(self) -> list[Vehicle]:
        """The vehicle that was asked for, as a model that does not say which it drives may need."""
        if not (self.vehicle or self.steering_only):
            return []
        return [self._vehicle(Catalog(), [], None, "")]

    def _vehicle(
        self, catalog: Catalog, names: list[str], config: PolicyConfig | None, learner: str
    ) -> Vehicle:
        """The one asked for, else the learner's if it suits the tracks, else the tracks' own."""
        made_for = {own.key: name for name in names if (own := catalog.terrain_of(name))}
        if len(made_for) > 1 and not self.vehicle:
            (a, first), (b, second) = ((VEHICLES[k].words.noun, n) for k, n in made_for.items())
            raise UserError(
                f"{first} is for the {a} and {second} for the {b}. "
                "Choose tracks for one of them, or give --vehicle."
            )
        suited = (
            config.vehicle.kind if config and {*made_for} <= {config.vehicle.terrain.key} else ""
        )
        kind = self.vehicle or suited or next(iter(made_for), ROAD.key)
        chosen = vehicle_for(kind)
        if self.steering_only:
            if not hasattr(chosen, "steering_only"):
                raise UserError(
                    f"--steering-only is for the car. A {chosen.words.noun} needs both axes."
                )
            chosen = msgspec.structs.replace(chosen, steering_only=True)  # type: ignore[type-var]
        if not config:
            return chosen
        asked = f"--vehicle {kind}" if self.vehicle else next(iter(made_for.values()), "")
        config.require(chosen, learner, asked)
        if is_vehicle_file(kind):
            own_rays = not config.sensor.is_picture and getattr(chosen, "rays", None)
            if own_rays and config.sensor != SENSORS[config.sensor.name].on(chosen):
                raise UserError(f"'{learner}' was taught with other rays than those in {kind}.")
            return chosen
        if chosen.axes < config.vehicle.axes:
            raise UserError(f"'{learner}' was made without --steering-only.")
        return config.vehicle


@dataclass(frozen=True)
class PolicyChoice:
    """Which kind of policy was asked for. None leaves the choice open."""

    sensor: str | None = None
    model: Model | None = None
    loss: Loss | None = None

    def config(self, store: LearnerStore | None, vehicle: Vehicle) -> PolicyConfig:
        """The config for a new learner, or the stored one if it agrees with what was asked for."""
        if not (store and store.exists()):
            return config_for(vehicle, self.sensor, self.model, self.loss)
        config = store.read().config
        if config.vehicle != vehicle:
            raise UserError(f"'{store.name}' was made with another vehicle. Choose a new name.")
        for option, asked, has in (
            ("sensor", self.sensor, config.sensor.name),
            ("model", self.model, config.model),
            ("loss", self.loss, config.loss),
        ):
            if asked and asked.lower() != has:
                raise UserError(
                    f"'{store.name}' was made with --{option} {has}. "
                    f"For --{option} {asked}, choose a new name."
                )
        return config


def _copy_under_way(home: Home, store: LearnerStore) -> LearnerStore | None:
    """The copy that an earlier command made of this shipped learner."""
    if not store.is_shipped():
        return None
    copy = named(home, f"my-{store.name}")
    learner, first = copy.try_read(), store.read().rounds[0]
    return copy if learner and first.sha256 in (r.sha256 for r in learner.rounds[:1]) else None


def learner_to_teach(home: Home, name: str, config: PolicyConfig) -> LearnerStore:
    """An existing learner, a copy of a shipped one, or a new one."""
    store = named(home, name)
    own = _copy_under_way(home, store) or teachable(home, store)
    if own != store:
        notes.info(f"'{store.name}' is shipped with the game, so its copy '{own.name}' is taught.")
    own.create(config)
    return own
