"""The career's cups and their events, and which of them are open."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from corrigo.names import Body
from corrigo.store.learners.learner import Paint
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT, Progress, Star
from corrigo.tracks.catalog import CAREER, load_track
from corrigo.tracks.track import Track
from corrigo.tracks.wild import LEVELS

SCHOOL = (1, 2, 3, 4, 8)
"""Its lessons, in order. The medals of all but the last open the first cup."""
PASSING = SCHOOL[-1]
STARS_TO_GO_ON = 4
"""This many of a cup's nine stars open the next cup."""
FIRST_WILD_SEED = 1000


@dataclass(frozen=True)
class Event:
    key: str
    """The name of its track, as `--track` takes it."""
    part: str = CAR_SLOT
    clock_s: float = 90.0
    """The teacher time that the learner may have on this track."""
    quick_s: float = 45.0
    """A clean exam after at most this much teacher time earns the Quick study star."""
    counts_every_track: bool = False
    """Whether teaching anywhere runs its clock, as it does for a learner made for this event."""
    traffic: int = 0

    @cached_property
    def track(self) -> Track:
        return load_track(self.key)


@dataclass(frozen=True)
class Cup:
    name: str
    novelty: str
    """What the learner has never met."""
    advice: str
    rivals_pace: float
    """The rivals hold themselves to about this multiple of the speeds that `expert` plans.

    It is set so that their laps, as a multiple of the planned ones, are shorter in each cup.
    """
    prize: Paint | Body
    """What its trophy unlocks."""
    events: tuple[Event, ...]
    lesson: int | None = None
    """A cup that needs a lesson's medal is a side road: later cups open without it."""

    @property
    def part(self) -> str:
        return self.events[0].part

    @property
    def most_stars(self) -> int:
        return len(get_args(Star)) * len(self.events)

    def stars(self, progress: Progress) -> int:
        return sum(len(progress.record(event.key).stars) for event in self.events)


def _events(names: str, part: str = CAR_SLOT, quick_s: float = Event.quick_s) -> tuple[Event, ...]:
    return tuple(Event(CAREER + name, part, quick_s=quick_s) for name in names.split())


CUPS = (
    Cup(
        "Harvest Cup", "tight bends", "Brake early, and keep it rolling through the bend.",
        0.76, "pickup", _events("orchard haywire millrace"),
    ),
    Cup(
        "Highway Cup", "traffic", "Pull out early, or wait behind until there is room.",
        0.91, "lime",
        (
            Event(CAREER + "ring-road", traffic=3),
            Event(CAREER + "market-street", traffic=3),
            Event(CAREER + "rush-hour", traffic=6),
        ),
        PASSING,
    ),
    Cup(
        "Frost Cup", "ice", "Brakes hardly work on ice, so slow it down before it gets there.",
        0.88, "midnight", _events("first-frost black-ice icefall"),
    ),
    Cup(
        "Canyon Cup", "boulders", "They lie elsewhere on every lap. Pick a side early.",
        0.96, "buggy", _events("dry-gulch rockfall rolling-stones"),
    ),
    Cup(
        "Crystal Cup", "narrow caves", "Slow down before a shaft, and keep to its middle.",
        0.81, "plum", _events("glow-worm needle geode", QUAD_SLOT),
    ),
    Cup(
        "Ember Cup", "wind", "Gusts push it about. Lean into them, and leave room.",
        0.90, "wedge", _events("draught bellows firestorm", QUAD_SLOT),
    ),
    Cup(
        "Starlight Cup", "open edges", "There are no walls, and the wind is strong. Stay central.",
        1.20, "gold", _events("moonwalk") + _events("comet-tail event-horizon", quick_s=75.0),
    ),
)  # fmt: skip


def cup_of(event: Event) -> Cup:
    """The cup that holds this event. A wild event gets the last cup, and so its rivals."""
    return next((cup for cup in CUPS if event in cup.events), CUPS[-1])


def is_won(cup: Cup, progress: Progress) -> bool:
    return cup.stars(progress) >= STARS_TO_GO_ON


def lock_on(cup: Cup, progress: Progress) -> str:
    """What it takes to open this cup, or nothing if it is open."""
    if cup is CUPS[0]:
        return "" if all(number in progress.medals for number in SCHOOL[:-1]) else "Finish School"
    before = [each for each in CUPS[: CUPS.index(cup)] if not each.lesson][-1]
    if not is_won(before, progress):
        return f"Win {STARS_TO_GO_ON} stars in the {before.name}"
    return "" if not cup.lesson or cup.lesson in progress.medals else "Finish School"


def cups_opened(before: Progress, after: Progress) -> list[Cup]:
    return [cup for cup in CUPS if lock_on(cup, before) and not lock_on(cup, after)]


def events_of(part: str) -> list[Event]:
    """The cups' events for the car or for the quadcopter, in their order."""
    return [event for cup in CUPS for event in cup.events if event.part == part]


def is_champion(progress: Progress) -> bool:
    """Whether the last cup has been won, with a star in its last event."""
    return is_won(CUPS[-1], progress) and bool(progress.record(CUPS[-1].events[-1].key).stars)


def wild_event(number: int) -> Event:
    """The endless events after the last cup, from 1. Each is a level higher, up to the highest."""
    return Event(f"wild:{FIRST_WILD_SEED + number}:{min(number, LEVELS[-1])}")


def event_after(event: Event, progress: Progress) -> Event | None:
    """The next event of its cup or, in the wild, the one that has just been opened."""
    events = cup_of(event).events
    if event in events:
        return next(iter(events[events.index(event) + 1 :]), None)
    reached = wild_event(wild_reached(progress))
    return None if reached == event else reached


def wild_reached(progress: Progress) -> int:
    """The first wild event without a star. One star opens the next."""
    number = 1
    while progress.record(wild_event(number).key).stars:
        number += 1
    return number
