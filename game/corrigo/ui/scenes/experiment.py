"""Leading a participant through an experiment. Nothing else in the game can be reached."""

from collections.abc import Sequence
from functools import partial

from corrigo.career import tips
from corrigo.career.steps import Go
from corrigo.lab.experiment.participant import DEMONSTRATION, Participant
from corrigo.learn.live import Setup
from corrigo.names import METHODS
from corrigo.ui.app import App
from corrigo.ui.scenes.career.director import Director
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.exits import Task
from corrigo.ui.scenes.options.reaction import ReactionTest
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import Row

DEMONSTRATING = (
    "You are in control, and it will copy you. Be as clean as you can, and then as fast."
)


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
        participant, app = self._participant, self.app
        protocol, done = participant.facts.terms.protocol, participant.facts.done
        part = next((part for part in participant.parts if participant.left_s(part)), None)
        if "instructions" not in done:
            self._say(
                "Welcome", protocol.instructions, Row("Begin", partial(self._done, "instructions"))
            )
        elif protocol.practice_seconds and "practice" not in done:
            setup = participant.setup(DEMONSTRATION)
            text = f"{setup.config.vehicle.words.how} Nothing is recorded yet."
            self._run("Practice", text, "practise", setup, protocol.practice_seconds, "practice")
        elif protocol.reaction_test and "reaction" not in done:
            measured = partial(self._done, "reaction")
            text = "For ten seconds, press Left or Right as soon as that arrow appears."
            self._say(
                "Reaction test", text, Row("Begin", lambda: app.push(ReactionTest(app, measured)))
            )
        elif part:
            participant.begin(part)
            play = METHODS["bc" if part == DEMONSTRATION else part].play
            assert play
            title = f"Part {participant.parts.index(part) + 1} of {len(participant.parts)}"
            text = DEMONSTRATING if play.name == "record" else tips.BRIEFINGS[play.name]
            self._run(title, text, play.name, participant.setup(part), participant.left_s(part))
        else:
            participant.finish()
            self._say(
                "Thank you",
                f"That is all. The result is in {participant.out.name}.",
                Row("Close", app.show),
            )

    def _say(self, title: str, text: str, row: Row) -> None:
        self.app.show(TrackScreen(self.app, self.frame, title, Debrief(text, [row])))

    def _done(self, *steps: str) -> None:
        self._participant.mark_done(*steps)
        self.go_on()

    def _run(
        self, title: str, text: str, mode: str, setup: Setup, seconds: float, *steps: str
    ) -> None:
        go = Go(title, text, mode, setup, seconds=seconds, clock_s=seconds)
        task = Task(go, partial(self._done, *steps), None, self.app.show, is_locked=True)
        self.app.show(Drive(self.app, setup, mode, task))
