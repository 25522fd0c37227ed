"""The Daily's screens."""

from functools import partial

import pygame

from corrigo.career.daily import daily, daily_learner, enter_result
from corrigo.career.entry import Entry
from corrigo.errors import UserError
from corrigo.store.learners import pack
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.goals import draw_clock
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.career.event import ClockDirector
from corrigo.ui.scenes.track_screen import Debrief
from corrigo.ui.widgets import Row
from corrigo.world.referee import Score


class DailyDirector(ClockDirector):
    def __init__(self, app: App, anew: bool = False) -> None:
        event = daily(date := app.today())
        super().__init__(
            app, event, daily_learner(app.logbook, event, anew), f"Daily, {date}", app.to_title
        )

    def debrief(self, entry: Entry, exam: Score | None) -> Debrief:
        app, key, rows = self.app, self.event.key, self.teaching_rows(entry, exam)
        clock = partial(draw_clock, entry, False)
        again = Row("Try again", partial(begin_daily, app, True), "with a new learner")
        if not exam:
            text = (
                f"Today everyone has this track, a new learner and {self.event.clock_s:.0f} s "
                "to teach it. Its lap time in the exam is your result, with 10 s added for each "
                "failure per lap. Begin by recording a lap."
            )
            lap = partial(self.drive, entry.practice(), lambda: None, None)
            practise = Row("Practise a lap", lap, "the clock stands still")
            return Debrief(text, [*rows, practise] if rows else [again], clock)
        if entry.is_overspent:
            return Debrief("It has had more teaching than the clock allows.", [again], clock)
        if not ((line := enter_result(app.logbook, entry, exam)) and exam.race_time_s):
            text = "It has no result yet. It must be taught to steer round a whole lap."
            return Debrief(text, [*rows, again], clock)
        app.save_progress()
        record = app.logbook.read().record(key)
        sharing = [
            Row("Copy the result", partial(self._copy, line)),
            Row("Save a pack", self._save, "a friend can race its ghost"),
        ]
        text = "Race time is its lap, and 10 s for each failure per lap. "
        text += f"Your best today is {record.race_time_s:.2f} s."
        banner = partial(_draw_result, exam.race_time_s, line)
        return Debrief(text, [*rows[:3], *sharing, again], clock, banner)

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
