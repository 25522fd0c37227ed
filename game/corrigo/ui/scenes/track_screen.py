"""The screens between runs: a column of words beside the whole track."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pygame

from corrigo.career.tips import WHILE_WAITING
from corrigo.errors import UserError, describe
from corrigo.learn.executors import Job
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.track import Track
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.stage import scenery_of
from corrigo.ui.draw.world.view import View, overview
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, banner_box, draw_column, layout_top
from corrigo.ui.scenes.cards import BODY_INK, KEY_DELAY_S
from corrigo.ui.widgets import Choices, Hint, Row, hint_bar

STRIP = 76


@dataclass(frozen=True)
class Frame:
    """What stays the same on all these screens within one lesson or event."""

    track: Track
    heading: str
    leave: Callable[[], None]


@dataclass(frozen=True)
class Debrief:
    """What has happened, and what can be done next."""

    text: str
    rows: Sequence[Row]
    strip: Callable[[Canvas, Box], None] | None = None
    """Draws a medal or a clock between the text and the rows."""
    banner: Callable[[Canvas, Box], None] | None = None
    """Draws over the top of the map."""


class TrackScreen(Scene):
    def __init__(self, app: App, frame: Frame, title: str, debrief: Debrief | None = None) -> None:
        self.app, self.frame, self.title = app, frame, title
        self._map: tuple[Canvas, View] | None = None
        self.show_debrief(debrief)

    def show_debrief(self, debrief: Debrief | None) -> None:
        self.debrief, self._key_delay_s = debrief, KEY_DELAY_S
        self.choices = Choices(debrief.rows if debrief else ())

    def show_error(self, text: str, way_out: Sequence[Row]) -> None:
        self.title = "It cannot go on"
        self.app.clear_toast()
        self.show_debrief(Debrief(text[:500], way_out))

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self.frame.leave()
        elif self.debrief and self._key_delay_s <= 0:
            self.choices.handle(event)

    def update(self, dt: float) -> None:
        self._key_delay_s -= dt

    def draw(self, canvas: Canvas) -> None:
        area = Box(COLUMN + 46, 104, canvas.width - COLUMN - 92, canvas.height - 190)
        # The map does not move, so it is drawn once.
        if not self._map or self._map[0].pixels.shape != canvas.pixels.shape:
            picture = Canvas(canvas.surface.get_size())
            view = overview(picture, self.frame.track, area)
            scenery_of(self.frame.track).draw_map(picture, view)
            draw_column(picture)
            self._map = picture, view
        canvas.said.clear()
        canvas.paste(self._map[0])
        self.draw_on_map(canvas, self._map[1])
        top = layout_top(canvas)
        canvas.text(self.frame.heading, (LEFT, top + 36), 19, INK.muted, fit=INNER)
        canvas.text(self.title, (LEFT, top + 72), 36, bold=True, fit=INNER)
        y = self.draw_body(canvas, top + 106)
        if debrief := self.debrief:
            height = canvas.paragraph_height(debrief.text, INNER, 19)
            canvas.paragraph(debrief.text, Box(LEFT, y, INNER, height), 19, BODY_INK)
            y += height + 14
            if debrief.strip:
                debrief.strip(canvas, Box(LEFT, y, INNER, STRIP - 14))
                y += STRIP
            self.choices.draw(canvas, LEFT, y, INNER)
            if debrief.banner:
                debrief.banner(canvas, banner_box(canvas))
        if self.app.on_top(self):
            hint_bar(canvas, self.hints(), COLUMN)

    def draw_on_map(self, canvas: Canvas, view: View) -> None: ...

    def draw_body(self, canvas: Canvas, y: float) -> float:
        """Draw what comes under the title, and give the y at which it ends."""
        return y

    def hints(self) -> list[Hint]:
        return self.choices.hints(leave="leave") if self.debrief else [("Esc", "leave")]


class Waiting(TrackScreen):
    """Shows the trainer's progress. It calls `then` once these learners have no job left."""

    def __init__(
        self, app: App, frame: Frame, stores: Sequence[LearnerStore], then: Callable[[], None]
    ) -> None:
        super().__init__(app, frame, "")
        self._stores, self._then = stores, then
        self._hint = random.choice(WHILE_WAITING)
        self.way_out: Sequence[Row] = [Row("Leave", frame.leave)]
        """What is offered if the trainer, or `then`, fails."""

    @property
    def _job(self) -> Job | None:
        return next(filter(None, map(self.app.executor.job_for, self._stores)), None)

    def hear(self, job: Job) -> None:
        if job.error and job.store in self._stores:
            self.show_error(job.error, self.way_out)

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.debrief:
            return
        if job := self._job:
            self.title = job.title
            return
        try:
            self._then()
        except (UserError, OSError) as error:
            self.show_error(describe(error), self.way_out)

    def draw_body(self, canvas: Canvas, y: float) -> float:
        if (job := self._job) and not self.debrief:
            canvas.gauge(Box(LEFT, y + 4, INNER, 8), job.progress, INK.good)
            canvas.text("This takes a few seconds.", (LEFT, y + 36), 19, BODY_INK)
            canvas.text("Meanwhile", (LEFT, y + 110), 22, INK.person, bold=True)
            canvas.paragraph(self._hint, Box(LEFT, y + 132, INNER, 200), 21, INK.text)
        return y
