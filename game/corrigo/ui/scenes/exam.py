"""An exam to watch: all its laps are driven at once, speeded up, while the failures count up."""

import time
from collections.abc import Callable
from dataclasses import replace

import pygame

from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError
from corrigo.learn.setup import Setup
from corrigo.run.exam import shown_exam
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.fleet import draw_failures, draw_vehicles
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.draw.world.view import View
from corrigo.ui.scenes.backdrop import INNER, LEFT
from corrigo.ui.scenes.cards import BODY_INK
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import ENTER, Row
from corrigo.world.referee import Score
from corrigo.world.state import TICK_S

SPEED = 4
SKIPPING_FRAME_S = 0.03
LONGEST_NAME = 13
EXPLAINED = {
    "exam": "In an exam it drives alone, lap after lap. Here all the laps run at once, "
    "four times as fast.",
    "round": "Each time that it learns, that is a new round. Its best round takes the exam.",
    "stall": "A stall is three seconds of getting nowhere.",
}


class ExamScene(TrackScreen):
    """The learner's best round takes it. `then` says what the score leads to."""

    def __init__(
        self,
        app: App,
        frame: Frame,
        setup: Setup,
        then: Callable[[Score], Debrief],
        seen: bool = False,
    ) -> None:
        """An exam that has just been `seen` is skipped through."""
        learner, name = setup.store.read(), setup.store.name
        if not (best := learner.best_taught if setup.imitation_only else learner.best):
            raise UserError(f"{name} has not learnt anything yet.")
        super().__init__(app, frame, f"{name}'s exam" if len(name) <= LONGEST_NAME else "Its exam")
        self._exam, self._then = shown_exam(load_policy(setup.store, best), frame.track), then
        self._round, self._paint = best.round, PAINTS[learner.paint]
        self._owed_s, self._age_s, self._skipping = 0.0, 0.0, seen
        self._seen_at_s = list[float]()
        """When each failure was seen."""
        idea = (
            "exam"
            if app.first_time("exam")
            else "round"
            if best.round > 1 and app.first_time("round")
            else ""
        )
        self._explanation = EXPLAINED.get(idea, "")

    @property
    def score(self) -> Score:
        return self._exam.score

    @property
    def _going(self) -> bool:
        return len(self._exam.going) > 0

    def handle(self, event: pygame.Event) -> None:
        self._skipping |= pressed(event, *ENTER) and self._deaf_s <= 0
        super().handle(event)

    def update(self, dt: float) -> None:
        super().update(dt)
        self._age_s, self._owed_s = self._age_s + dt, self._owed_s + dt * SPEED
        until = time.perf_counter() + (SKIPPING_FRAME_S if self._skipping else 0)
        while self._going and (self._owed_s >= TICK_S or time.perf_counter() < until):
            self._owed_s = max(self._owed_s - TICK_S, 0.0)
            self._exam.tick()
        unseen = len(self._exam.failed_at) - len(self._seen_at_s)
        self._seen_at_s += [self._age_s] * unseen
        if unseen and not self._skipping:
            self.app.sound.play("count")
        if not self._going and not self.debrief:
            self._finish()

    def draw_on_map(self, canvas: Canvas, view: View) -> None:
        ages_s = [self._age_s - at_s for at_s in self._seen_at_s]
        draw_failures(canvas, view, self._exam.failed_at, ages_s)
        draw_vehicles(canvas, view, self._exam, self._paint)

    def draw_body(self, canvas: Canvas, y: float) -> float:
        now = self.score
        colour = INK.danger if now.failures else INK.text if self._going else INK.good
        used = canvas.text(str(now.failures), (LEFT, y + 30), 72, colour, bold=True) + 14
        laps = int(now.laps + 1e-9)
        words = f"failure{'s' * (now.failures != 1)} in {laps} lap{'s' * (laps != 1)}"
        canvas.text(words, (LEFT + used, y + 18), 22, bold=True)
        kinds = {"crash": now.crashes, "fall": now.falls, "stall": now.stalls}
        counts = [
            f"{n} {kind}{('e' * (kind == 'crash') + 's') * (n != 1)}"
            for kind, n in kinds.items()
            if n
        ]
        lap = [f"{now.mean_lap_s:.1f} s a lap"] if now.mean_lap_s and not self._going else []
        facts = ", ".join([f"Round {self._round}", *counts, *lap])
        if canvas.measure(facts, 17) > INNER - used:
            facts = ", ".join(counts)
        canvas.text(facts, (LEFT + used, y + 45), 17, INK.muted, fit=INNER - used)
        if not self.debrief:
            canvas.gauge(
                Box(LEFT, y + 80, INNER, 8), now.laps / len(self._exam.batch.all), INK.good
            )
            canvas.paragraph(self._explanation, Box(LEFT, y + 104, INNER, 120), 19, BODY_INK)
        return y + 76

    def hints(self) -> list[tuple[str, str]]:
        return super().hints() if self.debrief else [("Enter", "skip"), ("Esc", "leave")]

    def _finish(self) -> None:
        final = self.score
        # Until there is a real one, so that an error in `then` leaves a way out.
        self.show_debrief(Debrief("", [Row("Leave", self.frame.leave)]))
        debrief = self._then(final)
        if final.stalls and self.app.first_time("stall"):
            debrief = replace(debrief, text=f"{EXPLAINED['stall']} {debrief.text}")
        self.show_debrief(debrief)
        self.app.sound.play("stall" if final.failures else "saved")
