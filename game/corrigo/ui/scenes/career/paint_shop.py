"""Naming and painting a learner."""

from collections.abc import Callable
from typing import get_args

import pygame

from corrigo.career.championship import locks
from corrigo.career.cups import Cup
from corrigo.career.drivers import repaint, set_driver
from corrigo.career.race import TRAFFIC
from corrigo.names import Body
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

COLOURS: tuple[Paint, ...] = get_args(Paint)
BODIES: tuple[Body, ...] = tuple(body for body in get_args(Body) if body != TRAFFIC.body)


class PaintShop(Scene):
    """Left and right choose the paint, and up and down a car's body. Locked ones can be seen."""

    covers = False

    def __init__(self, app: App, store: LearnerStore, then: Callable[[], None]) -> None:
        self._app, self._store, self._then, learner = app, store, then, store.read()
        self._vehicle, self._paint, self._body = learner.config.vehicle, learner.paint, learner.body
        self._has_bodies = not self._vehicle.terrain.side_view
        self._locks = locks(app.logbook.read())
        self._pots, self._age_s = list[Box](), 0.0

    @property
    def _lock(self) -> Cup | None:
        return self._locks.get(self._paint) or self._locks.get(self._body)

    def handle(self, event: pygame.Event) -> None:
        if (way := direction(event)) in ("left", "right"):
            self._paint = _turned(COLOURS, self._paint, step_of(way))
        elif way and self._has_bodies:
            self._body = _turned(BODIES, self._body, step_of(way))
        elif (pot := clicked(event, self._pots)) is not None:
            self._paint = COLOURS[pot]
        elif pressed(event, pygame.K_ESCAPE):
            self._app.pop()
        elif pressed(event, *ENTER) and not self._lock:
            self._app.pop()
            repaint(self._store, self._paint, self._body)
            self._then()

    def update(self, dt: float) -> None:
        self._age_s += dt

    def draw(self, canvas: Canvas) -> None:
        area = frame(
            canvas, f"Paint {self._store.name}", "It turns orange whenever you have control.", 330
        )
        at, name = (area.centre[0], area.y + 130), f"{self._paint} {self._body}"
        draw_portrait(canvas, self._vehicle, PAINTS[self._paint], at, 230, self._age_s, self._body)
        name = name if self._has_bodies else self._paint
        words = (
            f"Win a trophy in the {self._lock.name} for this." if self._lock else name.capitalize()
        )
        ink = INK.person if self._lock else INK.text
        canvas.text(words, (at[0], area.bottom - 66), 19, ink, "centre")
        step = area.width / len(COLOURS)
        self._pots = [
            Box(area.x + step * i, area.bottom - 46, step, 46) for i in range(len(COLOURS))
        ]
        canvas.circle(self._pots[COLOURS.index(self._paint)].centre, 20, INK.text, 3)
        for pot, paint in zip(self._pots, COLOURS, strict=True):
            canvas.circle(pot.centre, 7 if paint in self._locks else 14, PAINTS[paint])
        bodies = [("↑ ↓", "body")] if self._has_bodies else []
        hint_bar(canvas, [("← →", "colour"), *bodies, ("Enter", "accept"), ("Esc", "back")])


def _turned[T](choices: tuple[T, ...], now: T, step: int) -> T:
    return choices[((choices.index(now) if now in choices else 0) + step) % len(choices)]


def name_the_driver(app: App, then: Callable[[], None]) -> Prompt:
    def accept(name: str) -> Scene:
        store = set_driver(app.logbook, name)
        app.save_progress()
        return PaintShop(app, store, then)

    text = "It is a neural network that knows nothing yet, and it is yours for the whole career."
    return Prompt(app, "Name your learner", text, free_name(app.home, "Pip").name, accept)
