"""The five rivals. They share a policy for each vehicle, and each drives it with its own habit.

A simulated player taught that policy among traffic, and it then trained alone. `make rivals` makes
it again, in `assets/rivals`. The rivals hold back less in each cup.
"""

from functools import cache
from typing import NamedTuple

from corrigo import shipped
from corrigo.career.cups import CUPS, Cup
from corrigo.career.habits import Habit
from corrigo.career.starters import Starter, starter_of
from corrigo.drivers.policy import Policy
from corrigo.names import Body
from corrigo.store.home import Home
from corrigo.store.learners.learner import Paint
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT
from corrigo.tracks.track import Track
from corrigo.world.vehicles.base import Vehicle

HOME = Home(shipped.ASSETS / "rivals")
EFFORTS = (1.0, 0.9, 0.8, 0.7, 0.6)
"""The efforts of the experts that replace the rivals when the vehicle is of another size."""
FRIENDLY_CUP = CUPS[1]
"""Outside the cups, the rivals have this cup's pace."""


class Rival(NamedTuple):
    name: str
    paint: Paint
    body: Body
    about: str
    habit: Habit


RIVALS = (
    Rival("Sprocket", "red", "coupe", "quick in bends", Habit(1.06, 0.9)),
    Rival("Turbo", "lemon", "wedge", "flat out on straights", Habit(0.9, 1.35)),
    Rival("Zigzag", "violet", "buggy", "weaves", Habit(0.98, 0.98, weave=0.6)),
    Rival("Tiptoe", "green", "pickup", "shy in company", Habit(1.03, 1.0, in_company=0.86)),
    Rival("Parrot", "white", "coupe", "hurries in company", Habit(0.9, 0.9, in_company=1.25)),
)


def rivals_store(part: str) -> LearnerStore:
    return LearnerStore(HOME, "rival-air" if part == QUAD_SLOT else "rival")


def rivals_in(cup: Cup, part: str = "") -> list[Starter]:
    policy = _policy(part or cup.part)
    return [
        Starter(x.name, x.paint, policy, None, x.body, x.habit.at(cup.rivals_pace), x.about)
        for x in RIVALS
    ]


@cache
def _policy(part: str) -> Policy | None:
    return starter_of(rivals_store(part)).policy


def rivals_on(track: Track, vehicle: Vehicle | None = None) -> list[Starter]:
    """For a race outside the cups. A vehicle of another size races its own `expert` instead."""
    if vehicle and vehicle.size != 1:
        return [
            Starter(f"expert {effort:.0%}", rival.paint, None, effort, rival.body)
            for rival, effort in zip(RIVALS, EFFORTS, strict=True)
        ]
    return rivals_in(FRIENDLY_CUP, QUAD_SLOT if track.spec.terrain.side_view else CAR_SLOT)
