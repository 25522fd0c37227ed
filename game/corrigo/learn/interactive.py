"""A course in the window: what a person can do in it besides driving, and what they are shown."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError, describe
from corrigo.learn.analysis.mended import FINDING_MENDED, Mended, find_mended
from corrigo.learn.config import Limits, TeachingConfig
from corrigo.learn.course import Course
from corrigo.learn.executors import Executor, Job, Work
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.base import Method, Starts
from corrigo.learn.setup import Setup
from corrigo.run.control import teacher_drives
from corrigo.run.exam import Report
from corrigo.run.loop import Run
from corrigo.store.learners.learner import Round
from corrigo.store.lines import Erased
from corrigo.tracks.track import Track
from corrigo.world.physics import world_of
from corrigo.world.state import ticks

ERASE_S = 5.0
READ_AHEAD_S = 5.0


class InteractiveTeaching(Course):
    """An open-ended course with a person as its teacher. The driving scene ticks and draws it."""

    def __init__(
        self, setup: Setup, method: Method, person: Teacher, executor: Executor, limits: Limits
    ) -> None:
        self.store, self._erased = setup.store, list[Erased]()
        self.mended: Mended | None = None
        """A corner that the last round has mended, until it has been shown."""
        self.when_fitted: Callable[[], None] | None = None
        """If this is set, each new round calls it, and no mended corner is sought."""
        world = world_of(setup.track, setup.store.config_or(setup.config).vehicle)
        self._last_run = Run(world, setup.start or world.at_rest(0, 0), teacher_drives)
        self._erased_in, self._ticks = self._last_run, 0
        starts: Starts | None = {setup.track.spec: setup.start} if setup.start else None
        teaching = replace(setup.teaching(method), limits=limits)
        super().__init__(setup.pupil(), teaching, person, executor, starts, setup.pinned)

    @property
    def ready(self) -> bool:
        """Whether an episode is under way."""
        return self.collector.episode is not None

    @property
    def run(self) -> Run:
        """The run to show: that of the episode under way, or else of the last one."""
        return self.collector.episode.run if self.collector.episode else self._last_run

    @property
    def track(self) -> Track:
        return self.run.world.track

    @property
    def mode(self) -> str:
        assert self.method.play
        return self.method.play.name

    @property
    def round(self) -> int:
        """The number of the round that is being taught, or 0 if none drives."""
        return self.collector.round.round if self.collector.round else 0

    def tick(self) -> None:
        self._last_run, self._ticks = self.run, self._ticks + 1
        try:
            super().tick()
        except (OSError, UserError) as error:
            self.problem = f"Recording has stopped, and what came before is safe. {describe(error)}"
        is_due = self._ticks % ticks(READ_AHEAD_S) == 0 and self.collector.recordings
        if is_due and not self.job and isinstance(self.pupil, LearnerTrainer):
            self._submit("", partial(read_ahead, self.pupil, self.teaching))

    def on_fitted(self, round_: Round) -> None:
        def note(job: Job) -> None:
            self.mended = job.result

        if self.when_fitted:
            self.when_fitted()
        elif self.round and not self.is_over:
            self._submit(
                FINDING_MENDED, partial(find_mended, LearnerTrainer(self.store), self.round), note
            )

    def erase(self) -> None:
        """Take the labels of the last five seconds out."""
        if self._erased_in is not self.run:
            self._erased_in, self._erased = self.run, []
        self._erased.append(Erased(max(self.run.ticks - ticks(ERASE_S), 0), self.run.ticks))
        self.run.tell(self._erased[-1])

    def unerase(self) -> bool:
        """Undo the last erasure in this run, if there is one."""
        if not (self._erased and self._erased_in is self.run):
            return False
        erased = self._erased.pop()
        self.run.tell(Erased(erased.first, erased.end, undo=True))
        return True

    def give_up(self) -> None:
        """End this try as a failure would, so that none of it is learnt and another follows."""
        if self.collector.episode and self.run.ticks:
            self.run.tell(Erased(0, self.run.ticks))
            self.collector.episode.given_up = True

    def _submit(self, title: str, work: Work, then: Callable[[Job], None] | None = None) -> None:
        self.executor.submit(Job(title, work, self.store, then))


def read_ahead(trainer: LearnerTrainer, teaching: TeachingConfig, report: Report) -> None:
    """Sense what has been driven so far, so that only the fitting is left when the lap ends."""
    with suppress(UserError, OSError):
        trainer.dataset(teaching).samples(teaching.recipe)
