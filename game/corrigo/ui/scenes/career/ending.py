"""The end of the last cup."""

from collections.abc import Callable

import pygame

from corrigo.career.cups import CUPS
from corrigo.career.drivers import career_learner
from corrigo.store.progress import CAR_SLOT
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import METALS, draw_confetti, draw_star
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, Backdrop, draw_column
from corrigo.ui.scenes.cards import BODY_INK
from corrigo.ui.widgets import Choices, Row, hint_bar

LINE_S = 0.5


class Ending(Backdrop):
    """The driver's lap of honour, while its career is told."""

    def __init__(self, app: App, leave: Callable[[], None]) -> None:
        store, self._progress = career_learner(app.logbook, CAR_SLOT), app.logbook.read()
        self.stage(CUPS[-1].events[0].track, store)
        self._name, self._leave, self._age_s, learner = store.name, leave, 0.0, store.read()
        self._text = (
            "It began knowing nothing, and learnt to race from "
            f"{learner.teacher_seconds / 60:.0f} minutes of you. "
            "Beyond the cups lie wild tracks without end."
        )
        self.choices = Choices([Row("Into the wild", leave)])
        app.first_time("ending")
        app.sound.play("medal")

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._leave()
        elif self._age_s > LINE_S * len(CUPS):
            self.choices.handle(event)

    def update(self, dt: float) -> None:
        super().update(dt)
        self._age_s += dt

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        draw_confetti(canvas, self._age_s)
        top = draw_column(canvas)
        canvas.text("Champion", (LEFT, top + 80), 72, METALS["gold"], bold=True)
        canvas.text(self._name, (LEFT, top + 142), 36, bold=True, fit=INNER)
        for i, cup in enumerate(CUPS[: int(self._age_s / LINE_S)]):
            y = top + 200 + 32 * i
            used = canvas.text(cup.name, (LEFT, y), 21, bold=True)
            canvas.text(cup.novelty, (LEFT + used + 12, y + 1), 18, INK.muted)
            stars = str(cup.stars(self._progress))
            canvas.text(stars, (LEFT + INNER - 30, y), 21, align="right", bold=True)
            draw_star(canvas, (LEFT + INNER - 12, y), 11, True)
        if self._age_s > LINE_S * len(CUPS):
            canvas.paragraph(self._text, Box(LEFT, top + 430, INNER, 140), 20, BODY_INK)
            self.choices.draw(canvas, LEFT, top + 580, INNER)
            hint_bar(canvas, [("Enter", "go on")], COLUMN)
