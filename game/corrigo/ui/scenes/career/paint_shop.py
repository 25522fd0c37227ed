"""Naming and painting a learner."""

from collections.abc import Callable
from typing import get_args

import pygame

from corrigo.career.drivers import repaint, set_driver
from corrigo.store.learners.learner import Paint
from corrigo.store.learners.roster import free_name
from corrigo.store.learners.store import LearnerStore
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.portraits import draw_portrait
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.scenes.cards import Prompt, frame
from corrigo.ui.widgets import ENTER, clicked, direction, hint_bar, step_of

CHOICES: tuple[Paint, ...] = get_args(Paint)


class PaintShop(Scene):
    covers = False

    def __init__(self, app: App, store: LearnerStore, then: Callable[[], None]) -> None:
        self._app, self._store, self._then, learner = app, store, then, store.read()
        self._vehicle, self._at = learner.config.vehicle, CHOICES.index(learner.paint)
        self._pots, self._age_s = list[Box](), 0.0

    def handle(self, event: pygame.Event) -> None:
        if way := direction(event):
            self._at = (self._at + step_of(way)) % len(CHOICES)
        elif (pot := clicked(event, self._pots)) is not None:
            self._at = pot
        elif pressed(event, pygame.K_ESCAPE):
            self._app.pop()
        elif pressed(event, *ENTER):
            self._app.pop()
            repaint(self._store, CHOICES[self._at])
            self._then()

    def update(self, dt: float) -> None:
        self._age_s += dt

    def draw(self, canvas: Canvas) -> None:
        body = frame(
            canvas, f"Paint {self._store.name}", "It turns orange whenever you have control.", 300
        )
        paint, at = PAINTS[CHOICES[self._at]], (body.centre[0], body.y + 130)
        draw_portrait(canvas, self._vehicle, paint, at, 230, self._age_s)
        step = body.width / len(CHOICES)
        self._pots = [
            Box(body.x + step * i, body.bottom - 50, step, 50) for i in range(len(CHOICES))
        ]
        canvas.circle(self._pots[self._at].centre, 24, INK.text, 3)
        for pot, name in zip(self._pots, CHOICES, strict=True):
            canvas.circle(pot.centre, 17, PAINTS[name])
        hint_bar(canvas, [("← →", "colour"), ("Enter", "accept"), ("Esc", "back")])


def name_the_driver(app: App, then: Callable[[], None]) -> Prompt:
    def accept(name: str) -> Scene:
        store = set_driver(app.logbook, name)
        app.save_progress()
        return PaintShop(app, store, then)

    text = "It is a neural network that knows nothing yet, and it is yours for the whole career."
    return Prompt(app, "Name your learner", text, free_name(app.home, "Pip").name, accept)
