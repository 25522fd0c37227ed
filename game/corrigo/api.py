"""The Python API. docs/python.md describes it, and its examples run as tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from msgspec.structs import replace
from numpy.typing import ArrayLike

from corrigo import names
from corrigo.cli.choices import Wishes, learner_to_teach, refuse_if_done, worlds_for
from corrigo.drivers import policy
from corrigo.drivers.actor import Actor, Function
from corrigo.drivers.teachers import Scripted, teacher_for
from corrigo.errors import UserError, unknown
from corrigo.interop.arrays import Arrays, read_arrays
from corrigo.run import exam
from corrigo.run.replay import Check, check
from corrigo.run.seeds import Stream
from corrigo.store.design import design_for
from corrigo.store.folder import Folder
from corrigo.store.home import Home, find_home
from corrigo.store.recording import Recording
from corrigo.store.roster import find_round, named
from corrigo.tracks.catalog import Catalog
from corrigo.world.physics import World
from corrigo.world.referee import Score
from corrigo.world.sensors import Packed, unpacked
from corrigo.world.state import Action

if TYPE_CHECKING:
    from torch.nn import Module

Place = str | PathLike[str]
Tracks = Place | Sequence[Place] | None
Driver = str | Callable[[Any], ArrayLike]
T = TypeVar("T")


@dataclass(frozen=True)
class Policy:
    """A learner's policy, as a function from an observation to an action."""

    actor: Actor

    def __call__(self, observation: Packed) -> Action:
        return self.actor(unpacked(self.actor.design.sensor, observation))


def load_recording(
    path: Place, *, sensor: names.SensorName = "rays", home: Place | None = None
) -> Arrays:
    """A recording as arrays with a row a tick."""
    return read_arrays(
        _home(home).find_recording(Path(path)), _one_of("sensor", sensor, names.SensorName)
    )


def load_policy(name: str, *, module: "Module | None" = None, home: Place | None = None) -> Policy:
    """`NAME` or `NAME@3`. One that was taught with a `module` needs a module of that kind."""
    folder, round_ = find_round(_home(home), name)
    if module is None:
        return Policy(policy.load_policy(folder, round_))
    from corrigo.learn.own import OwnPolicy

    return Policy(policy.load_policy(folder, round_, partial(OwnPolicy, module)))


def replay(path: Place, *, home: Place | None = None) -> Check:
    """Simulate a recording's actions again, and check them against its states."""
    return check(Recording(_home(home).find_recording(Path(path))))


def examine(
    driver: Driver,
    track: Tracks = None,
    *,
    laps: int = 20,
    seed: int = 0,
    vehicle: names.VehicleName | None = None,
    sensor: names.SensorName = "rays",
    home: Place | None = None,
) -> Score:
    """As `eval` does. `driver` is a learner's name, "expert", "keys" or any function."""
    if laps < 1 or seed < 0:
        raise UserError("laps must be 1 or more, and seed 0 or more.")
    who, worlds = _seat(driver, track, vehicle, sensor, home)
    return exam.examine(who, worlds, laps, Stream.TEST, seed).score


def watch(
    driver: Driver,
    track: Place | None = None,
    *,
    vehicle: names.VehicleName | None = None,
    sensor: names.SensorName = "rays",
    home: Place | None = None,
) -> None:
    """Open a window in which `driver` drives, until it is closed."""
    from corrigo.ui.monitor import watch_run

    who, (world, *_) = _seat(driver, track, vehicle, sensor, home)
    watch_run(exam.alone(who, world, world.at_rest(0, Stream.PRACTICE.seed(0))))


def teach(
    name: str,
    *,
    method: names.MethodName = "dagger",
    teacher: Driver = "expert",
    track: Tracks = None,
    rounds: int = 5,
    round_seconds: float = 40,
    seed: int = 0,
    vehicle: names.VehicleName | None = None,
    sensor: names.SensorName | None = None,
    module: "Module | None" = None,
    home: Place | None = None,
) -> Policy:
    """As the command does, until the learner has `rounds`. Gives its best round's policy."""
    from corrigo.learn import teach as teaching
    from corrigo.learn.pupil import Pupil

    _one_of("method", method, names.MethodName)
    if rounds < 1 or not 1 <= round_seconds <= 3600 or seed < 0:
        raise UserError("rounds must be 1 or more, round_seconds 1 to 3600, and seed 0 or more.")
    at = _home(home)
    old = named(at, name)
    refuse_if_done(old, rounds)
    worlds = _worlds(at, track, vehicle, old)
    wishes = Wishes(sensor and _one_of("sensor", sensor, names.SensorName), None, None)
    design = wishes.design(old, worlds[0].vehicle)
    if module is not None and not old.exists():
        design = replace(design, model="own", loss="mse")
    if (module is not None) != (design.model == "own"):
        raise UserError(
            f"'{name}' was made {'without' if module else 'with'} a module of your own."
        )
    if module is not None:
        from corrigo.learn.own import try_out

        try_out(module, design, method)
    if isinstance(teacher, str):
        scripted = teacher_for(teacher, design)
    else:
        actor = teacher.actor if isinstance(teacher, Policy) else Function(design, teacher)
        design.require(actor.design.vehicle, name, "The teacher")
        scripted = Scripted(getattr(teacher, "__name__", "function")[:80], actor=actor)
    tracks, shift_ms = tuple(w.track for w in worlds), names.REACTION_MS * scripted.is_keys
    course = teaching.Course(method, scripted, tracks, rounds, round_seconds, shift_ms=shift_ms)
    folder = learner_to_teach(at, name, design)
    teaching.teach(Pupil(folder, seed, module=module), course)
    return load_policy(folder.name, module=module, home=at.root)


def _home(home: Place | None) -> Home:
    return find_home(Path(home) if home else None)


def _one_of(what: str, value: T, choices: object) -> T:
    if value not in get_args(choices):
        raise unknown(what, str(value), get_args(choices))
    return value


def _names(track: Tracks) -> list[str]:
    return [*map(str, [track] if isinstance(track, str | PathLike) else track or [])]


def _worlds(
    home: Home, track: Tracks, vehicle: names.VehicleName | None, learner: Folder | None = None
) -> list[World]:
    vehicle = vehicle and _one_of("vehicle", vehicle, names.VehicleName)
    return worlds_for(Catalog(home.tracks), _names(track), vehicle, learner=learner)


def _seat(
    driver: Driver,
    track: Tracks,
    vehicle: names.VehicleName | None,
    sensor: names.SensorName,
    home: Place | None,
) -> tuple[Actor | Scripted, list[World]]:
    if isinstance(driver, str) and driver.lower() not in get_args(names.TeacherName):
        driver = load_policy(driver, home=home)
    if isinstance(driver, Policy):
        design = driver.actor.design
        suits_either = not any(map(Catalog(_home(home).tracks).vehicle_of, _names(track)))
        worlds = _worlds(
            _home(home), track, vehicle or (design.vehicle.kind if suits_either else None)
        )
        for world in worlds:
            design.require(world.vehicle, "this policy", world.track.name)
        return driver.actor, [World(world.track, design.vehicle) for world in worlds]
    worlds = _worlds(_home(home), track, vehicle)
    design = design_for(worlds[0].vehicle, _one_of("sensor", sensor, names.SensorName))
    return Scripted(driver.lower()) if isinstance(driver, str) else Function(design, driver), worlds
