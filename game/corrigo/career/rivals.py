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

HOME = Home(shipped.ASSETS / "rivals")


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


def rivals_on(track: Track) -> list[Starter]:
    """At their most experienced, for a road or for a cave."""
    part = QUAD_SLOT if track.spec.terrain.side_view else CAR_SLOT
    return rivals_in([cup for cup in CUPS if cup.part == part][-1])
