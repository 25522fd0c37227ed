"""An exam to watch: all its laps are driven at once, speeded up, while the failures count up."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import pygame

from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError
from corrigo.learn.setup import Setup
from corrigo.run.exam import shown_exam
from corrigo.run.solo import Solos
from corrigo.store.learners.learner import Round
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.fleet import BUMP, draw_bumps, draw_failures, draw_vehicles
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.draw.world.view import View
from corrigo.ui.scenes.backdrop import INNER, LEFT
from corrigo.ui.scenes.cards import BODY_INK
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import ENTER, Hint, Row
from corrigo.world.referee import Score
from corrigo.world.state import TICK_S

SPEED = 6
SKIPPING_FRAME_S = 0.03
LONGEST_NAME = 13
EXPLAINED = {
    "exam": "In an exam it drives alone, lap after lap. Here all the laps run at once, speeded up.",
    "stall": "A stall is three seconds of getting nowhere.",
}


@dataclass
class ExamShow:
    """The laps of an exam, driven at the pace at which they are watched."""

    laps: Solos
    owed_s: float = 0.0

    @classmethod
    def of(cls, setup: Setup, round_: Round | None) -> ExamShow:
        if not round_:
            raise UserError(f"{setup.store.name} has not learnt anything yet.")
        return cls(shown_exam(load_policy(setup.store, round_), setup.track, setup.traffic))

    @property
    def is_going(self) -> bool:
        return len(self.laps.going) > 0

    def advance(self, dt: float, skips: bool = False) -> None:
        self.owed_s += dt * SPEED
        until = time.perf_counter() + (SKIPPING_FRAME_S if skips else 0)
        while self.is_going and (self.owed_s >= TICK_S or time.perf_counter() < until):
            self.owed_s = max(self.owed_s - TICK_S, 0.0)
            self.laps.tick()


def exam_title(name: str) -> str:
    return f"{name}'s exam" if len(name) <= LONGEST_NAME else "Its exam"


def draw_score(canvas: Canvas, y: float, score: Score, is_final: bool) -> float:
    """The failures, large, and the other counts beside them. Gives the y at which that ends."""
    colour = INK.danger if score.failures else INK.good if is_final else INK.text
    used = canvas.text(str(score.failures), (LEFT, y + 30), 72, colour, bold=True) + 14
    laps = int(score.laps + 1e-9)
    words = f"{_plural('failure', score.failures)} in {laps} {_plural('lap', laps)}"
    canvas.text(words, (LEFT + used, y + 18), 22, bold=True)
    kinds = {"crash": score.crashes, "fall": score.falls, "stall": score.stalls}
    if score.bumps or score.passes:
        kinds = {"bump": score.bumps, "pass": score.passes}
    counts = [f"{n} {_plural(kind, n)}" for kind, n in kinds.items() if n or "bump" in kinds]
    lap = [f"{score.mean_lap_s:.1f} s a lap"] if score.mean_lap_s and is_final else []
    facts = ", ".join([*counts, *lap])
    facts = facts if canvas.measure(facts, 17) <= INNER - used else ", ".join(counts)
    ink = BUMP if score.bumps else INK.muted
    canvas.text(facts, (LEFT + used, y + 45), 17, ink, fit=INNER - used)
    return y + 76


def _plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}es" if noun.endswith(("sh", "s")) else f"{noun}s"


class ExamScene(TrackScreen):
    """A lesson's exam, which the best round takes. `then` says what the score leads to."""

    def __init__(
        self, app: App, frame: Frame, setup: Setup, then: Callable[[Score], Debrief]
    ) -> None:
        learner = setup.store.read()
        self._show, self._then = ExamShow.of(setup, learner.best_taught), then
        super().__init__(app, frame, exam_title(setup.store.name))
        self._paint, self._age_s, self._skipping = PAINTS[learner.paint], 0.0, False
        self._seen_at_s = list[float]()
        """When each failure was seen."""
        self._explanation = EXPLAINED["exam"] if app.first_time("exam") else frame.track.spec.about

    @property
    def score(self) -> Score:
        return self._show.laps.score

    def handle(self, event: pygame.Event) -> None:
        self._skipping |= pressed(event, *ENTER) and self._key_delay_s <= 0
        super().handle(event)

    def update(self, dt: float) -> None:
        super().update(dt)
        self._age_s += dt
        self._show.advance(dt, self._skipping)
        unseen = len(self._show.laps.failed_at) - len(self._seen_at_s)
        self._seen_at_s += [self._age_s] * unseen
        if unseen and not self._skipping:
            self.app.sound.play("count")
        if not self._show.is_going and not self.debrief:
            self._finish()

    def draw_on_map(self, canvas: Canvas, view: View) -> None:
        ages_s = [self._age_s - at_s for at_s in self._seen_at_s]
        draw_bumps(canvas, view, self._show.laps.bumped_at)
        draw_failures(canvas, view, self._show.laps.failed_at, ages_s)
        draw_vehicles(canvas, view, self._show.laps, self._paint)

    def draw_body(self, canvas: Canvas, y: float) -> float:
        y = draw_score(canvas, y, now := self.score, not self._show.is_going)
        if not self.debrief:
            done = now.laps / len(self._show.laps.batch.all)
            canvas.gauge(Box(LEFT, y + 4, INNER, 8), done, INK.good)
            canvas.paragraph(self._explanation, Box(LEFT, y + 28, INNER, 120), 19, BODY_INK)
        return y

    def hints(self) -> list[Hint]:
        return super().hints() if self.debrief else [("Enter", "skip"), ("Esc", "leave")]

    def _finish(self) -> None:
        final = self.score
        # This placeholder leaves a way out if `then` raises an error.
        self.show_debrief(Debrief("", [Row("Leave", self.frame.leave)]))
        debrief = self._then(final)
        if final.stalls and self.app.first_time("stall"):
            debrief = replace(debrief, text=f"{EXPLAINED['stall']} {debrief.text}")
        self.show_debrief(debrief)
        self.app.sound.play("stall" if final.failures else "saved")
