"""Finding learners by name, at home and among the shipped samples."""

import itertools

from corrigo.errors import UserError, unknown
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.naming import MAX_NAME, as_name, folded, require_name
from corrigo.world.vehicles.base import Vehicle


def stores(home: Home) -> list[LearnerStore]:
    """The learners in one home, damaged ones too."""
    return [
        LearnerStore(home, file.parent.name)
        for file in sorted(home.policies.glob("*/learner.json"))
    ]


def visible(home: Home) -> list[LearnerStore]:
    """The home's learners, then the shipped ones."""
    found = stores(home)
    taken = {store.name.casefold() for store in found}
    return found + [f for f in stores(SHIPPED) if f.name not in taken and f.is_shipped()]


def named(home: Home, name: str) -> LearnerStore:
    """Find the learner of this name in any letter case, or give an empty store for a new one."""
    for store in visible(home):
        if folded(store.name) == folded(name):
            return store
    require_name("learner", name)
    return LearnerStore(home, name)


def vacant(home: Home, name: str) -> LearnerStore:
    """Give an empty store for a new learner, and refuse a name that is taken."""
    store = named(home, name)
    if store.exists():
        raise UserError(f"There is already a learner called '{store.name}'.")
    return store


def existing(home: Home, name: str) -> LearnerStore:
    store = named(home, name)
    if not store.exists():
        raise unknown("learner", name, [f.name for f in visible(home)] or ["(there are none yet)"])
    return store


def find_round(home: Home, typed: str) -> tuple[LearnerStore, Round]:
    """`NAME` is its best round, and `NAME@3` round 3."""
    name, at, number = typed.partition("@")
    store = existing(home, name)
    learner = store.read()
    if learner.best is None:
        raise UserError(f"'{name}' has not learnt anything yet. Record some driving for it first.")
    if not at:
        return store, learner.best
    for round_ in learner.rounds:
        if str(round_.round) == number:
            return store, round_
    raise UserError(f"'{name}' has rounds 1 to {len(learner.rounds)}, and no round '{number}'.")


def teachable(home: Home, store: LearnerStore) -> LearnerStore:
    """Give the learner itself, or a new copy if it is shipped, because samples never change."""
    if not store.is_shipped():
        return store
    copy = free_name(home, f"my-{store.name}")
    store.copy_to(copy)
    return copy


def free_name(home: Home, stem: str) -> LearnerStore:
    stem = as_name(stem, "learner")
    names = itertools.chain([stem], (f"{stem[: MAX_NAME - 5]}-{n}" for n in itertools.count(2)))
    return next(store for name in names if not (store := named(home, name)).exists())


def unnamed_learner(home: Home, vehicle: Vehicle) -> LearnerStore:
    """Give an empty store under the vehicle's default learner name."""
    return free_name(home, vehicle.words.first_name)


def usual_or_new(home: Home, vehicle: Vehicle) -> LearnerStore:
    return usual_learner(home, vehicle) or unnamed_learner(home, vehicle)


def usual_learner(
    home: Home, vehicle: Vehicle, sensor: str | None = None, taught: bool = False
) -> LearnerStore | None:
    """The person's most recently changed learner that suits this vehicle and sensor."""
    own = [
        store
        for store in stores(home)
        if (learner := store.try_read())
        and not learner.shipped
        and learner.config.vehicle.kind == vehicle.kind
        and learner.config.vehicle.size == vehicle.size
        and learner.config.vehicle.axes <= vehicle.axes
        and sensor in (None, learner.config.sensor.name)
        and (learner.recordings or not taught)
    ]
    return max(own, key=lambda store: store.file.stat().st_mtime, default=None)
