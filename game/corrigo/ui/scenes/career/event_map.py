"""The map of an event: its last exam, what has changed, where time is lost, and what to do next.

Its menu stays in use while the learner trains and takes its exam.
"""

from typing import TYPE_CHECKING

import numpy as np
import pygame

from corrigo.career.corners import Loss
from corrigo.career.laps import medal_for, medal_times
from corrigo.career.report import ExamReport
from corrigo.learn.executors import Job
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.fleet import (
    draw_bumps,
    draw_crosses_gone,
    draw_failures,
    draw_rings,
    draw_vehicles,
)
from corrigo.ui.draw.panels.medals import METALS, draw_medal
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.draw.world.view import View
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT
from corrigo.ui.scenes.exam import ExamShow, draw_score, exam_title
from corrigo.ui.scenes.track_screen import TrackScreen
from corrigo.ui.widgets import Hint, choose_by_key
from corrigo.world.compiler import is_loading

if TYPE_CHECKING:
    from corrigo.ui.scenes.career.clock import ClockDirector


class EventMap(TrackScreen):
    def __init__(self, director: ClockDirector) -> None:
        super().__init__(director.app, director.frame, exam_title(director.store.name))
        self._director, self._shown = director, object()
        self._report: ExamReport | None = None
        self._show: ExamShow | None = None
        self._paint = PAINTS[director.store.read().paint]
        self._follow()

    @property
    def is_waiting(self) -> bool:
        """Whether an exam is on its way, or has come and is yet to be shown."""
        return self._director.is_learning or self._shown != self._to_show

    @property
    def _to_show(self) -> object:
        return id(self._director.report), id(self._director.mended), self._director.is_learning

    def hear(self, job: Job) -> None:
        if job.store == self._director.store and not job.error:
            self._director.examine()

    def handle(self, event: pygame.Event) -> None:
        choose_by_key(event, self._director.shortcuts())
        super().handle(event)

    def update(self, dt: float) -> None:
        super().update(dt)
        self._follow()
        if self._show and not is_loading():
            self._show.advance(dt)

    def _follow(self) -> None:
        """Show the director's latest results. Only a new exam resets the menu's selection."""
        director, report = self._director, self._director.report
        if (now := self._to_show) == self._shown:
            return
        label, is_new = self.choices.row.label if self.debrief else "", report is not self._report
        self._shown, self._report, key_delay_s = now, report, self._key_delay_s
        self.title = exam_title(director.store.name) if report else "A new track"
        self.show_debrief(director.debrief_now())
        if not is_new and self.debrief:
            labels = [row.label for row in self.debrief.rows]
            self.choices.selected = labels.index(label) if label in labels else 0
            self._key_delay_s = key_delay_s
        self._losses = director.losses()
        self._gone, self._new = director.crosses_gone(), director.crosses_new()
        if is_new and report and not is_loading():
            self._show = ExamShow.of(report.entry.setup, report.entry.round)

    def draw_on_map(self, canvas: Canvas, view: View) -> None:
        if not (report := self._report):
            return
        if self._show:
            draw_vehicles(canvas, view, self._show.laps, self._paint)
        draw_crosses_gone(canvas, view, self._gone)
        draw_bumps(canvas, view, report.bumped_at)
        draw_rings(canvas, view, self._new)
        draw_failures(canvas, view, report.failed_at, ())
        for loss in self._losses:
            self._draw_loss(canvas, view, report, loss)
        self._draw_medal_times(canvas, report)

    def draw_body(self, canvas: Canvas, y: float) -> float:
        job = self.app.executor.job_for(self._director.store)
        if self._report:
            y = draw_score(canvas, y, self._report.exam, is_final=True)
        elif not self.debrief:
            canvas.text(job.title if job else "", (LEFT, y + 22), 19)
            canvas.paragraph(
                self.frame.track.spec.about, Box(LEFT, y + 52, INNER, 160), 21, INK.text
            )
        if self._director.is_learning:
            canvas.gauge(Box(LEFT, y - 6, INNER, 4), job.progress if job else 1, INK.good)
        return y + 4

    def hints(self) -> list[Hint]:
        shortcuts = self._director.shortcuts().items()
        return [*((key, row.label.lower()) for key, row in shortcuts), *super().hints()]

    def _draw_loss(self, canvas: Canvas, view: View, report: ExamReport, loss: Loss) -> None:
        track, corner = report.world.track, loss.corner
        is_chosen = bool(self.debrief) and self.choices.row.label.lower() == corner.name
        along_m = np.linspace(corner.first_m, corner.end_m, 40)
        ink = INK.person if is_chosen else INK.person.mix(INK.faint, 0.45)
        canvas.line(view([track.place(each)[:2] for each in along_m]), ink, 6 if is_chosen else 3)
        x, y = view(track.place(corner.slowest_m)[:2])
        canvas.panel(chip := Box(x - 36, y - 44, 72, 28), ink if is_chosen else INK.panel, 0.95, 9)
        words = f"+{loss.seconds:.1f} s"
        canvas.text(words, chip.centre, 18, INK.panel if is_chosen else INK.person, "centre", True)

    def _draw_medal_times(self, canvas: Canvas, report: ExamReport) -> None:
        best_s = self.app.logbook.read().record(self._director.event.key).race_time_s
        won, times = medal_for(report.world, best_s), medal_times(report.world)
        box = Box((COLUMN + canvas.width) / 2 - 235, canvas.height - 88, 470, 36)
        canvas.panel(box, opacity=0.8)
        best = f"Best time {best_s:.1f} s" if best_s else "Medal times"
        canvas.text(
            best, (box.x + 14, box.centre[1]), 17, METALS[won] if won else INK.text, bold=True
        )
        for i, (medal, time_s) in enumerate(reversed(times.items())):
            x = box.x + 176 + 102 * i
            draw_medal(canvas, (x, box.centre[1] - 3), 9, medal)
            is_won = best_s and best_s <= time_s
            canvas.text(
                f"{time_s:.1f} s", (x + 18, box.centre[1]), 17, INK.text if is_won else INK.muted
            )
