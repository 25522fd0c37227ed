"""The scene for drills: a frozen moment, a countdown, a few seconds of driving, the next one."""

import math
from dataclasses import replace

from corrigo.learn.background import News
from corrigo.learn.drilling import Drilling
from corrigo.learn.drills import COUNTDOWN_S, DRIVE_S
from corrigo.learn.live import Live, Setup
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.dash import Dash
from corrigo.ui.draw.hud import Heading
from corrigo.ui.draw.paths import draw_path
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.cards import Card
from corrigo.ui.scenes.drive import DEAF_S, Drive, Errand
from corrigo.ui.widgets import Hint, Row
from corrigo.world.state import TICK_S

NEW_TRACKS = 4
FIRST_LOOK_S = 3.0
TROUBLES = {
    "crash": "It crashed here.",
    "fall": "It fell here.",
    "stall": "It stalled here.",
    None: "A close call.",
}


class Drills(Drive):
    """While the next set is sought, the learner drives on its own behind a notice."""

    def __init__(self, app: App, setup: Setup, errand: Errand | None = None) -> None:
        self.drilling = Drilling(setup, app.controls, app.background, app.next_seed(), app.settings)
        super().__init__(app, setup, "watch", errand)
        self.mode, self._first = "drill", True

    def _restart(self) -> None:
        if self._drilling:
            self.live.abandon()
            self._try()

    def update(self, dt: float) -> None:
        drilling = self.drilling
        if self._errand and (drilling.clean or drilling.sets_done == self._errand.go.sets):
            self._errand.then()
        elif drilling.clean or drilling.problem:
            self._app.push(self._end_card())
        elif drilling.drills and not self._drilling:
            self._try()
        elif self._drilling and self.live.run.failures:
            rows = [Row("Try again", self._retry), Row("Skip it", self._skip)]
            self._app.push(
                Card(
                    "Not this time",
                    "A try that fails is not learnt from.",
                    lambda: rows,
                    self._skip,
                    DEAF_S,
                )
            )
        elif self._drilling and drilling.is_over(self.live):
            self._next()
        else:
            super().update(dt)

    def hear(self, news: News) -> None:
        self.live.hear(news)
        self.drilling.hear(news)
        self._overlays.hear(news, self.live)

    def close(self) -> None:
        super().close()
        self.drilling.close()

    @property
    def _drilling(self) -> bool:
        return self.live.mode == "drill"

    def _may_tick(self) -> bool:
        return super()._may_tick() and not (self._drilling and self.drilling.is_over(self.live))

    def _try(self) -> None:
        self._replace(self.drilling.live())
        self._countdown_s, self._first = FIRST_LOOK_S if self._first else COUNTDOWN_S, False

    def _retry(self) -> None:
        self._app.pop()
        self._try()

    def _skip(self) -> None:
        self._app.pop()
        self._next()

    def _next(self) -> None:
        self.live.close()
        self.drilling.advance()
        if self.drilling.drills:
            self._try()
        else:
            app = self._app
            self._replace(
                Live(
                    "watch",
                    self._setup,
                    app.controls,
                    app.background,
                    app.next_seed(),
                    app.settings,
                )
            )
            self._first = True

    def _end_card(self) -> Card:
        if self.drilling.problem:
            return Card("No drills", self.drilling.problem, self._leaving_rows, self._leave)
        kind = self._setup.design.vehicle.kind

        def go_abroad() -> None:
            names = (f"random:{self._app.next_seed() % 1000}" for _ in range(NEW_TRACKS))
            more = tuple(load_track(name, kind) for name in names)
            self._app.play(replace(self._setup, more_tracks=more), "drill")

        rows = [
            self._mode_row("watch"),
            Row("New tracks", go_abroad, "drills where it has never been"),
            Row("Menu", self._leave),
        ]
        text = f"{self._setup.folder.name} practised alone without a failure or a near miss."
        return Card("A clean run!", text, lambda: rows, self._leave, DEAF_S)

    def _draw_over_track(self, canvas: Canvas) -> None:
        if self._drilling:
            drill = self.drilling.drills[self.drilling.at]
            draw_path(
                canvas, self.pacer.stage.view, drill.path, INK.learner, drill.failure is not None
            )

    def _notice(self) -> tuple[str, str] | None:
        if not self._drilling:
            return (
                "Looking for trouble…",
                "It practises alone to find where it needs you.",
            )
        if self._countdown_s > 0:
            trouble = TROUBLES[self.drilling.drills[self.drilling.at].failure]
            return str(
                math.ceil(self._countdown_s)
            ), f"{trouble} Show it the way, for {DRIVE_S:.0f} seconds."
        return None

    def _heading(self, dash: Dash) -> Heading:
        if not self._drilling:
            return super()._heading(dash)
        drilling, done = self.drilling, self.live.run.ticks * TICK_S / DRIVE_S
        title = f"Drill {drilling.at + 1} of {len(drilling.drills)}"
        return Heading(title, "", done, f"Set {drilling.sets_done + 1}", self.live.track.name)

    def _hints(self) -> list[Hint]:
        return [*self._words["drill"].hints, ("R", "try again")] if self._drilling else []
