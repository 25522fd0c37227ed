"""The workshop: pick or make a learner and a track, then a way to play."""

import contextlib
import secrets
from dataclasses import replace
from functools import partial

import pygame

from corrigo.career.daily import is_daily_learner
from corrigo.career.drivers import learner_for
from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError, describe
from corrigo.learn.executors import Job
from corrigo.learn.modes import play_mode, play_modes
from corrigo.learn.setup import Setup
from corrigo.names import SENSORS, VEHICLES
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.roster import (
    named,
    unnamed_learner,
    usual_learner,
    usual_or_new,
    vacant,
    visible,
)
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT, LastRun
from corrigo.tracks.catalog import BUILT_IN, Catalog, drivable, load_track
from corrigo.tracks.track import Track
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import exam_chart
from corrigo.ui.draw.panels.portraits import draw_thumbnail
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, Backdrop, draw_caption, draw_column
from corrigo.ui.scenes.cards import Card, Prompt, action_card, typed_path
from corrigo.ui.scenes.driving.exits import mode_row
from corrigo.ui.scenes.library.history import history_row
from corrigo.ui.widgets import Choices, Row, hint_bar
from corrigo.world.vehicles.base import Vehicle

RECORD_ROW = 2
CARD = 290
TRAFFIC = {"None": 0, "Light": 3, "Heavy": 6}
FIRST_TRACK = "circuit"


def open_workshop(app: App, track: Track | None = None) -> None:
    """Open the workshop where the last run was, or on `track` with the learner taught last."""
    last = app.logbook.read().last
    if not track and isinstance(last, LastRun):
        with contextlib.suppress(UserError, OSError):
            store = named(app.home, last.learner)
            setup = Setup(store, store.read().config, drivable(last.track, "The last track"))
            app.show(Workshop(app, setup, last.mode))
            return
    track = track or load_track(FIRST_TRACK)
    store = usual_or_new(app.home, vehicle := VEHICLES[track.spec.vehicle]())
    if is_daily_learner(app.logbook, store):
        store = learner_for(app.logbook, CAR_SLOT) or unnamed_learner(app.home, vehicle)
    app.play(Setup(store, store.config_or(config_for(vehicle)), track), None)


class Workshop(Backdrop):
    def __init__(self, app: App, setup: Setup, mode: str = "") -> None:
        self._app, self._setup = app, replace(setup, pinned=None)
        self._other_track: str | Track = "wild:1" if setup.track.name in BUILT_IN else setup.track
        self._catalog = Catalog(app.home.tracks)
        self._track_at = BUILT_IN.index(setup.track.name) if setup.track.name in BUILT_IN else -1
        self._learner: Learner | None = None
        self._problem = ""
        self._refresh()
        modes = [name for name, (play, _) in play_modes().items() if play.in_menu]
        mode = mode if mode in modes else "correct" if self._is_taught else "record"
        self.choices = Choices(self._rows, RECORD_ROW + modes.index(mode))

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._app.to_title()
        else:
            self.choices.handle(event)

    def hear(self, job: Job) -> None:
        if job.store == self._setup.store and not job.error:
            self._learner = self._setup.store.read()

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        top = draw_column(canvas)
        canvas.text("Workshop", (LEFT, top + 58), 48, bold=True)
        self.choices.draw(canvas, LEFT, top + 108, INNER)
        self._draw_track(canvas, Box(LEFT, top + 124 + self.choices.height, INNER, 150))
        self._draw_learner(canvas, Box(canvas.width - CARD - 20, 20, CARD, 250))
        if not (self._learner and self._learner.rounds):
            draw_caption(canvas, f"Meanwhile, the rival {self.driver.name} is driving.", 280)
        elif self._is_career_learner:
            draw_caption(
                canvas, "This is your career's learner. Teaching it here counts there.", 280
            )
        if self._app.on_top(self):
            enter = {"Learner": "make a new one", "Track": "type a seed or a file"}
            hint_bar(
                canvas, self.choices.hints(enter.get(self.choices.row.label, "choose")), COLUMN
            )

    def _draw_learner(self, canvas: Canvas, box: Box) -> None:
        inner, learner = box.inset(16), self._learner
        canvas.panel(box)
        name = self._setup.store.name
        canvas.text(name, (inner.x, box.y + 28), 22, INK.learner, bold=True, fit=inner.width)
        body = Box(inner.x, box.y + 50, inner.width, box.height - 62)
        if self._problem:
            canvas.paragraph(self._problem, body, 14, INK.danger)
        elif learner and learner.rounds:
            last = learner.rounds[-1]
            facts = f"Taught for {last.teacher_seconds:.0f} s. Each bar is a round."
            canvas.text(facts, (inner.x, box.y + 56), 16, fit=inner.width)
            exam_chart(canvas, Box(inner.x, box.y + 80, inner.width, box.height - 96), learner)
        else:
            steps = (
                "1.  Record a lap, and it copies you.",
                "2.  Watch where it goes wrong.",
                "3.  Correct it there, lap by lap.",
            )
            canvas.text("It knows nothing yet.", (inner.x, box.y + 58), 16, INK.muted)
            for i, step in enumerate(steps):
                canvas.text(step, (inner.x, box.y + 110 + 42 * i), 16)

    def _draw_track(self, canvas: Canvas, box: Box) -> None:
        track, left = self._setup.track, box.x + 196
        draw_thumbnail(canvas, box._replace(width=180), track)
        facts = f"{track.length:,.0f} m" + (", in traffic" if self._traffic else " a lap")
        canvas.text(facts, (left, box.y + 12), 17, bold=True)
        canvas.paragraph(track.spec.about, Box(left, box.y + 28, box.right - left, 150), 16)

    def _rows(self) -> list[Row]:
        return [
            Row("Learner", self._ask_name, self._setup.store.name, self._turn_learner),
            Row("Track", self._ask_track, self._setup.track.name, self._turn_track),
            *(self._mode_row(mode) for mode, (play, _) in play_modes().items() if play.in_menu),
            Row("More", self._show_more, "practise, traffic, history"),
        ]

    def _show_more(self) -> None:
        rows = [
            *(self._mode_row(mode) for mode, (play, _) in play_modes().items() if not play.in_menu),
            Row("Traffic", self._ask_traffic, f"{self._traffic or 'no'} slower vehicles"),
            Row("New learner", self._ask_name),
            history_row(self._app, self._setup.store, self._learner),
        ]
        self._app.push(action_card(self._app, "More", "", rows))

    def _ask_traffic(self) -> None:
        def choose(count: int) -> None:
            self._setup, self._traffic = self._setup.with_traffic(count), count

        rows = [Row(name, partial(choose, n), f"{n} vehicles") for name, n in TRAFFIC.items()]
        self._app.push(action_card(self._app, "Traffic", "Slower vehicles share the track.", rows))

    def _mode_row(self, mode: str) -> Row:
        play, method = play_mode(mode)
        if self._problem:
            return Row(play.title, None, "pick another learner")
        if method.needs_policy and not self._is_taught:
            return Row(play.title, None, "record a lap first")
        return mode_row(mode, self._vehicle, partial(self._app.play, self._setup, mode))

    @property
    def _is_taught(self) -> bool:
        return bool(self._learner and (self._learner.rounds or self._learner.recordings))

    @property
    def _vehicle(self) -> Vehicle:
        return self._setup.config.vehicle

    @property
    def _new_vehicle(self) -> Vehicle:
        """For a new learner: the built-in one, unless the present one is of another size."""
        return VEHICLES[self._vehicle.kind]() if self._vehicle.size == 1 else self._vehicle

    def _turn_learner(self, step: int) -> None:
        home, now = self._app.home, self._setup.store
        choices = visible(home)
        if not usual_learner(home, self._vehicle):
            choices.insert(0, unnamed_learner(home, self._vehicle))
        store = choices[((choices.index(now) if now in choices else 0) + step) % len(choices)]
        config = learner.config if (learner := store.try_read()) else config_for(self._new_vehicle)
        same = config.vehicle.terrain == self._vehicle.terrain and not config.vehicle.misfit(
            self._setup.track
        )
        track = self._setup.track if same else load_track(config.vehicle.terrain.default_track)
        self._track_at = self._track_at if same else BUILT_IN.index(track.name)
        self._change(store, config, track)

    def _turn_track(self, step: int) -> None:
        names = [*BUILT_IN, *self._catalog.own_paths(), self._other_track]
        self._track_at = (self._track_at + step) % len(names)
        name = names[self._track_at]
        self._go_to(self._find_track(name) if isinstance(name, str) else name)

    def _find_track(self, name: str) -> Track:
        return self._catalog.find(name, self._vehicle.terrain, self._vehicle.size).track

    def _go_to(self, track: Track) -> None:
        """A track for the other vehicle brings a learner of that vehicle with it."""
        home, vehicle = self._app.home, VEHICLES[track.spec.vehicle]()
        if vehicle.terrain == self._vehicle.terrain:
            self._change(self._setup.store, self._setup.config, track)
        else:
            store = usual_or_new(home, vehicle)
            self._change(store, store.config_or(config_for(vehicle)), track)

    def _ask_name(self) -> None:
        app = self._app

        def make(store: LearnerStore, sensor: str) -> None:
            store.create(config_for(self._new_vehicle, sensor))
            app.pop()
            self._change(store, store.read().config, self._setup.track)
            self.choices.selected = RECORD_ROW

        def ask_sensor(name: str) -> Scene:
            store = vacant(app.home, name)
            rows = [Row(s.capitalize(), partial(make, store, s), SENSORS[s].about) for s in SENSORS]
            return Card("What does it see?", "", rows, app.pop)

        text = f"It will learn the {self._vehicle.words.noun}. Type its name."
        suggestion = unnamed_learner(app.home, self._vehicle).name
        app.push(Prompt(app, "New learner", text, suggestion, ask_sensor))

    def _ask_track(self) -> None:
        def load(name: str) -> None:
            typed = f"wild:{name}" if name.isdecimal() else str(typed_path(name))
            self._other_track, self._track_at = self._find_track(typed), -1
            self._go_to(self._other_track)

        text = (
            "Type a number for a wild track, random:7 for a plain one, or the path of a track file."
        )
        self._app.push(Prompt(self._app, "Track", text, str(secrets.randbelow(1000)), load))

    def _change(self, store: LearnerStore, config: PolicyConfig, track: Track) -> None:
        self._setup = replace(self._setup, store=store, config=config, track=track, more_tracks=())
        self._refresh()

    def _refresh(self) -> None:
        store, self._learner, self._problem = self._setup.store, None, ""
        self._traffic = 0
        career = (learner_for(self._app.logbook, part) for part in (CAR_SLOT, QUAD_SLOT))
        self._is_career_learner = store in career
        try:
            self._learner = store.read() if store.exists() else None
            self._traffic = self._setup.traffic
            if self._learner and self._learner.best:
                load_policy(store, self._learner.best)
        except (UserError, OSError) as error:
            self._problem = describe(error)
        self.stage(self._setup.track, store, 0.66, self._vehicle)
