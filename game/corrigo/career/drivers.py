"""The learners that play a part in the career: the player's driver, and those named after it."""

from msgspec.structs import replace

from corrigo.errors import UserError
from corrigo.names import Body
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.store.learners.learner import Paint
from corrigo.store.learners.roster import free_name, named
from corrigo.store.learners.store import LearnerStore
from corrigo.store.naming import MAX_NAME
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT, Logbook
from corrigo.world.vehicles.car import Car
from corrigo.world.vehicles.quad import Quad


def learner_for(logbook: Logbook, part: str) -> LearnerStore | None:
    """The learner that plays this part, if it is still there."""
    name = logbook.read().learners.get(part)
    return store if name and (store := named(logbook.home, name)).exists() else None


def is_taught(store: LearnerStore | None) -> bool:
    learner = store.try_read() if store else None
    return bool(learner and learner.kept)


def may_be_driver(config: PolicyConfig) -> bool:
    """The career is only for the standard car with rays."""
    return config == config_for(Car())


def set_driver(logbook: Logbook, name: str) -> LearnerStore:
    """Make the learner of this name the player's driver. A new name makes a new learner."""
    store, config = named(logbook.home, name), config_for(Car())
    if store.is_shipped() or not may_be_driver(store.config_or(config)):
        raise UserError(f"'{store.name}' is a sample, or is not the standard car with rays.")
    store.create(config)
    logbook.change(lambda old: old.with_learner(CAR_SLOT, store.name))
    return store


def repaint(store: LearnerStore, paint: Paint, body: Body) -> None:
    store.change(lambda old: replace(old, paint=paint, body=body))


def new_learner_for(logbook: Logbook, part: str, suffix: str, config: PolicyConfig) -> LearnerStore:
    """A new learner for this part, with the driver's name and paint."""
    driver = learner_for(logbook, CAR_SLOT)
    stem = driver.name[: MAX_NAME - 20] if driver else config.vehicle.words.first_name
    store = free_name(logbook.home, f"{stem}-{suffix}")
    store.create(config)
    if driver and (learner := driver.try_read()):
        repaint(store, learner.paint, learner.body)
    logbook.change(lambda old: old.with_learner(part, store.name))
    return store


def career_learner(logbook: Logbook, part: str) -> LearnerStore:
    """The driver, or its quadcopter, which is made when it is first needed."""
    if store := learner_for(logbook, part):
        return store
    if part != QUAD_SLOT:
        raise UserError("Your driver is gone. Restore it in the garage, or name a new one.")
    return new_learner_for(logbook, QUAD_SLOT, "air", config_for(Quad()))
