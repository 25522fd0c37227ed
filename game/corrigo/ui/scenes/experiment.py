"""Leading a participant through an experiment. Nothing else in the game can be reached."""

from collections.abc import Sequence
from functools import partial

from corrigo.career.steps import DriveStep
from corrigo.lab.experiment.participant import DEMONSTRATION, Participant, ReactionStep
from corrigo.learn.setup import Setup
from corrigo.ui.app import App
from corrigo.ui.scenes.career.director import Director
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.exits import DriveTask
from corrigo.ui.scenes.options.reaction import ReactionTest
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import Row


class ExperimentDirector(Director):
    def __init__(self, app: App, participant: Participant) -> None:
        track = participant.setup(DEMONSTRATION).track
        super().__init__(
            app, Frame(track, f"Participant {participant.facts.participant}", app.show)
        )
        self._participant, app.takes_files = participant, False

    def setups(self) -> Sequence[Setup]:
        found = map(self._participant.setup, self._participant.parts)
        return [setup for setup in found if setup.store.exists()]

    def present(self) -> None:
        app, (step, name) = self.app, self._participant.next_step()
        done = partial(self._done, name)
        if isinstance(step, DriveStep):
            task = DriveTask(step, done, None, app.show, is_locked=True)
            app.show(Drive(app, step.setup, step.mode, task))
            return
        row = Row("Begin", done) if name else Row("Close", app.show)
        if isinstance(step, ReactionStep):
            row = Row("Begin", lambda: app.push(ReactionTest(app, done)))
        app.show(TrackScreen(app, self.frame, step.title, Debrief(step.text, [row])))

    def _done(self, name: str | None) -> None:
        if name:
            self._participant.mark_done(name)
        self.go_on()
