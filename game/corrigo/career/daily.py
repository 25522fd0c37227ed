"""The Daily: the date picks a wild track, and everyone has a new learner and the same time."""

import datetime
import re

from msgspec.structs import replace

from corrigo.career.cups import Event
from corrigo.career.drivers import learner_for, new_learner_for
from corrigo.career.entry import Entry
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Logbook, Progress
from corrigo.tracks.track import Track
from corrigo.world.referee import Score, failures_in_words
from corrigo.world.vehicles.car import Car

LEVEL = 4


def daily(date: datetime.date) -> Event:
    return Event(f"wild:{date:%Y%m%d}:{LEVEL}", f"daily-{date}")


def daily_on(track: Track) -> Event | None:
    """The Daily that had this track, if one had."""
    found = re.fullmatch(rf"wild:([0-9]{{8}}):{LEVEL}", track.name)
    try:
        event = daily(datetime.date.fromisoformat(found[1])) if found else None
    except ValueError:
        return None
    return event if event and event.track.spec == track.spec else None


def daily_learner(logbook: Logbook, event: Event, anew: bool = False) -> LearnerStore:
    """The learner of the present try, which is named and painted after the player's driver.

    Earlier tries stay in the garage.
    """
    if not anew and (store := learner_for(logbook, event.part)):
        return store
    store = new_learner_for(
        logbook, event.part, event.part.removeprefix("daily-"), config_for(Car())
    )

    def counted(old: Progress) -> Progress:
        record = old.record(event.key)
        return old.with_record(event.key, replace(record, tries=min(record.tries + 1, 1000)))

    logbook.change(counted)
    return store


def result_line(entry: Entry, exam: Score, tries: int) -> str:
    """A line to send to friends. It says which try it was, unless it was the first."""
    date, time = entry.event.part.removeprefix("daily-"), exam.race_time_s
    return (
        f"Corrigo Daily {date}{f', try {tries}' * (tries > 1)}: "
        f"{f'race time {time:.2f} s' if time else 'did not finish'}, "
        f"{failures_in_words(exam)}, taught for {entry.teaching.seconds:.0f} s"
    )


def is_daily_learner(logbook: Logbook, store: LearnerStore) -> bool:
    parts = logbook.read().learners
    return any(part.startswith("daily-") and name == store.name for part, name in parts.items())
