"""The track editor. The mouse, the arrows and a gamepad all move one cursor."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pygame

from corrigo.career.steps import DriveStep
from corrigo.errors import UserError
from corrigo.learn.config import Limits
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.store.atomic import free_path, locked, write_atomically
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import unnamed_learner
from corrigo.store.tracks import keep_track, name_for
from corrigo.tracks.catalog import Catalog
from corrigo.tracks.draft import Draft
from corrigo.tracks.spec import LookName, TrackSpec, as_toml
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import COMMAND, pressed
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.plan import draw_plan, grid_step
from corrigo.ui.draw.world.view import View, framing
from corrigo.ui.scenes.cards import Card, Prompt, action_card, closing_rows
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.exits import DriveTask
from corrigo.ui.scenes.editing.tools import TOOLS, Stroke, remove
from corrigo.ui.widgets import ENTER, Row, choose_by_key, clicked, hint_bar, keyed

REACH = 14
CURSOR_SPEED = (90, 520)
"""The cursor's layout units per second: at first, and once a key has been held for a second."""
ZOOMS = (0.03, 60.0)


class Editor(Scene):
    """Each change goes to a file among the drafts until it is saved, so quitting loses nothing."""

    def __init__(
        self, app: App, spec: TrackSpec, path: Path | None, back: Callable[[], None]
    ) -> None:
        self._back = back
        self._app, self.draft, self._written = app, Draft(spec), spec
        is_draft = path is not None and path.parent == app.home.drafts
        self._draft_path = path if is_draft else None
        self._path = None if is_draft else path
        middle, zoom = framing(self.draft.track.centre, LAYOUT[0] - 420, LAYOUT[1] - 300)
        self.view = View(middle, zoom, (0.5, 0.52))
        self.view.aim(app.canvas)
        self._cursor, self._held_s = self.view(self.draft.track.centre[0]), 0.0
        self._tool, self._tabs = 0, list[Box]()
        self._stroke: Stroke = None
        self._stroke_at = np.zeros(2)

    def handle(self, event: pygame.Event) -> None:
        if (tab := clicked(event, self._tabs)) is not None:
            self._choose_tool(tab)
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self._cursor = np.array(event.pos, float)
            if event.type == pygame.MOUSEBUTTONDOWN:
                self._press()
        elif event.type == pygame.MOUSEBUTTONUP or (
            self._stroke and pressed(event, *ENTER, pygame.K_ESCAPE)
        ):
            self._end_stroke()
        elif event.type == pygame.MOUSEWHEEL:
            self._zoom(event.y)
        elif pressed(event, *ENTER):
            self._press()
        elif pressed(event, pygame.K_ESCAPE):
            self._leave()
        elif pressed(event, pygame.K_TAB):
            self._end_stroke()
            self._app.push(Card("More", "", self._more_rows, self._app.pop))
        elif event.type == pygame.KEYDOWN:
            self._key(event)

    def update(self, dt: float) -> None:
        canvas, controls = self._app.canvas, self._app.controls
        across, up = controls.direction() if controls.device != "mouse" else (0.0, 0.0)
        controls.stick_sets_throttle = True
        self._held_s = self._held_s + dt if across or up else 0.0
        speed = np.interp(self._held_s, (0, 1), CURSOR_SPEED)
        wanted = self._cursor - np.array([across, up]) * speed * dt
        furthest = canvas.width - 10, canvas.height - 10
        self._cursor = wanted.clip(10, furthest) if self._held_s else wanted
        self.view.target = self.view.target + (wanted - self._cursor) * (1, -1) / self.view.zoom
        self.view.aim(canvas)
        at = self.view.unproject(self._cursor)
        if self._stroke and not np.array_equal(self._stroke_at, at):
            self._stroke_at = at
            self._stroke(at)

    def close(self) -> None:
        self._end_stroke()

    def draw(self, canvas: Canvas) -> None:
        draft, view = self.draft, self.view
        view.aim(canvas)
        draw_plan(canvas, view, draft)
        canvas.circle(self._cursor, 10, INK.person, 3 if self._stroke else 1.5)
        left = canvas.width / 2 - 62 * len(TOOLS)
        canvas.panel(Box(left - 8, 12, 124 * len(TOOLS) + 12, 78))
        self._tabs = [Box(left + 124 * i, 20, 120, 34) for i in range(len(TOOLS))]
        for i, (tool, box) in enumerate(zip(TOOLS, self._tabs, strict=True)):
            fill, ink = (INK.text, INK.panel) if i == self._tool else (INK.raised, INK.text)
            canvas.panel(box, fill, 1, 8)
            canvas.text(f"{i + 1}  {tool.name}", box.centre, 17, ink, "centre", bold=True)
        canvas.text(TOOLS[self._tool].how, (canvas.width / 2, 72), 17, align="centre")
        facts = f"{draft.track.length:,.0f} m a lap, wind {draft.spec.gust_mps:g} m/s"
        facts += f", squares of {grid_step(view)} m"
        words = f"Not drivable: {draft.flaw.marked}" if draft.flaw else f"Drivable: {facts}"
        width = canvas.measure(words, 17) + 32
        box = Box((canvas.width - width) / 2, canvas.height - 88, width, 34)
        canvas.panel(box)
        canvas.text(words, box.centre, 17, INK.danger if draft.flaw else INK.good, "centre")
        if self._app.on_top(self):
            hints = [("Enter", "let go" if self._stroke else "press"), ("hold", "next tool")]
            hints += [("U", "undo"), ("R", "redo"), ("- =", "zoom")]
            hints += [("T", "test drive"), ("K", "save")]
            hint_bar(canvas, [*hints, ("Tab", "wind, more"), ("Esc", "back")])

    def _key(self, event: pygame.Event) -> None:
        button = self._app.controls.button(event)
        symbol, held = event.dict.get("symbol"), event.dict.get("mod", 0)
        if held & COMMAND and symbol in (pygame.K_z, pygame.K_y, pygame.K_s):
            self._end_stroke()
            redo = symbol == pygame.K_y or held & pygame.KMOD_SHIFT
            if symbol == pygame.K_s:
                self._ask_name()
            elif redo:
                self.draft.redo()
            else:
                self.draft.undo()
        elif button == "hold":
            self._choose_tool((self._tool + 1) % len(TOOLS))
        elif button == "rewind" or pressed(event, pygame.K_DELETE):
            self._end_stroke()
            remove(self.draft, self.view.unproject(self._cursor), REACH / self.view.zoom)
            self._end_stroke()
        elif 0 <= event.key - pygame.K_1 < len(TOOLS):
            self._choose_tool(event.key - pygame.K_1)
        elif not button and any(pressed(event, ord(key.lower())) for key in self._actions()):
            self._end_stroke()
            choose_by_key(event, self._actions())
            self._end_stroke()

    def _actions(self) -> dict[str, Row]:
        return {
            "T": Row("Test drive", self._test_drive),
            "K": Row("Save", self._ask_name),
            "U": Row("Undo", self.draft.undo),
            "R": Row("Redo", self.draft.redo),
            "=": Row("Zoom in", partial(self._zoom, 2)),
            "-": Row("Zoom out", partial(self._zoom, -2)),
        }

    def _more_rows(self) -> list[Row]:
        spec, looks = self.draft.spec, (None, *get_args(LookName))

        def change(**changes: object) -> None:
            self.draft.change(**changes)
            self._end_stroke()

        def turn_wind(step: int) -> None:
            most = spec.terrain.most_gust_mps
            change(gust_mps=min(max(spec.gust_mps + step * most / 20, 0), most))

        def turn_look(step: int) -> None:
            change(look=looks[(looks.index(spec.look) + step) % len(looks)])

        wind = Row("Wind", None, f"{spec.gust_mps:g} m/s", turn_wind)
        look = Row("Look", None, spec.look or "the usual", turn_look)
        return [wind, look, *closing_rows(self._app, keyed(self._actions(), self._app.controls))]

    def _choose_tool(self, number: int) -> None:
        self._end_stroke()
        self._tool = number

    def _zoom(self, steps: float) -> None:
        """Zoom while keeping the place under the cursor still."""
        view, at = self.view, self.view.unproject(self._cursor)
        zoom = float(np.clip(view.zoom * 1.2**steps, *np.divide(ZOOMS, self.draft.spec.size)))
        view.target, view.zoom = at + (view.target - at) * view.zoom / zoom, zoom
        view.aim(self._app.canvas)

    def _press(self) -> None:
        self._stroke_at = self.view.unproject(self._cursor)
        self._stroke = TOOLS[self._tool].press(self.draft, self._stroke_at, REACH / self.view.zoom)
        if not self._stroke:
            self._end_stroke()

    def _end_stroke(self) -> None:
        self._stroke, spec, drafts = None, self.draft.spec, self._app.home.drafts
        self.draft.commit()
        if spec != self._written:
            self._app.clear_toast()
            with self._app.reporting(), locked(drafts):
                self._draft_path = self._draft_path or free_path(drafts / f"{name_for(spec)}.toml")
                write_atomically(self._draft_path, as_toml(spec))
                self._written = spec

    def _refuse_flaw(self) -> None:
        if self.draft.flaw:
            raise UserError(f"Mend it first: {self.draft.flaw.marked}.")

    def _test_drive(self) -> None:
        self._refuse_flaw()
        app, vehicle = self._app, VEHICLES[self.draft.spec.vehicle]()
        setup = Setup(unnamed_learner(app.home, vehicle), config_for(vehicle), self.draft.track)
        step = DriveStep("Test drive", "", "practise", setup, Limits(laps=1))
        back = partial(app.show, self)
        app.show(Drive(app, setup, "practise", DriveTask(step, back, self._test_drive, back)))

    def _ask_name(self) -> None:
        def save(name: str, instead_of: Path | None) -> None:
            self._path = keep_track(self._app.home, self.draft.spec, name, instead_of)
            if self._draft_path:
                self._draft_path.unlink(missing_ok=True)
            self._draft_path, self._written = None, self.draft.spec
            self._app.toast(f"Saved. The workshop has it now, as {name}.", INK.good)

        def accept(name: str) -> Scene | None:
            taken = Catalog(self._app.home.tracks).own_paths().get(name.lower())
            if taken in (None, self._path):
                save(name, self._path)
                return None
            rows = [
                Row("Give another name", self._ask_name),
                Row("Replace it", partial(save, name, taken)),
            ]
            return action_card(self._app, name, "You already have a track of that name.", rows)

        self._refuse_flaw()
        name = self._path.stem if self._path else name_for(self.draft.spec)
        text = "The same name replaces it." if self._path else "Type its name."
        self._app.push(Prompt(self._app, "Save the track", text, name, accept))

    def _leave(self) -> None:
        self._back()
        if self._draft_path:
            self._app.toast("Your changes are kept as a draft, under Tracks.")
