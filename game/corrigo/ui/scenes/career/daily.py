"""The Daily's screens."""

from functools import partial

import pygame

from corrigo.career.daily import daily, daily_learner, result_line
from corrigo.career.entry import Entry
from corrigo.career.report import ExamReport
from corrigo.errors import UserError
from corrigo.store.learners import pack
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.goals import draw_clock
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.cards import action_card
from corrigo.ui.scenes.career.clock import ClockDirector
from corrigo.ui.scenes.track_screen import Debrief
from corrigo.ui.widgets import Row


class DailyDirector(ClockDirector):
    def __init__(self, app: App, anew: bool = False) -> None:
        event = daily(date := app.today())
        super().__init__(
            app, event, daily_learner(app.logbook, event, anew), f"Daily, {date}", app.to_title
        )

    def debrief(self, entry: Entry, report: ExamReport | None) -> Debrief:
        app, ways = self.app, self.teaching_rows(entry, report)
        clock = partial(draw_clock, entry, False)
        again = Row("Try again", partial(begin_daily, app, True), "with a new learner")
        if not report:
            text = (
                f"Today everyone has this track, a new learner and {self.event.clock_s:.0f} s "
                "to teach it. Its lap time in the exam is your result, with 10 s added for each "
                "failure per lap. Begin by recording a lap."
            )
            lap = partial(self.drive, entry.practice(), lambda: None, None)
            practise = Row("Practise a lap", lap, "the clock stands still")
            return Debrief(text, [*ways, practise] if ways else [again], clock)
        if entry.is_overspent:
            return Debrief("It has had more teaching than the clock allows.", [again], clock)
        line, time_s = result_line(app.logbook, report.entry, report.exam), report.exam.race_time_s
        if not (line and time_s):
            text = self.news() or "It has no result yet. It must be taught to steer round a lap."
            return Debrief(text, [*ways, again], clock)
        first = (self.corner_rows() if ways else [])[:1] or ways[:1]
        rest = [*(row for row in ways if row not in first), again]
        rows = [
            *first,
            Row("Copy the result", partial(self._copy, line)),
            *self.replay_rows(),
            Row("Save a pack", self._save, "a friend can race its ghost"),
            Row("Other ways", lambda: app.push(action_card(app, "Other ways", "", rest)))
            if ways
            else again,
        ]
        text = self.news() or "Race time is its lap, and 10 s for each failure per lap."
        return Debrief(text, rows, clock, partial(_draw_result, time_s, line))

    def _copy(self, line: str) -> None:
        try:
            pygame.scrap.put_text(line)
        except pygame.error as error:
            raise UserError(f"The clipboard cannot be used here ({error}).") from None
        self.app.toast("Copied. Paste it to a friend.", INK.good)

    def _save(self) -> None:
        path = pack.export(self.store, self.app.home)
        self.app.toast(f"Saved {path}. A friend drags that file onto their window.", INK.good, 10)


def begin_daily(app: App, anew: bool = False) -> None:
    DailyDirector(app, anew).go_on()


def _draw_result(race_time_s: float, line: str, canvas: Canvas, box: Box) -> None:
    canvas.panel(box := box._replace(height=76))
    title = f"Race time {race_time_s:.2f} s"
    canvas.text(title, (box.centre[0], box.y + 26), 32, INK.good, "centre", bold=True)
    canvas.text(line, (box.centre[0], box.y + 58), 17, align="centre", fit=box.width - 24)
