"""The ten-second test of the player's reaction time."""

import random
import statistics
from collections.abc import Callable

import pygame

from corrigo.store.settings import Button
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.cards import frame
from corrigo.ui.widgets import arrow, hint_bar

TEST_S = 10.0
WAIT_S = (0.6, 1.3)
PLAUSIBLE_S = (0.1, 1.0)
MIN_ANSWERS = 3


class ReactionTest(Scene):
    """The person answers left or right, as in steering. The median correct time is kept."""

    covers = False

    def __init__(self, app: App, measured: Callable[[], None] = lambda: None) -> None:
        self._app, self._measured = app, measured
        self._rng = random.Random(app.next_seed())
        self._clock_s, self._answers = 0.0, list[float]()
        self._ask(after_s=1.0)

    @property
    def shown(self) -> Button | None:
        return self._side if self._clock_s >= self._due_s else None

    def handle(self, event: pygame.Event) -> None:
        button = self._app.controls.button(event)
        if pressed(event, pygame.K_ESCAPE):
            self._app.pop()
        elif event.type == pygame.KEYDOWN and button in ("left", "right"):
            late_s = self._clock_s - self._due_s
            if button == self.shown and PLAUSIBLE_S[0] <= late_s <= PLAUSIBLE_S[1]:
                self._answers.append(late_s)
            self._ask()

    def update(self, dt: float) -> None:
        self._clock_s += dt
        if self._clock_s >= TEST_S:
            self._app.pop()
            if len(self._answers) < MIN_ANSWERS:
                self._app.complain("Too few right answers, so your reaction time stays as it was.")
            else:
                median_s = statistics.median(self._answers)
                self._app.change_settings(reaction_ms=round(median_s * 1000))
                self._measured()

    def draw(self, canvas: Canvas) -> None:
        body = frame(canvas, "Reaction test", "When an arrow appears, press that way at once.", 190)
        if self.shown:
            name = "←" if self.shown == "left" else "→"
            arrow(canvas, (body.centre[0], body.y + 75), name, 56, INK.person)
        last = f"{self._answers[-1] * 1000:.0f} ms" if self._answers else ""
        canvas.text(last, (body.centre[0], body.bottom - 30), 18, INK.muted, "centre")
        canvas.gauge(body._replace(y=body.bottom - 6, height=4), 1 - self._clock_s / TEST_S)
        hint_bar(canvas, [("← →", "answer"), ("Esc", "back")])

    def _ask(self, after_s: float = 0.0) -> None:
        self._side: Button = "left" if self._rng.random() < 0.5 else "right"
        self._due_s = self._clock_s + after_s + self._rng.uniform(*WAIT_S)
