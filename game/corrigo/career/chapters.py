"""The career as its map shows it: chapters, each with a few stops."""

from collections.abc import Iterator
from typing import NamedTuple

from corrigo.career.attempt import Lesson, lock_on_lesson
from corrigo.career.cups import (
    CUPS,
    SCHOOL,
    STARS_TO_GO_ON,
    Cup,
    Event,
    is_champion,
    is_won,
    lock_on,
    wild_event,
    wild_reached,
)
from corrigo.career.drivers import is_taught, learner_for
from corrigo.career.lessons import EXPERIMENTS, FLYING, LESSONS
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT, Logbook, Progress

WILD_SHOWN = 3
WILD_LOCK = f"Win {STARS_TO_GO_ON} stars in the {CUPS[-1].name}, one of them in its last event"


class Stop(NamedTuple):
    what: Lesson | Event
    lock: str
    """What it takes to open it, or nothing."""
    is_done: bool


class Chapter(NamedTuple):
    name: str
    about: str
    tally: str
    stops: list[Stop]
    part: str = CAR_SLOT
    is_done: bool = True
    """Whether the career can go on past it."""

    @property
    def is_open(self) -> bool:
        return not all(stop.lock for stop in self.stops)

    @property
    def next_stop(self) -> int:
        return next((i for i, stop in enumerate(self.stops) if not (stop.lock or stop.is_done)), 0)


def chapters(logbook: Logbook) -> list[Chapter]:
    progress = logbook.read()

    def lessons(*numbers: int) -> list[Stop]:
        def is_done(lesson: Lesson) -> bool:
            return lesson.number in progress.medals and is_taught(learner_for(logbook, lesson.part))

        return [
            Stop(LESSONS[n], lock_on_lesson(LESSONS[n], logbook), is_done(LESSONS[n]))
            for n in numbers
        ]

    def medals(stops: list[Stop]) -> str:
        return f"{sum(stop.is_done for stop in stops)} of {len(stops)} medals"

    def of_cup(cup: Cup) -> Chapter:
        lock, first_flight = (
            lock_on(cup, progress),
            cup is next(c for c in CUPS if c.part == QUAD_SLOT),
        )
        stops = [stop._replace(lock=lock) for stop in lessons(FLYING) * first_flight]
        stops += [Stop(event, lock, bool(progress.record(event.key).stars)) for event in cup.events]
        about = f"New here: {cup.novelty}. {cup.advice}"
        done = (
            is_champion(progress)
            if cup is CUPS[-1]
            else is_won(cup, progress) and all(s.is_done for s in stops[-len(cup.events) :])
        )
        return Chapter(
            cup.name,
            about,
            f"{cup.stars(progress)} of {cup.most_stars} stars",
            stops,
            cup.part,
            done,
        )

    school, experiments = lessons(*SCHOOL), lessons(*EXPERIMENTS)
    reached = wild_reached(progress)
    return [
        Chapter(
            "School",
            "Four short lessons, in ten minutes.",
            medals(school),
            school,
            is_done=all(s.is_done for s in school),
        ),
        *map(of_cup, CUPS),
        Chapter(
            "The wild",
            "Tracks without end. A star opens a harder one.",
            f"stage {reached}",
            [*_wild_stops(progress, reached)],
            is_done=False,
        ),
        Chapter("Experiments", "Optional, for the curious.", medals(experiments), experiments),
    ]


def current(found: list[Chapter]) -> int:
    """The chapter to open at: School until it is done, and then the furthest that is under way."""
    waiting = [i for i, chapter in enumerate(found) if chapter.is_open and not chapter.is_done]
    untouched = [i for i in waiting if not any(stop.is_done for stop in found[i].stops)]
    begun = [i for i in waiting if i not in untouched]
    return 0 if 0 in waiting else max(begun, default=min(waiting, default=0))


def _wild_stops(progress: Progress, reached: int) -> Iterator[Stop]:
    first = max(reached + 1 - WILD_SHOWN, 1)
    for number in range(first, first + WILD_SHOWN):
        lock = WILD_LOCK * (not is_champion(progress))
        yield Stop(
            wild_event(number), lock or "Win a star first" * (number > reached), number < reached
        )
