"""A cup as a championship: points, standings, its trophy, and what that unlocks."""

from collections import Counter
from typing import get_args

from msgspec.structs import replace

from corrigo.career.cups import CUPS, Cup
from corrigo.names import Body
from corrigo.store.learners.learner import Paint
from corrigo.store.progress import OWN, Medal, Progress

POINTS = (10, 7, 5, 3, 2, 1)
TROPHIES: tuple[Medal, ...] = ("gold", "silver", "bronze")


def standings(cup: Cup, progress: Progress) -> list[tuple[str, int]]:
    """Names and points, from the player's best race in each event. The player wins a tie."""
    points = Counter[str]()
    for event in cup.events:
        points.update(dict(zip(progress.record(event.key).order, POINTS, strict=False)))
    return sorted(points.items(), key=lambda each: (-each[1], each[0]))


def races_left(cup: Cup, progress: Progress) -> int:
    return sum(not progress.record(event.key).order for event in cup.events)


def standing(cup: Cup, progress: Progress) -> int | None:
    names = [name for name, _ in standings(cup, progress)]
    return names.index(OWN) + 1 if OWN in names else None


def with_trophy(cup: Cup, progress: Progress) -> Progress:
    """Once every event has been raced, the first three get a trophy. None is ever lost."""
    place = standing(cup, progress)
    if races_left(cup, progress) or not place or place > len(TROPHIES):
        return progress
    won = TROPHIES[place - 1]
    best = min(won, progress.trophies.get(cup.name, won), key=TROPHIES.index)
    return replace(progress, trophies=progress.trophies | {cup.name: best})


def locks(progress: Progress) -> dict[Paint | Body, Cup]:
    """The paints and bodies that are still to be won, each with its cup."""
    return {cup.prize: cup for cup in CUPS if cup.name not in progress.trophies}


def prize_in_words(cup: Cup) -> str:
    return f"the {cup.prize} {'body' if cup.prize in get_args(Body) else 'paint'}"
