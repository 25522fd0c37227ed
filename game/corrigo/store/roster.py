"""Finding learners by name, at home and among the shipped samples."""

import itertools

from corrigo.errors import UserError, unknown
from corrigo.names import SensorName, VehicleName
from corrigo.store.folder import Folder
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learner import Round
from corrigo.store.naming import MAX_NAME, as_name, require_name
from corrigo.world.vehicles import Vehicle

FIRST_NAMES = {"car": "rookie", "quad": "fledgling"}


def folders(home: Home) -> list[Folder]:
    """The learners in one home, damaged ones too."""
    return [Folder(home, file.parent.name) for file in sorted(home.policies.glob("*/learner.json"))]


def visible(home: Home) -> list[Folder]:
    """The home's learners, then the shipped ones."""
    found = folders(home)
    taken = {folder.name.casefold() for folder in found}
    return found + [f for f in folders(SHIPPED) if f.name not in taken and f.is_shipped()]


def named(home: Home, name: str) -> Folder:
    """The learner of this name in any letter case, or the place for a new one."""
    for folder in visible(home):
        if folder.name.casefold() == name.casefold():
            return folder
    require_name("learner", name)
    return Folder(home, name)


def vacant(home: Home, name: str) -> Folder:
    """The place for a new learner of this name."""
    folder = named(home, name)
    if folder.exists():
        raise UserError(f"There is already a learner called '{folder.name}'.")
    return folder


def existing(home: Home, name: str) -> Folder:
    folder = named(home, name)
    if not folder.exists():
        raise unknown("learner", name, [f.name for f in visible(home)] or ["(there are none yet)"])
    return folder


def find_round(home: Home, typed: str) -> tuple[Folder, Round]:
    """`NAME` is its best round, and `NAME@3` round 3."""
    name, at, number = typed.partition("@")
    folder = existing(home, name)
    learner = folder.read()
    if learner.best is None:
        raise UserError(f"'{name}' has not learnt anything yet. Record some driving for it first.")
    if not at:
        return folder, learner.best
    for round_ in learner.rounds:
        if str(round_.round) == number:
            return folder, round_
    raise UserError(f"'{name}' has rounds 1 to {len(learner.rounds)}, and no round '{number}'.")


def teachable(home: Home, folder: Folder) -> Folder:
    """The learner itself, or a new copy of a shipped one, which is never changed."""
    if not folder.is_shipped():
        return folder
    copy = free_name(home, f"my-{folder.name}")
    folder.copy_to(copy)
    return copy


def free_name(home: Home, stem: str) -> Folder:
    stem = as_name(stem, "learner")
    names = itertools.chain([stem], (f"{stem[: MAX_NAME - 5]}-{n}" for n in itertools.count(2)))
    return next(folder for name in names if not (folder := named(home, name)).exists())


def newcomer(home: Home, vehicle: VehicleName) -> Folder:
    """The place for a learner that nobody has named."""
    return free_name(home, FIRST_NAMES[vehicle])


def usual_or_new(home: Home, vehicle: Vehicle) -> Folder:
    return usual_learner(home, vehicle) or newcomer(home, vehicle.kind)


def usual_learner(
    home: Home, vehicle: Vehicle, sensor: SensorName | None = None, taught: bool = False
) -> Folder | None:
    """Of the person's own learners that fit, the one that was changed last."""
    own = [
        folder
        for folder in folders(home)
        if (learner := folder.try_read())
        and not learner.shipped
        and learner.design.model != "own"
        and learner.design.vehicle.kind == vehicle.kind
        and (learner.design.vehicle.steering_only or not vehicle.steering_only)
        and sensor in (None, learner.design.sensor.name)
        and (learner.recordings or not taught)
    ]
    return max(own, key=lambda folder: folder.file.stat().st_mtime, default=None)
