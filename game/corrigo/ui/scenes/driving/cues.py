"""The signs and sounds that tell a person when to act: warnings, a drill's handover, a save."""

from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.methods.base import Episode
from corrigo.run.control import Handover
from corrigo.run.loop import Run
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.panels.notices import FAILED, draw_sign
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.sound import Effect
from corrigo.ui.widgets import worded
from corrigo.world.state import ticks

WARNINGS = {
    "steering": "Trouble ahead: {steer}!",
    "speed": "Too fast: slow it down!",
    "stuck": "It is stuck: get it going!",
    "bump": "It will bump: go round!",
    "held up": "There is room: pass it!",
}
SHOWN_S = 0.8
WRECK_S = 0.8


class CueSigns:
    def __init__(self, app: App) -> None:
        self._app, self._lingers_s = app, 0.0
        self._episode: Episode | None = None
        self._sign: tuple[str, Colour] | None = None
        self._flash, self._flash_s = ("", INK.text), 0.0

    @property
    def lingers(self) -> bool:
        """Whether the failure that ended the last clip is still shown."""
        return self._lingers_s > 0

    def flash(self, words: str, colour: Colour, seconds: float = 1.6) -> None:
        """Show this sign for a moment, unless a more urgent one is up."""
        self._flash, self._flash_s = (words, colour), seconds

    def update(self, course: InteractiveTeaching, dt: float) -> None:
        self._flash_s -= dt
        last, self._episode = self._episode, course.collector.episode
        self._lingers_s -= dt
        if last and last is not self._episode and last.caption and not last.given_up:
            self._sign = outcome = _outcome(last)
            if last.failed:
                self._lingers_s = WRECK_S
            elif outcome:
                # The next clip begins at once, beneath this sign.
                self.flash(*outcome, SHOWN_S)
                self._app.sound.play("saved")
        if self.lingers:
            return
        sign, sound = self._wanted(course)
        if sound and sign and not (self._sign and self._sign[1] == sign[1]):
            self._app.sound.play(sound)
        self._sign = sign

    def draw(self, canvas: Canvas) -> None:
        if self._sign or self._flash_s > 0:
            draw_sign(canvas, *self._sign or self._flash)

    def _wanted(
        self, course: InteractiveTeaching
    ) -> tuple[tuple[str, Colour] | None, Effect | None]:
        run, rule = course.run, course.run.rule
        if isinstance(rule, Handover) and rule.ticks_left >= 0:
            return ("Get ready…", INK.learner), "count"
        if isinstance(rule, Handover) and rule.ticks_left > -ticks(SHOWN_S):
            return ("GO! Your turn", INK.person), "go"
        if course.ready and course.method.warns and (words := warning_in(run)):
            return (words, INK.danger), "warn"
        return None, None


def warning_in(run: Run) -> str:
    cause = run.prediction.cause if run.prediction else None
    return worded(WARNINGS[cause], run.world.vehicle) if cause else ""


def _outcome(episode: Episode) -> tuple[str, Colour] | None:
    """The clip's failure, or praise if the person brought the vehicle past its trouble."""
    run = episode.run
    counts = sum((lap.counts for lap in run.referee.finished), run.referee.lap.counts)
    for failure, words in FAILED.items():
        if counts[failure] and episode.failed:
            return words, INK.danger
    saved = counts["takeover"] and run.state.progress > episode.past_m
    return ("Through!", INK.good) if saved else None
