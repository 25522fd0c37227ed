"""The career as its map shows it: chapters, each with a few stops."""

from typing import NamedTuple

from corrigo.career.attempt import Lesson, lock_on_lesson
from corrigo.career.championship import prize_in_words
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

FIRST_FLYING_CUP = next(cup for cup in CUPS if cup.part == QUAD_SLOT)
WILD_SHOWN = 3
WILD_LOCK = f"Win {STARS_TO_GO_ON} stars in the {CUPS[-1].name}, one of them in its last event"


class Stop(NamedTuple):
    what: Lesson | Event
    lock: str
    """What the player must do to open this stop. It is empty if the stop is open."""
    is_done: bool


class Chapter(NamedTuple):
    name: str
    about: str
    tally: str
    stops: list[Stop]
    part: str = CAR_SLOT
    is_done: bool = True
    """Whether the career can go on past it."""
    cup: Cup | None = None

    @property
    def is_open(self) -> bool:
        return not all(stop.lock for stop in self.stops)

    @property
    def next_stop(self) -> int:
        return next((i for i, stop in enumerate(self.stops) if not (stop.lock or stop.is_done)), 0)


def chapters(logbook: Logbook) -> list[Chapter]:
    progress = logbook.read()
    school, experiments = _lesson_stops(logbook, *SCHOOL), _lesson_stops(logbook, *EXPERIMENTS)
    # Someone who raced before there was a lesson in passing is not sent back to School for it.
    has_raced = any(cup.stars(progress) for cup in CUPS)
    graduated = all(stop.is_done for stop in (school[:-1] if has_raced else school))
    reached = wild_reached(progress)
    about_school = "Five short lessons, in ten minutes."
    about_wild = "Tracks without end. A star opens a harder one."
    return [
        Chapter("School", about_school, _medals(school), school, is_done=graduated),
        *(_cup_chapter(cup, logbook, progress) for cup in CUPS),
        Chapter("The wild", about_wild, f"stage {reached}", _wild_stops(progress), is_done=False),
        Chapter("Experiments", "Optional, for the curious.", _medals(experiments), experiments),
    ]


def current(found: list[Chapter]) -> int:
    """The chapter to open at: School until it is done, and then the furthest that is under way."""
    waiting = [i for i, chapter in enumerate(found) if chapter.is_open and not chapter.is_done]
    begun = [i for i in waiting if any(stop.is_done for stop in found[i].stops)]
    return 0 if 0 in waiting else max(begun, default=min(waiting, default=0))


def _lesson_stops(logbook: Logbook, *numbers: int) -> list[Stop]:
    stops, medals = [], logbook.read().medals
    for lesson in (LESSONS[number] for number in numbers):
        is_done = lesson.number in medals and is_taught(learner_for(logbook, lesson.part))
        stops.append(Stop(lesson, lock_on_lesson(lesson, logbook), is_done))
    return stops


def _medals(stops: list[Stop]) -> str:
    return f"{sum(stop.is_done for stop in stops)} of {len(stops)} medals"


def _cup_chapter(cup: Cup, logbook: Logbook, progress: Progress) -> Chapter:
    lock = lock_on(cup, progress)
    stops = [Stop(event, lock, bool(progress.record(event.key).stars)) for event in cup.events]
    is_done = is_won(cup, progress) and all(stop.is_done for stop in stops)
    if cup is CUPS[-1]:
        is_done = is_champion(progress)
    if cup is FIRST_FLYING_CUP:
        stops.insert(0, _lesson_stops(logbook, FLYING)[0]._replace(lock=lock))
    about = f"New here: {cup.novelty}. Its trophy unlocks {prize_in_words(cup)}."
    tally = f"{cup.stars(progress)} of {cup.most_stars} stars"
    return Chapter(cup.name, about, tally, stops, cup.part, is_done, cup)


def _wild_stops(progress: Progress) -> list[Stop]:
    stops, reached = [], wild_reached(progress)
    first = max(reached + 1 - WILD_SHOWN, 1)
    for number in range(first, first + WILD_SHOWN):
        lock = "Win a star first" if number > reached else ""
        stops.append(
            Stop(wild_event(number), lock if is_champion(progress) else WILD_LOCK, number < reached)
        )
    return stops
