"""The map of the shift: the whole track from above, then each failure close up."""

from collections.abc import Callable

import numpy as np
import pygame

from corrigo.learn.background import Job, News
from corrigo.learn.live import Setup
from corrigo.learn.shift import KNOWN_M, Shift, in_words
from corrigo.tracks.track import Floats
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.scenery import scenery_of
from corrigo.ui.draw.shift import LEGEND_HEIGHT, draw_legend, draw_shift
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.view import View, framing
from corrigo.ui.widgets import ENTER, direction, hint_bar
from corrigo.world.physics import World

PANEL = 330
CLOSE_UP_LENGTHS = 16
FIRST_LOOK_S = 2.5


class ShiftMap(Scene):
    """Without a `shift` it has the trainer make one. Enter calls `then`, or else `back`."""

    def __init__(
        self,
        app: App,
        setup: Setup,
        back: Callable[[], None],
        shift: Shift | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        self._back, self._then, self._shift = back, then, shift
        self._world = world = World(setup.track, setup.design.vehicle)
        self._scenery = scenery_of(world.track, world.vehicle)
        edges = np.vstack([world.track.left, world.track.right])
        self._whole = framing(edges, LAYOUT[0] - PANEL - 90, LAYOUT[1] - 130)
        self._view = View(*self._whole, (0.5 + PANEL / 2 / LAYOUT[0], 0.47))
        self._at, self._tour_in_s = 0, FIRST_LOOK_S
        self._words = "It is practising alone…"
        self._job = Job(setup.folder, "bc", app.next_seed(), "shift", (setup.track.spec,))
        if shift is None:
            app.background.submit(self._job)

    def hear(self, news: News) -> None:
        if news.job == self._job:
            self._shift, self._words = news.shift or self._shift, news.message or self._words

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._back()
        elif pressed(event, *ENTER):
            (self._then or self._back)()
        elif (way := direction(event)) and self._shift:
            step = 1 if way in ("right", "down") else -1
            self._at, self._tour_in_s = (self._at + step) % (len(self._shift.mishaps) + 1), 1e9

    def update(self, dt: float) -> None:
        if self._shift and self._shift.mishaps:
            self._tour_in_s -= dt
            self._at = self._at or int(self._tour_in_s < 0)
        self._view.glide(*self._focus(), dt)

    def draw(self, canvas: Canvas) -> None:
        view, shift, world = self._view, self._shift, self._world
        view.aim(canvas)
        self._scenery.draw_ground(canvas, view)
        self._scenery.draw_track(canvas, view)
        canvas.dim(0.35)
        if shift:
            draw_shift(canvas, view, shift, KNOWN_M[world.vehicle.kind])
        words, inner = in_words(shift) if shift else self._words, PANEL - 40
        height = canvas.paragraph_height(words, inner, 19)
        box = Box(14, 14, PANEL, 130 + height + LEGEND_HEIGHT)
        canvas.panel(box, opacity=0.94)
        canvas.text("Where it really drives", (box.x + 20, box.y + 36), 27, bold=True)
        canvas.paragraph(words, Box(box.x + 20, box.y + 64, inner, height), 19, INK.text)
        draw_legend(canvas, Box(box.x + 20, box.y + 74 + height, inner, LEGEND_HEIGHT))
        count = len(shift.mishaps) if shift else 0
        where = f"Failure {self._at} of {count}" if self._at else "The whole track"
        canvas.text(where, (box.x + 20, box.bottom - 30), 19, INK.person, bold=True)
        hints = [("← →", "failures")] * bool(count) + [("Enter", "go on")] * bool(self._then)
        hint_bar(canvas, [*hints, ("Esc", "back")])

    def _focus(self) -> tuple[Floats, float]:
        if not self._at or not self._shift:
            return self._whole
        state = self._shift.mishaps[self._at - 1].state
        before = np.array([state.x - state.vx / 2, state.y - state.vy / 2])
        return before, LAYOUT[1] / (CLOSE_UP_LENGTHS * self._world.vehicle.length_m)
