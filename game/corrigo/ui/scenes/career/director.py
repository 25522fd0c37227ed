"""What lessons, events and experiments share: a run, the wait for training, and what is next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from corrigo.career.steps import DriveStep
from corrigo.learn.analysis.mended import FINDING_MENDED, Mended, find_mended
from corrigo.learn.executors import Job
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.modes import play_mode
from corrigo.learn.setup import Setup
from corrigo.ui.app import App
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.exits import DriveTask
from corrigo.ui.scenes.track_screen import Frame, Waiting
from corrigo.ui.widgets import Row


class Director(ABC):
    """Leads from scene to scene. `go_on` works out from the disk what comes next."""

    def __init__(self, app: App, frame: Frame) -> None:
        self.app, self.frame = app, frame

    @abstractmethod
    def setups(self) -> Sequence[Setup]: ...

    @abstractmethod
    def present(self) -> None:
        """Show what comes next. It is called once the trainer has finished."""

    def way_out(self) -> list[Row]:
        return [Row("Leave", self.frame.leave)]

    def go_on(self) -> None:
        self.wait(self.present)
        for setup in self.setups():
            setup.catch_up(self.app.executor)

    def wait(self, then: Callable[[], None]) -> None:
        """Close any run, wait until the trainer has learnt all of it, and call `then`."""
        waiting = Waiting(self.app, self.frame, [setup.store for setup in self.setups()], then)
        waiting.way_out = self.way_out()
        self.app.show(waiting)
        self.app.save_progress()

    def drive(
        self, step: DriveStep, done: Callable[[], None], again: Callable[[], None] | None
    ) -> None:
        """Show a run, and call `done` as it ends. Then show any corner that it has mended."""
        app, store = self.app, step.setup.store
        old = store.read().newest

        def end() -> None:
            done()
            if old and play_mode(step.mode)[1].labels:
                self.wait(partial(look_for_mended, old.round))
            else:
                self.go_on()

        def look_for_mended(number: int) -> None:
            job = Job(FINDING_MENDED, partial(find_mended, LearnerTrainer(store), number), store)
            self.wait(lambda: show(job.result))
            app.executor.submit(job)

        def show(mended: Mended | None) -> None:
            if mended:
                app.show(BeforeAfter(app, mended, store.read(), self.go_on))
            else:
                self.go_on()

        app.show(Drive(app, step.setup, step.mode, DriveTask(step, end, again, self.frame.leave)))
