"""A player's way through a lesson. Each step is made from the disk, so any can be resumed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from msgspec.structs import replace

from corrigo.career.steps import Step
from corrigo.learn.live import Setup
from corrigo.names import VEHICLES
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import free_name, named
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Medal, Progress, progress_file
from corrigo.tracks.catalog import load_track


@dataclass(frozen=True)
class Lesson:
    number: int
    title: str
    goal: str
    track: str
    parts: tuple[str, ...]
    """The learners that it makes. Each is named after its part, if that name is free."""
    steps: Sequence[Callable[["Attempt"], Step]]
    borrows: str = ""
    """The learner of an earlier lesson that it goes on from."""
    lends: str = ""
    """What later lessons call its learner, once it is finished."""
    shown_at: int | None = None
    """The step at which its new learner is shown a lap."""
    sensor: str | None = None


def learner_playing(home: Home, progress: Progress, part: str) -> LearnerStore | None:
    """The learner that plays this part, if it is still there and has been shown something."""
    if part not in progress.learners:
        return None
    store = named(home, progress.learners[part])
    learner = store.try_read()
    return store if learner and learner.kept else None


def is_open(home: Home, progress: Progress, lesson: Lesson) -> bool:
    return not lesson.borrows or learner_playing(home, progress, lesson.borrows) is not None


class Attempt:
    """Progress is kept in memory as well, so a lesson goes on when it cannot be saved."""

    def __init__(self, home: Home, progress: Progress, lesson: Lesson) -> None:
        self.home, self.progress, self.lesson = home, progress, lesson
        self._changes: list[Callable[[Progress], Progress]] = []
        self.at = min(progress.steps.get(lesson.number, 0), len(lesson.steps) - 1)
        if self.at and all(part in progress.learners for part in lesson.parts):
            self._go_to(self.at)
        else:
            self.start_over()

    def start_over(self) -> None:
        """With new learners. The old ones stay in the garage."""
        names = {part: free_name(self.home, part).name for part in self.lesson.parts}
        self._change(lambda old: replace(old, learners=old.learners | names))
        self._go_to(0)

    def store(self, part: str = "") -> LearnerStore:
        part = part or self.lesson.borrows or self.lesson.parts[0]
        return named(self.home, self.progress.learners[part])

    def setup(self, part: str = "") -> Setup:
        track, store = load_track(self.lesson.track), self.store(part)
        new = config_for(VEHICLES[track.spec.vehicle](), self.lesson.sensor)
        return Setup(store, store.config_or(new), track)

    def taught(self) -> list[LearnerStore]:
        """The lesson's learners that have anything to learn from."""
        parts = (*self.lesson.parts, self.lesson.borrows)
        return [
            store for part in parts if (store := learner_playing(self.home, self.progress, part))
        ]

    def step(self) -> Step:
        """If the learner has lost its driving, or was never shown any, that is asked for again."""
        shown_at = self.lesson.shown_at
        if shown_at is not None and self.at > shown_at and not self._has_round():
            self._go_to(shown_at)
        return self.lesson.steps[self.at](self)

    def _has_round(self) -> bool:
        learner = self.store().try_read()
        return bool(learner and learner.rounds)

    def advance(self) -> None:
        self._go_to(self.at + 1)

    def award(self, medal: Medal, following: int | None, borrowers: Sequence[int]) -> None:
        """The lesson is over. A better medal stays. Lessons that borrow its learner begin anew."""
        number, lends = self.lesson.number, self.lesson.lends
        lent = {lends: self.store().name} if lends else {}

        def finished(old: Progress) -> Progress:
            best = max(medal, old.medals.get(number, medal), key=get_args(Medal).index)
            steps = {n: done for n, done in old.steps.items() if n not in (number, *borrowers)}
            learners, medals = old.learners | lent, old.medals | {number: best}
            return replace(old, medals=medals, steps=steps, learners=learners, last=following)

        self._change(finished)

    def save(self) -> None:
        """Only the changes are applied, so another copy of the game loses none of its own."""

        def changed(progress: Progress) -> Progress:
            for change in self._changes:
                progress = change(progress)
            return progress

        progress_file(self.home).change(changed)
        self._changes.clear()

    def _go_to(self, at: int) -> None:
        self.at, number = at, self.lesson.number
        self._change(lambda old: replace(old, steps=old.steps | {number: at}, last=number))

    def _change(self, how: Callable[[Progress], Progress]) -> None:
        self.progress = how(self.progress)
        self._changes.append(how)
