"""The first screen."""

import pygame

from corrigo.career.chapters import chapters, current
from corrigo.career.cups import events_of
from corrigo.career.daily import daily
from corrigo.career.drivers import learner_for
from corrigo.store.progress import CAR_SLOT
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, Backdrop, draw_caption, draw_column
from corrigo.ui.scenes.cards import Card
from corrigo.ui.scenes.career.career_map import open_career
from corrigo.ui.scenes.career.daily import begin_daily
from corrigo.ui.scenes.editing.tracks import TrackShelf
from corrigo.ui.scenes.library.garage import Garage
from corrigo.ui.scenes.options.settings import settings_card
from corrigo.ui.scenes.workshop import open_workshop
from corrigo.ui.widgets import Choices, Row, hint_bar


class Title(Backdrop):
    def __init__(self, app: App) -> None:
        self._app, progress, driver = app, app.logbook.read(), learner_for(app.logbook, CAR_SLOT)
        won = [event for event in events_of(CAR_SLOT) if progress.record(event.key).stars]
        self.stage((won or events_of(CAR_SLOT)[:1])[-1].track, driver if won else None)
        found, best_s = chapters(app.logbook), progress.record(daily(app.today()).key).race_time_s
        so_far = f"{driver.name}, {found[current(found)].name}" if driver else "start here"
        today = f"your best is {best_s:.2f} s" if best_s else "a new track every day"
        rows = [
            Row("Career", lambda: open_career(app), so_far),
            Row("Daily", lambda: begin_daily(app), today),
            Row("Workshop", lambda: open_workshop(app), "any learner, any track"),
            Row("Garage", lambda: app.show(Garage(app)), "learners and replays"),
            Row("Tracks", lambda: app.show(TrackShelf(app)), "draw or import your own"),
            Row("Settings", lambda: app.push(settings_card(app))),
        ]
        self.choices = Choices(rows)

    def handle(self, event: pygame.Event) -> None:
        app = self._app
        if pressed(event, pygame.K_ESCAPE):
            rows = [Row("Quit", app.show), Row("Stay", app.pop)]
            app.push(Card("Quit Corrigo?", "Everything is saved.", rows, app.pop))
        else:
            self.choices.handle(event)

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        top = draw_column(canvas)
        used = canvas.text("Corri", (LEFT - 4, top + 160), 112, INK.learner, bold=True)
        canvas.text("go", (LEFT - 4 + used, top + 160), 112, INK.person, bold=True)
        canvas.text("Drive a lap. Watch it copy you, and crash.", (LEFT + 2, top + 254), 21)
        canvas.text("Correct it until it wins.", (LEFT + 2, top + 284), 21)
        self.choices.draw(canvas, LEFT, top + 340, INNER)
        draw_caption(canvas, f"{self.driver.name}, a neural network, is driving.", 16)
        if self._app.on_top(self):
            hint_bar(canvas, self.choices.hints(leave="quit"), COLUMN)
