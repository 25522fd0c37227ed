"""A learner's entry in one event: its clock, and the stars that it has earned."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from corrigo.career.cups import Event
from corrigo.career.teaching_time import TimeTaught, teaching_on
from corrigo.learn.live import Setup
from corrigo.names import VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Star
from corrigo.world.referee import Score

SPELL_S = 30.0
"""After this much teaching, the learner is retrained and examined."""
LEAST_SPELL_S = 3.0
PODIUM = 3
OVERSHOOT_S = 1.5
"""A spell may end this much late, as with a rewind's countdown, and not lose a star for it."""


@dataclass(frozen=True)
class Entry:
    event: Event
    store: LearnerStore
    teaching: TimeTaught = field(default_factory=TimeTaught)

    @classmethod
    def of(cls, event: Event, store: LearnerStore) -> "Entry":
        return cls(event, store, teaching_on(store, event.track))

    @property
    def setup(self) -> Setup:
        """The rounds that are taught here are examined on this track alone."""
        track = self.event.track
        config = self.store.config_or(config_for(VEHICLES[track.spec.vehicle]()))
        return Setup(
            self.store, config, track, exam_tracks=(track,), drills_when_clean=True, thorough=True
        )

    @property
    def left_s(self) -> float:
        left = self.event.clock_s - self.teaching.seconds
        return left if left >= LEAST_SPELL_S else 0.0

    def spell_s(self, mode: str) -> float:
        """How long the next spell of teaching may last. A demonstration may finish its lap.

        Other spells stop at `quick_s` in all, so that none loses the Quick study star by accident.
        """
        if mode == "record":
            return self.left_s
        to_star_s = self.event.quick_s - self.teaching.seconds
        return min(SPELL_S, to_star_s if to_star_s >= LEAST_SPELL_S else self.left_s)

    @property
    def is_quick(self) -> bool:
        return self.teaching.seconds - OVERSHOOT_S <= self.event.quick_s

    @property
    def is_overspent(self) -> bool:
        """Teaching this track in the Workshop can take more time than the clock has."""
        return self.teaching.seconds - OVERSHOOT_S > self.event.clock_s

    def stars(self, exam: Score, place: int | None = None) -> frozenset[Star]:
        """For this exam, and this place in the race. Only a learner that was taught wins any."""
        clean = exam.failures == 0
        earned: dict[Star, bool] = {
            "clean": clean,
            "podium": place is not None and place <= PODIUM,
            "quick-study": clean and self.is_quick,
        }
        fair = self.teaching.counts and not self.is_overspent
        return frozenset(star for star, won in earned.items() if won and fair)

    def start_over(self) -> None:
        """Leave this track's teaching out, which winds the clock back. History can restore it."""
        names = self.teaching.recordings
        self.store.change(lambda old: replace(old, dropped=tuple(sorted({*old.dropped, *names}))))
