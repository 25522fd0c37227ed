"""Driving one corner against a ghost, with the gap to it and the time of each try."""

from corrigo.career.corner_practice import Stopwatch
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.hud import MARGIN, ROW, SIDE
from corrigo.ui.draw.theme import INK, WHITE
from corrigo.ui.draw.world.stage import Figure
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.exits import DriveTask
from corrigo.ui.widgets import Hint
from corrigo.world.state import TICK_S

OUTCOME_S = 0.3
"""The last try's result stays on screen for this long after the next try enters the corner."""


class CornerScene(Drive):
    def __init__(self, app: App, task: DriveTask, watch: Stopwatch) -> None:
        self.watch, self._tries_shown, self._best_s = watch, 0, watch.best_s
        self._outcome = "", INK.text
        super().__init__(app, task.step.setup, task.step.mode, task)

    def update(self, dt: float) -> None:
        super().update(dt)
        if len(self.watch.times_s) == self._tries_shown:
            return
        self._tries_shown, time_s = len(self.watch.times_s), self.watch.times_s[-1]
        if not time_s:
            self._outcome = "Not through", INK.danger
        elif time_s < self._best_s:
            self._outcome = f"{self._best_s - time_s:.2f} s faster!", INK.good
            self._app.sound.play("saved")
        else:
            self._outcome = f"{time_s - self._best_s:.2f} s slower", INK.text
        self._best_s = self.watch.best_s

    def ghosts(self) -> list[Figure]:
        ghost, now_s = self.watch.ghost, self.watch.ghosts_clock_s
        step = ghost.state_at(now_s - TICK_S), ghost.state_at(now_s)
        return [Figure(self.pacer.pose_in(step), WHITE, is_ghost=True)]

    def draw_panels(self, canvas: Canvas, y: float) -> None:
        watch, corner = self.watch, self.watch.corner
        times = [
            (watch.ghost.name.capitalize(), corner.seconds_of(watch.ghost)),
            (self.course.store.name, corner.seconds_of(watch.own)),
            *((f"Your try {i}", time_s) for i, time_s in enumerate(watch.times_s, 1)),
        ]
        canvas.panel(box := Box(MARGIN, y, SIDE, ROW * len(times) + 14), opacity=0.8)
        for row, (name, time_s) in enumerate(times):
            middle = y + 20 + ROW * row
            ink = INK.good if row and time_s == watch.best_s else INK.text
            canvas.text(name, (box.x + 14, middle), 18, fit=130)
            words = f"{time_s:.2f} s" if time_s else "failed"
            canvas.text(words, (box.right - 14, middle), 18, ink, "right", bold=True)
        words, ink = self._outcome
        if watch.now_s > OUTCOME_S:
            gap_s = watch.gap_s(self.course.run.state.progress)
            words = f"{abs(gap_s):.1f} s {'behind' if gap_s > 0 else 'ahead'}"
            ink = INK.danger if gap_s > 0 else INK.good
            words, ink = ("Level", INK.text) if abs(gap_s) < 0.05 else (words, ink)
        if words and self.is_driving:
            canvas.panel(chip := Box(canvas.width / 2 - 130, MARGIN, 260, 54))
            canvas.text(words, chip.centre, 34, ink, "centre", bold=True)
        super().draw_panels(canvas, box.bottom + 8)

    def _hints(self) -> list[Hint]:
        return [*super()._hints(), ("R", "retry")]
