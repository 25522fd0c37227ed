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
PREFIX = "daily-"


def daily(date: datetime.date) -> Event:
    return Event(f"wild:{date:%Y%m%d}:{LEVEL}", f"{PREFIX}{date}", counts_every_track=True)


def daily_on(track: Track) -> Event | None:
    """The Daily whose track this is, if any."""
    found = re.fullmatch(rf"wild:([0-9]{{8}}):{LEVEL}", track.name)
    try:
        event = daily(datetime.date.fromisoformat(found[1])) if found else None
    except ValueError:
        return None
    return event if event and event.track.spec == track.spec else None


def daily_learner(logbook: Logbook, event: Event, anew: bool = False) -> LearnerStore:
    """The learner of the present try. `anew` begins another, and leaves that one in the garage."""
    if not anew and (store := learner_for(logbook, event.part)):
        return store
    store = new_learner_for(logbook, event.part, event.part.removeprefix(PREFIX), config_for(Car()))

    def counted(old: Progress) -> Progress:
        record = old.record(event.key)
        return old.with_record(event.key, replace(record, tries=min(record.tries + 1, 1000)))

    logbook.change(counted)
    return store


def result_line(logbook: Logbook, entry: Entry, exam: Score) -> str | None:
    """This exam's result as a line for friends, or None if it does not count."""
    if not (entry.is_eligible and exam.race_time_s):
        return None
    date = entry.event.part.removeprefix(PREFIX)
    tries = logbook.read().record(entry.event.key).tries
    which = f"{date}, try {tries}" if tries > 1 else date
    return (
        f"Corrigo Daily {which}: race time {exam.race_time_s:.2f} s, "
        f"{failures_in_words(exam)}, taught for {entry.spent_s:.0f} s"
    )


def is_daily_learner(logbook: Logbook, store: LearnerStore) -> bool:
    parts = logbook.read().learners
    return any(part.startswith(PREFIX) and name == store.name for part, name in parts.items())
