"""A player's way through a lesson. Each step is made from the disk, so any can be resumed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from msgspec.structs import replace

from corrigo.career.drivers import career_learner, is_taught, learner_for, new_learner_for
from corrigo.career.steps import Step
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, Logbook, Medal, Progress
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track


@dataclass(frozen=True)
class Lesson:
    number: int
    title: str
    goal: str
    key: str
    """The name of its track, as `--track` takes it."""
    steps: Sequence[Callable[[Attempt], Step]]
    retry_at: int = 0
    """The step that another try goes back to."""
    after: int | None = None
    """The lesson whose medal opens this one."""
    part: str = CAR_SLOT
    """The career's learner that is taught, unless the lesson has `own_learners`."""
    own_learners: tuple[str, ...] = ()
    """The learners that exist only for this lesson, such as twins. Each try makes them anew."""
    shown_at: int | None = None
    """The step at which its learner is shown its first lap."""
    sensor: str | None = None
    traffic: int = 0

    @cached_property
    def track(self) -> Track:
        return load_track(self.key)


def lock_on_lesson(lesson: Lesson, logbook: Logbook) -> str:
    """What it takes to open this lesson, or nothing if it is open."""
    if lesson.after and lesson.after not in logbook.read().medals:
        return f"Finish lesson {lesson.after}"
    needs_a_lap = lesson.shown_at is None and not is_taught(learner_for(logbook, CAR_SLOT))
    return "Finish lesson 1" if needs_a_lap else ""


class Attempt:
    def __init__(self, logbook: Logbook, lesson: Lesson) -> None:
        self.logbook, self.lesson, self.wrong_answers = logbook, lesson, 0
        at = min(logbook.read().steps.get(lesson.number, 0), len(lesson.steps) - 1)
        if at and all(learner_for(logbook, part) for part in lesson.own_learners):
            self._go_to(at)
        else:
            self.start_over()

    def start_over(self, at: int = 0) -> None:
        """The lesson's own learners are made anew. The old ones stay in the garage."""
        vehicle = VEHICLES[self.lesson.track.spec.vehicle]()
        for part in self.lesson.own_learners if not at else ():
            if not (store := learner_for(self.logbook, part)) or is_taught(store):
                new_learner_for(self.logbook, part, part, config_for(vehicle, self.lesson.sensor))
        self.wrong_answers = 0
        self._go_to(at)

    def store(self, part: str = "") -> LearnerStore:
        return career_learner(
            self.logbook, part or next(iter(self.lesson.own_learners), self.lesson.part)
        )

    def setup(self, part: str = "") -> Setup:
        track, store = self.lesson.track, self.store(part)
        setup = Setup(store, store.read().config, track, is_examined_here=True, imitation_only=True)
        return setup.with_traffic(self.lesson.traffic)

    def setups(self) -> list[Setup]:
        return [self.setup(part) for part in self.lesson.own_learners or (self.lesson.part,)]

    def step(self) -> Step:
        """The step to show. It goes back to the first lap if the learner has no round."""
        shown_at = self.lesson.shown_at
        if shown_at is not None and self.at > shown_at and not self.store().read().rounds:
            self._go_to(shown_at)
        return self.lesson.steps[self.at](self)

    def advance(self) -> None:
        self._go_to(self.at + 1)

    def finish(self, medal: Medal | None) -> None:
        """Keep the best medal so far. With no medal, the lesson will reopen at `retry_at`."""
        number = self.lesson.number

        def finished(old: Progress) -> Progress:
            steps = {n: done for n, done in old.steps.items() if n != number}
            if not medal:
                return replace(old, steps=steps | {number: self.lesson.retry_at})
            best = max(medal, old.medals.get(number, medal), key=get_args(Medal).index)
            return replace(old, medals=old.medals | {number: best}, steps=steps)

        self.logbook.change(finished)

    def _go_to(self, at: int) -> None:
        self.at, number = at, self.lesson.number
        self.logbook.change(lambda old: replace(old, steps=old.steps | {number: at}))
