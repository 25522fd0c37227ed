"""Who may start in a race: a learner, a rival, the vehicle's `expert`, or the person."""

from typing import NamedTuple

from corrigo.career.habits import Habit, WithHabit
from corrigo.drivers.driver import Driver
from corrigo.drivers.policy import Policy, load_policy
from corrigo.errors import UserError
from corrigo.names import Body
from corrigo.store.learners.learner import Paint, Round
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.track import Track
from corrigo.world.physics import Controller, World, world_of
from corrigo.world.vehicles.base import Vehicle


class Starter(NamedTuple):
    """With no policy or effort it is the person, who has no paint."""

    name: str
    paint: Paint | None
    policy: Policy | None
    effort: float | None = None
    """In place of a policy, the vehicle's `expert` drives at this share of its speed."""
    body: Body = "coupe"
    habit: Habit | None = None
    about: str = ""
    """A rival's character, in a few words."""

    def entered(self, track: Track, vehicle: Vehicle) -> tuple[World, Driver | None]:
        """Its world and its driver. A policy brings its own vehicle. Others get this one."""
        if not self.policy:
            world = world_of(track, vehicle)
            return world, Controller(world, self.effort) if self.effort else None
        world, driver = world_of(track, self.policy.config.vehicle), self.policy.on(track)
        return world, WithHabit(driver, self.habit, world) if self.habit else driver


def starter_of(store: LearnerStore, round_: Round | None = None) -> Starter:
    """A learner with this round, or else its best."""
    learner = store.read()
    if not (round_ := round_ or learner.best):
        raise UserError(f"{store.name} has not learnt anything yet. Record a lap for it first.")
    return Starter(store.name, learner.paint, load_policy(store, round_), body=learner.body)
