"""The first screen, and the list of lessons."""

from collections.abc import Callable
from functools import partial

import pygame

from corrigo.career.attempt import Lesson, is_open
from corrigo.career.lessons import LESSONS
from corrigo.errors import UserError
from corrigo.learn.live import Setup
from corrigo.learn.modes import play_modes
from corrigo.names import VEHICLES
from corrigo.run.foresight import Foresight
from corrigo.store.home import SHIPPED
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named, unnamed_learner
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Place
from corrigo.tracks.catalog import drivable, load_track
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import draw_medal
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.paths import draw_path
from corrigo.ui.scenes.backdrop import COLUMN, Backdrop, draw_column
from corrigo.ui.scenes.cards import Card
from corrigo.ui.scenes.editing.tracks import free_play_on, tracks_card
from corrigo.ui.scenes.lesson import begin_lesson
from corrigo.ui.scenes.library.garage import Garage
from corrigo.ui.scenes.options.settings import settings_card
from corrigo.ui.widgets import ROW_HEIGHT, Choices, Row, hint_bar

SAMPLE = LearnerStore(SHIPPED, "sample-corrected")
ACROSS = 0.68


class Title(Backdrop):
    def __init__(self, app: App) -> None:
        self._app, self._progress = app, app.progress()
        self._config = SAMPLE.read().config
        self.stage(Setup(SAMPLE, self._config, load_track("circuit")), ACROSS)
        self.pacer.run.foresight = Foresight(self.pacer.run.world)
        medals = len(self._progress.medals)
        rows = [
            self._first_row(),
            Row("Lessons", lambda: app.push(Lessons(app)), f"{medals} of {len(LESSONS)} medals"),
            Row("Free play", self._free_play, "any learner, any track"),
            Row("Garage", lambda: app.show(Garage(app)), "learners, recordings, replays"),
            Row("Tracks", lambda: app.push(tracks_card(app)), "draw or import your own"),
            Row("Settings", lambda: app.push(settings_card(app))),
            Row("Quit", app.show),
        ]
        self.choices = Choices(lambda: rows)

    def handle(self, event: pygame.Event) -> None:
        app = self._app
        if pressed(event, pygame.K_ESCAPE):
            rows = [Row("Quit", app.show), Row("Stay", app.pop)]
            app.push(Card("Quit Corrigo?", "Everything is saved.", lambda: rows, app.pop))
        else:
            self.choices.handle(event)

    def draw(self, canvas: Canvas) -> None:
        run, stage = self.pacer.run, self.pacer.stage

        def ahead() -> None:
            if run.foresight and run.foresight.path:
                draw_path(canvas, stage.view, [(s.x, s.y) for s in run.foresight.path], INK.learner)

        stage.draw(canvas, INK.learner, self._config.sensor, on_road=ahead)
        top = draw_column(canvas)
        used = canvas.text("Corri", (32, top + 160), 112, INK.learner, bold=True)
        canvas.text("go", (32 + used, top + 160), 112, INK.person, bold=True)
        canvas.text("Drive a lap. Watch your clone crash.", (38, top + 254), 22)
        canvas.text("Correct it until it doesn't.", (38, top + 284), 22)
        self.choices.draw(canvas, 36, top + 340, COLUMN - 72)
        note = Box(canvas.width - 316, 16, 300, 34)
        canvas.panel(note)
        canvas.text("A neural network is driving this car.", note.centre, 17, align="centre")
        if self._app.on_top(self):
            hint_bar(canvas, self.choices.hints(leave="quit"))

    def _first_row(self) -> Row:
        app, last, progress = self._app, self._progress.last, self._progress
        if isinstance(last, Place) and last.mode in play_modes() and (resume := self._resume(last)):
            return Row("Continue", resume, f"{play_modes()[last.mode][0].title}, {last.learner}")
        unwon = [number for number in LESSONS if number not in progress.medals]
        for number in (last, *unwon):
            if isinstance(number, int) and number in LESSONS:
                lesson, label = LESSONS[number], "Continue" if last else "Start"
                if is_open(app.home, progress, lesson):
                    note = f"lesson {number}: {lesson.title}"
                    return Row(label, partial(begin_lesson, app, lesson), note)
        return Row("Continue", self._free_play, "free play")

    def _resume(self, place: Place) -> Callable[[], None] | None:
        try:
            store = named(self._app.home, place.learner)
            setup = Setup(store, store.read().config, drivable(place.track, "The last track"))
        except (UserError, OSError):
            return None
        return partial(self._app.play, setup, place.mode)

    def _free_play(self) -> None:
        free_play_on(self._app, load_track("circuit"))


class Lessons(Backdrop):
    """The list of lessons, with the selected lesson's track behind it."""

    def __init__(self, app: App) -> None:
        self._app, self._progress = app, app.progress()
        rows = [*map(self._row, LESSONS.values())]
        unwon = [i for i, number in enumerate(LESSONS) if number not in self._progress.medals]
        self.choices = Choices(lambda: rows, unwon[0] if unwon else 0)
        self._staged = ""
        self._restage()

    @property
    def _lesson(self) -> Lesson:
        return list(LESSONS.values())[self.choices.selected]

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._app.pop()
        else:
            self.choices.handle(event)
            self._restage()

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        top, lesson = draw_column(canvas), self._lesson
        canvas.text("Lessons", (36, top + 100), 54, bold=True)
        self.choices.draw(canvas, 36, top + 160, COLUMN - 116)
        for i, number in enumerate(LESSONS):
            at = COLUMN - 52, top + 175 + ROW_HEIGHT * i
            if medal := self._progress.medals.get(number):
                draw_medal(canvas, at, 14, medal)
            else:
                canvas.circle(at, 12, INK.faint, 1)
        canvas.text(lesson.title, (38, top + 490), 26, INK.person, bold=True)
        canvas.paragraph(lesson.goal, Box(38, top + 514, COLUMN - 76, 80), 20, INK.text)
        hint_bar(canvas, self.choices.hints("play"))

    def _row(self, lesson: Lesson) -> Row:
        label, progress = f"{lesson.number}  {lesson.title}", self._progress
        if not is_open(self._app.home, progress, lesson):
            return Row(label, None, "needs lesson 2")
        note = (
            "under way" if progress.steps.get(lesson.number) else progress.medals.get(lesson.number)
        )
        return Row(label, partial(begin_lesson, self._app, lesson), note or "")

    def _restage(self) -> None:
        if self._staged != self._lesson.track:
            self._staged, track = self._lesson.track, load_track(self._lesson.track)
            nobody = unnamed_learner(self._app.home, vehicle := VEHICLES[track.spec.vehicle]())
            self.stage(Setup(nobody, config_for(vehicle), track), ACROSS)
