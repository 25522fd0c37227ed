"""A learner's entry in one event: its clock, its spells of teaching, and its stars."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from corrigo.career.cups import Event
from corrigo.career.race import Race
from corrigo.career.steps import DriveStep
from corrigo.career.teaching_time import TimeTaught, seconds_behind, teaching_on
from corrigo.learn.config import Limits
from corrigo.learn.modes import play_mode
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Logbook, Star
from corrigo.world.referee import Score

SPELL_S = 30.0
"""After this much teaching, the learner is retrained and examined."""
LEAST_SPELL_S = 3.0
PODIUM = 3
OVERSHOOT_S = 1.5
"""A spell may run over by this long, as in a rewind's countdown, without losing a star."""


@dataclass(frozen=True)
class Entry:
    event: Event
    store: LearnerStore
    teaching: TimeTaught = field(default_factory=TimeTaught)
    """The teaching on this track that the learner's next round would learn from."""
    round: Round | None = None
    """The round that takes the exam and races. It is never one that has trained alone."""
    taught_s: float = 0.0
    """The teacher time that this round has had here. Stars and the Daily's line go by it."""

    @classmethod
    def of(cls, event: Event, store: LearnerStore) -> "Entry":
        track, best = None if event.counts_every_track else event.track, store.read().best_taught
        taught_s = seconds_behind(store, best, track) if best else 0.0
        return cls(event, store, teaching_on(store, track), best, taught_s)

    @property
    def setup(self) -> Setup:
        track = self.event.track
        config = self.store.config_or(config_for(VEHICLES[track.spec.vehicle]()))
        return Setup(
            self.store, config, track,
            is_examined_here=True, stops_when_clean=False, thorough=True, imitation_only=True,
        )  # fmt: skip

    @property
    def spent_s(self) -> float:
        """The time that the clock has run, including spells that gave no better round."""
        return max(self.taught_s, self.teaching.seconds)

    @property
    def left_s(self) -> float:
        left = self.event.clock_s - self.spent_s
        return left if left >= LEAST_SPELL_S else 0.0

    def ways_to_teach(self, exam: Score | None) -> tuple[str, ...]:
        """The modes that are open, with the one that suits this exam first."""
        if not self.left_s:
            return ()
        if not exam:
            return ("record",)
        if exam.failures:
            return "correct", "drill", "record", "dagger"
        return "record", "correct", "drill", "dagger"

    def spell(self, mode: str, briefing: str = "") -> DriveStep:
        """The next spell of teaching: a lap, or a set of clips. A demonstration may finish its lap.

        Other spells stop at `quick_s` in all, so that none loses the Quick study star by accident.
        """
        (play, method), seconds = play_mode(mode), self.left_s
        if method.needs_policy:
            to_star_s = self.event.quick_s - self.spent_s
            seconds = min(SPELL_S, to_star_s if to_star_s >= LEAST_SPELL_S else seconds)
        limits = Limits(laps=1, seconds=seconds, sets=1)
        return DriveStep(play.title, briefing, mode, self.setup, limits, clock_s=self.left_s)

    def practice(self) -> DriveStep:
        """A lap that teaches nothing, and so does not run the clock."""
        return DriveStep("Practise", "", "practise", self.setup, Limits(laps=1))

    def is_ready_to_race(self, exam: Score) -> bool:
        return not exam.failures and self.teaching.counts

    @property
    def is_quick(self) -> bool:
        return self.taught_s - OVERSHOOT_S <= self.event.quick_s

    @property
    def is_overspent(self) -> bool:
        """Whether it has had more teaching than the clock allows, as it can in the Workshop."""
        return self.taught_s - OVERSHOOT_S > self.event.clock_s

    @property
    def is_eligible(self) -> bool:
        """Only a learner that was taught here, and within the clock, wins anything."""
        return self.teaching.counts and not self.is_overspent

    def stars(self, exam: Score, place: int | None = None) -> frozenset[Star]:
        """The stars for this exam, and for this place in the race."""
        clean = exam.failures == 0
        earned: dict[Star, bool] = {
            "clean": clean,
            "podium": place is not None and place <= PODIUM,
            "quick-study": clean and self.is_quick,
        }
        return frozenset(star for star, won in earned.items() if won and self.is_eligible)

    def enter_result(self, logbook: Logbook, exam: Score, race: Race) -> frozenset[Star]:
        """Keep the race's time and the stars that have been won, and give those stars."""
        stars = self.stars(exam, race.place if race.own.race_time_s else None)
        logbook.change(lambda old: old.with_result(self.event.key, race.own.race_time_s, stars))
        return stars

    def start_over(self) -> None:
        """Leave this track's teaching out, which winds the clock back. History can restore it."""
        names = self.teaching.recordings
        self.store.change(
            lambda old: replace(old, dropped=tuple(sorted({*old.dropped, *names})), chosen=None)
        )
