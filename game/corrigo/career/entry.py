"""A learner's entry in one event: its clock, its spells of teaching, and its stars."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from corrigo.career.championship import with_trophy
from corrigo.career.corner_practice import CornerPractice, Stopwatch
from corrigo.career.cups import Event, cup_of
from corrigo.career.race import Race
from corrigo.career.steps import DriveStep
from corrigo.career.teaching_time import TimeTaught, seconds_behind, teaching_on
from corrigo.learn.config import Limits
from corrigo.learn.modes import play_mode
from corrigo.learn.setup import Setup
from corrigo.names import EXAM_LAPS, VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.learner import Learner, Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import OWN, Logbook, Star
from corrigo.world.referee import Score

LEAST_SPELL_S = 3.0
PODIUM = 3
OVERSHOOT_S = 1.5
"""A spell may run over by this long, as in a rewind's countdown, without losing a star."""
MOST_BUMPS = 4
"""A clean exam has at most this many bumps. In traffic it also needs a pass every two laps."""


@dataclass(frozen=True)
class Entry:
    event: Event
    store: LearnerStore
    teaching: TimeTaught = field(default_factory=TimeTaught)
    """The teaching on this track that the learner's next round would learn from."""
    round: Round | None = None
    """The round that takes the exam and races: the newest, unless that has trained alone."""
    taught_s: float = 0.0
    """The teacher time that this round has had here. Stars and the Daily's line go by it."""

    @classmethod
    def of(cls, event: Event, store: LearnerStore) -> Entry:
        track = None if event.counts_every_track else event.track
        round_ = cls.round_of(store.read())
        taught_s = seconds_behind(store, round_, track) if round_ else 0.0
        return cls(event, store, teaching_on(store, track), round_, taught_s)

    @staticmethod
    def round_of(learner: Learner) -> Round | None:
        newest = learner.newest
        return learner.best_taught if newest and newest.is_finetuned else newest

    @property
    def setup(self) -> Setup:
        track = self.event.track
        config = self.store.config_or(config_for(VEHICLES[track.spec.vehicle]()))
        return Setup(
            self.store, config, track, exam_laps=EXAM_LAPS,
            is_examined_here=True, stops_when_clean=False, thorough=True, imitation_only=True,
        ).with_traffic(self.event.traffic)  # fmt: skip

    @property
    def spent_s(self) -> float:
        """The time that the clock has run, including spells that are yet to be learnt."""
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
        if not self.is_clean(exam):
            return "correct", "drill", "record", "dagger"
        return "record", "correct", "drill", "dagger"

    def spell(self, mode: str, briefing: str = "") -> DriveStep:
        """The next spell of teaching: a lap, or clips without end. A demonstration ends its lap.

        Other spells stop at `quick_s` in all, so that none loses the Quick study star by accident.
        """
        (play, method), limits = play_mode(mode), Limits(laps=1, seconds=self.left_s)
        if method.needs_policy:
            to_star_s = self.event.quick_s - self.spent_s
            limits = Limits(seconds=to_star_s if to_star_s >= LEAST_SPELL_S else self.left_s)
        return DriveStep(play.title, briefing, mode, self.setup, limits, clock_s=self.left_s)

    def corner(self, watch: Stopwatch, briefing: str = "") -> DriveStep:
        """A set of tries at a corner. Only in the Daily does that run the clock."""
        clock_s = self.left_s if self.event.counts_every_track else None
        method = CornerPractice(watch)
        limits, goal = Limits(seconds=clock_s or math.inf, sets=1), watch.corner.name.capitalize()
        return DriveStep(
            goal, briefing, "drill", self.setup, limits, clock_s=clock_s, method=method
        )

    def practice(self) -> DriveStep:
        """A lap that teaches nothing, and so does not run the clock."""
        return DriveStep("Practise", "", "practise", self.setup, Limits(laps=1))

    def is_clean(self, exam: Score) -> bool:
        passes = not self.event.traffic or exam.passes >= exam.laps / 2
        return not exam.failures and exam.bumps <= MOST_BUMPS and passes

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

    def enter_exam(self, logbook: Logbook, exam: Score, time_s: float | None) -> None:
        """Keep its time and its stars at once, so that leaving loses nothing."""
        stars: list[Star] = ["clean", "quick-study"] if self.is_quick else ["clean"]
        self._enter(logbook, time_s, stars if self.is_clean(exam) else [])

    def enter_race(self, logbook: Logbook, race: Race) -> None:
        """Keep the race's mean lap time, its star and its points."""
        if not ((time_s := race.own.time_s) and self.is_eligible):
            return
        self._enter(logbook, time_s / race.laps, ["podium"] if race.place <= PODIUM else [])
        order = tuple(OWN if racer is race.own else racer.name for racer in race.order)
        cup = cup_of(self.event)
        logbook.change(lambda old: with_trophy(cup, old.with_order(self.event.key, order)))

    def keep_first(self, recordings: int) -> None:
        """Undo the teaching after this many recordings. History can restore it."""
        self._drop(self.store.read().recordings[recordings:])

    def start_over(self) -> None:
        """Leave this track's teaching out, which winds the clock back. History can restore it."""
        self._drop(self.teaching.recordings)

    def _enter(self, logbook: Logbook, lap_s: float | None, stars: list[Star]) -> None:
        if self.is_eligible:
            logbook.change(lambda old: old.with_result(self.event.key, lap_s, frozenset(stars)))

    def _drop(self, names: Sequence[str]) -> None:
        """Drop these recordings, and go back to the last round that learnt from none of them."""

        def without(old: Learner) -> Learner:
            new = replace(old, dropped=tuple(sorted({*old.dropped, *names})))
            intact = [each.round for each in new.rounds if not new.is_undone(each)]
            return replace(new, chosen=intact[-1] if intact else None)

        self.store.change(without)
