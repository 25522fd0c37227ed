"""The five rivals. Each is a learner that a simulated player took through the career.

`make rivals` teaches them again. They are kept in `assets/rivals`, with a round for each cup.
"""

from functools import cache
from typing import NamedTuple

from corrigo import shipped
from corrigo.career.cups import CUPS, Cup
from corrigo.career.race import Starter, starter_of
from corrigo.store.home import Home
from corrigo.store.learners.learner import Paint
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT
from corrigo.tracks.track import Track
from corrigo.world.vehicles.base import Vehicle

HOME = Home(shipped.ASSETS / "rivals")
EFFORTS = (1.0, 0.9, 0.8, 0.7, 0.6)
"""Of the experts that stand in for the rivals, who have only learnt the standard sizes."""


class Rival(NamedTuple):
    name: str
    paint: Paint
    player: str
    methods: tuple[str, ...]

    def store(self, part: str) -> LearnerStore:
        return LearnerStore(HOME, self.name.lower() + "-air" * (part == QUAD_SLOT))


RIVALS = (
    Rival("Sprocket", "red", "keys", ("takeover", "drill")),
    Rival("Turbo", "lemon", "leadfoot", ("drill", "takeover")),
    Rival("Zigzag", "violet", "weaver", ("takeover",)),
    Rival("Tiptoe", "green", "tapper", ("drill",)),
    Rival("Parrot", "white", "weaver", ("bc",)),
)


def rivals_in(cup: Cup) -> list[Starter]:
    """As they were at the end of that cup."""
    number = [other for other in CUPS if other.part == cup.part].index(cup)
    return [_starter(rival, cup.part, number) for rival in RIVALS]


@cache
def _starter(rival: Rival, part: str, number: int) -> Starter:
    store = rival.store(part)
    return starter_of(store, store.read().rounds[number])._replace(name=rival.name)


def rivals_on(track: Track, vehicle: Vehicle | None = None) -> list[Starter]:
    """At their most experienced. A vehicle of another size races its own `expert` instead."""
    if vehicle and vehicle.size != 1:
        each = zip(RIVALS, EFFORTS, strict=True)
        return [
            Starter(f"expert {effort:.0%}", rival.paint, None, effort) for rival, effort in each
        ]
    part = QUAD_SLOT if track.spec.terrain.side_view else CAR_SLOT
    return rivals_in([cup for cup in CUPS if cup.part == part][-1])
