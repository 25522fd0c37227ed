"""The map of covariate shift: the whole track from above, then each failure close up."""

import math
from collections.abc import Callable

import numpy as np
import pygame

from corrigo.learn.analysis.covariate_shift import CovariateShift, in_words, survey_job
from corrigo.learn.executors import Job
from corrigo.learn.setup import Setup
from corrigo.tracks.track import Floats
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.covariate_shift import LEGEND_HEIGHT, draw_covariate_shift, draw_legend
from corrigo.ui.draw.world.stage import scenery_of
from corrigo.ui.draw.world.view import View, framing
from corrigo.ui.widgets import ENTER, direction, hint_bar, step_of
from corrigo.world.physics import world_of

PANEL = 330
CLOSE_UP_LENGTHS = 16
FIRST_LOOK_S = 5.0


class CovariateShiftMap(Scene):
    """Without a `shift` it asks the trainer for one. Enter calls `then` if given, else `back`."""

    def __init__(
        self,
        app: App,
        setup: Setup,
        back: Callable[[], None],
        shift: CovariateShift | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        self._back, self._then, self._shift = back, then, shift
        self._world = world = world_of(setup.track, setup.config.vehicle)
        self._scenery = scenery_of(world.track)
        edges = np.vstack([world.track.left, world.track.right])
        self._whole = framing(edges, LAYOUT[0] - PANEL - 90, LAYOUT[1] - 130)
        self._view = View(*self._whole, (0.5 + PANEL / 2 / LAYOUT[0], 0.47))
        self._at, self._tour_in_s = 0, FIRST_LOOK_S
        self._words = "It is practising alone…"
        self._executor = app.executor
        self._job = None if shift else app.executor.submit(survey_job(setup.store, [setup.track]))

    def hear(self, job: Job) -> None:
        if job is self._job:
            self._shift, self._words = job.result, job.error

    def close(self) -> None:
        self._executor.cancel(self._job)

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._back()
        elif pressed(event, *ENTER):
            (self._then or self._back)()
        elif (way := direction(event)) and self._shift:
            self._at = (self._at + step_of(way)) % (len(self._shift.failures) + 1)
            self._tour_in_s = math.inf

    def update(self, dt: float) -> None:
        if self._shift and self._shift.failures:
            self._tour_in_s -= dt
            if self._tour_in_s < 0 and not self._at:
                self._at = 1
        self._view.glide(*self._focus(), dt)

    def draw(self, canvas: Canvas) -> None:
        view, shift = self._view, self._shift
        view.aim(canvas)
        self._scenery.draw_map(canvas, view)
        canvas.dim(0.35)
        if shift:
            draw_covariate_shift(canvas, view, shift)
        words, inner = in_words(shift) if shift else self._words, PANEL - 40
        height = canvas.paragraph_height(words, inner, 19)
        box = Box(14, 14, PANEL, 130 + height + LEGEND_HEIGHT)
        canvas.panel(box, opacity=0.94)
        if self._job and not shift:
            canvas.gauge(Box(box.x + 20, box.y + 56, inner, 3), self._job.progress, INK.good)
        canvas.text("Where it really drives", (box.x + 20, box.y + 36), 27, bold=True)
        canvas.paragraph(words, Box(box.x + 20, box.y + 64, inner, height), 19, INK.text)
        draw_legend(canvas, Box(box.x + 20, box.y + 74 + height, inner, LEGEND_HEIGHT))
        count = len(shift.failures) if shift else 0
        where = f"Failure {self._at} of {count}" if self._at else "The whole track"
        canvas.text(where, (box.x + 20, box.bottom - 30), 19, INK.person, bold=True)
        browse = [("← →", "failures")] if count else []
        go_on = [("Enter", "go on")] if self._then else []
        hint_bar(canvas, [*browse, *go_on, ("Esc", "back")])

    def _focus(self) -> tuple[Floats, float]:
        if not self._at or not self._shift:
            return self._whole
        state = self._shift.failures[self._at - 1].state
        before = np.array([state.x - state.vx / 2, state.y - state.vy / 2])
        return before, LAYOUT[1] / (CLOSE_UP_LENGTHS * self._world.vehicle.length_m)
