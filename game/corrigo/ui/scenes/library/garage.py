"""The garage: learners, recordings and the bin."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pygame

from corrigo.errors import UserError
from corrigo.learn.analysis.summary import LearnerOrRecording, name_of, summary_of
from corrigo.learn.live import Setup
from corrigo.store.atomic import free_path
from corrigo.store.home import SHIPPED
from corrigo.store.learners import garage, pack
from corrigo.store.learners.roster import free_name, stores, vacant, visible
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.panels.summary import draw_summaries
from corrigo.ui.draw.theme import BLACK, INK
from corrigo.ui.scenes.cards import Prompt, action_card, typed_path
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.scenes.library.history import History
from corrigo.ui.scenes.library.viewer import Viewer
from corrigo.ui.widgets import Choices, Row, clicked, direction, hint_bar

SHELVES = ("Learners", "Recordings", "Bin")
WHEN_EMPTY = (
    "Drop a packed learner on the window.",
    "Record a lap first.",
    "Deleted things wait here.",
)
LEARNERS, RECORDINGS, BIN = range(len(SHELVES))
LIST_WIDTH = 440


class Garage(Scene):
    def __init__(self, app: App, select: LearnerOrRecording | None = None) -> None:
        self._app, self._shelf = app, LEARNERS
        self._items: list[LearnerOrRecording] = []
        self._rows: list[Row] = []
        self._tabs: list[Box] = []
        self._compared: LearnerOrRecording | None = None
        self.choices = Choices(lambda: self._rows, most=13)
        self._refresh(select)

    def handle(self, event: pygame.Event) -> None:
        way = direction(event)
        if pressed(event, pygame.K_ESCAPE) and self._compared:
            self._compared = None
        elif pressed(event, pygame.K_ESCAPE):
            self._app.to_title()
        elif way in ("left", "right"):
            self._open_shelf((self._shelf + (1 if way == "right" else -1)) % len(SHELVES))
        elif (tab := clicked(event, self._tabs)) is not None:
            self._open_shelf(tab)
        else:
            self.choices.handle(event)

    def draw(self, canvas: Canvas) -> None:
        canvas.clear(INK.panel.mix(BLACK, 0.25))
        left, top = (canvas.width - LAYOUT[0]) / 2 + 36, (canvas.height - LAYOUT[1]) / 2
        canvas.text("Garage", (left, top + 50), 44, bold=True)
        self._tabs = [Box(left + 148 * i, top + 90, 144, 36) for i in range(len(SHELVES))]
        for i, (name, tab) in enumerate(zip(SHELVES, self._tabs, strict=True)):
            ink = INK.person if i == self._shelf else INK.muted
            canvas.text(name, (tab.centre[0], tab.y + 14), 21, ink, "centre", bold=True)
            canvas.bar(Box(tab.x, tab.bottom - 4, tab.width, 4 if i == self._shelf else 1), ink)
        self.choices.draw(canvas, left, top + 140, LIST_WIDTH)
        panel = Box(left + LIST_WIDTH + 30, top + 36, 738, 620)
        canvas.panel(panel, INK.panel.mix(INK.raised, 0.3), 1, 16)
        selected = self._items[self.choices.selected :][:1]
        if shown := list(dict.fromkeys(item for item in (self._compared, *selected) if item)):
            draw_summaries(canvas, panel.inset(24), [*map(summary_of, shown)])
        else:
            canvas.text(WHEN_EMPTY[self._shelf], panel.centre, 20, INK.muted, "centre")
        if self._app.on_top(self):
            move, leave = ("compare with", "stop comparing") if self._compared else ("move", "back")
            hint_bar(canvas, [("← →", "shelf"), ("↑ ↓", move), ("Enter", "choose"), ("Esc", leave)])

    def _open_shelf(self, shelf: int) -> None:
        self._shelf, self._compared, self.choices.selected = shelf, None, 0
        self._refresh()

    def _refresh(self, select: LearnerOrRecording | None = None) -> None:
        home, binned = self._app.home, garage.bin_of(self._app.home)
        if self._shelf == LEARNERS:
            self._items = [*visible(home)]
        elif self._shelf == RECORDINGS:
            own = [path for path in home.recording_paths() if not path.name.startswith("sample")]
            found = (path for at in (SHIPPED, home) for path in at.recordings.glob("sample*.jsonl"))
            samples = {path.name: path for path in found}
            self._items = [*reversed(own), *(samples[name] for name in sorted(samples)[::-1])]
        else:
            self._items = [*stores(binned), *reversed(binned.recording_paths())]
        self._rows = [
            Row(name_of(x), partial(self._show_actions, x), self._note(x)) for x in self._items
        ]
        if self._shelf == LEARNERS:
            self._rows.append(Row("Open a packed learner…", self._ask_pack))
        self._rows = self._rows or [Row("Nothing here", None)]
        self._compared = self._compared if self._compared in self._items else None
        if select in self._items and select:
            self.choices.selected = self._items.index(select)

    def _note(self, item: LearnerOrRecording) -> str:
        if not isinstance(item, LearnerStore):
            return ""
        return "learner" if self._shelf == BIN else "sample" if item.is_shipped() else ""

    def _show_actions(self, item: LearnerOrRecording) -> None:
        home = self._app.home
        if self._shelf == BIN and isinstance(item, LearnerStore):
            rows = [Row("Restore", self._then_refresh(lambda: garage.restore_learner(home, item)))]
        elif self._shelf == BIN and isinstance(item, Path):
            rows = [
                Row("Restore", self._then_refresh(lambda: garage.restore_recording(home, item)))
            ]
        elif isinstance(item, LearnerStore):
            rows = self._learner_rows(item)
        else:
            rows = self._recording_rows(item)
        self._app.push(action_card(self._app, name_of(item), "", rows))

    def _learner_rows(self, store: LearnerStore) -> list[Row]:
        app, learner = self._app, store.try_read()

        def refuse_while_learning() -> None:
            if app.worker.job_for(store):
                raise UserError(f"{store.name} is still learning. Try again in a moment.")

        def copy(name: str) -> LearnerStore:
            store.copy_to(made := vacant(app.home, name))
            return made

        def rename(name: str) -> LearnerStore:
            refuse_while_learning()
            return garage.rename_learner(store, name)

        def delete() -> None:
            refuse_while_learning()
            garage.bin_learner(store)
            self._refresh()

        def shift() -> None:
            app.push(CovariateShiftMap(app, _setup_of(store), app.pop))

        def history() -> None:
            app.push(History(app, store))

        def save() -> None:
            pack.pack(store, path := free_path(app.home.exports / f"{store.name}{pack.SUFFIX}"))
            app.toast(f"Saved {path}", INK.good, 8)

        if not learner:
            return [Row("Delete", delete, "to the bin")]
        own = not learner.shipped
        taught, editable = learner.rounds, own and learner.recordings
        return [
            Row("Drive", lambda: app.play(_setup_of(store), None), "in free play"),
            Row("See covariate shift", shift if taught else None, "where it leaves its data"),
            self._compare_row(store),
            Row("History", history if editable else None, "drop a recording, go back a round"),
            Row("Rename", self._ask_name("Rename", store.name, rename) if own else None),
            Row("Copy", self._ask_name("Copy", free_name(app.home, store.name).name, copy)),
            Row("Pack", save, "one file to hand in or share"),
            Row("Delete", delete if own else None, "to the bin"),
        ]

    def _recording_rows(self, path: Path) -> list[Row]:
        app, home = self._app, self._app.home
        own = path.parent == home.recordings and not garage.is_sample(home, path)
        rename = self._ask_name("Rename", path.stem, partial(garage.rename_recording, home, path))
        copy = partial(garage.copy_recording, home, path)
        delete = self._then_refresh(lambda: garage.bin_recording(home, path))
        return [
            Row("Replay", lambda: app.push(Viewer(app, path, app.pop)), "scrub, erase, film"),
            self._compare_row(path),
            Row("Rename", rename if own else None),
            Row("Copy", self._ask_name("Copy", f"my-{path.stem}"[:40].rstrip(". "), copy)),
            Row("Delete", delete if own else None, "to the bin"),
        ]

    def _compare_row(self, item: LearnerOrRecording) -> Row:
        def compare() -> None:
            self._compared = item
            self.choices.selected = (self._items.index(item) + 1) % len(self._items)

        return Row("Compare", compare, "side by side with another")

    def _then_refresh(self, change: Callable[[], LearnerOrRecording | None]) -> Callable[[], None]:
        return lambda: self._refresh(change())

    def _ask_name(
        self, title: str, suggestion: str, change: Callable[[str], LearnerOrRecording | None]
    ) -> Callable[[], None]:
        def accept(name: str) -> None:
            self._refresh(change(name))

        return lambda: self._app.push(Prompt(self._app, title, "Type a name.", suggestion, accept))

    def _ask_pack(self) -> None:
        def accept(typed: str) -> None:
            self._refresh(pack.unpack(typed_path(typed), self._app.home))

        packs = self._app.home.exports.glob(f"*{pack.SUFFIX}")
        newest = max(packs, key=os.path.getmtime, default="")
        text = "Type the path of the file, or drop it on the window."
        self._app.push(Prompt(self._app, "Open a packed learner", text, str(newest), accept))


def _setup_of(store: LearnerStore) -> Setup:
    """A setup for this learner on the tracks that it was taught on."""
    config = store.read().config
    first, *more = store.tracks() or [load_track(config.vehicle.terrain.default_track)]
    return Setup(store, config, first, more_tracks=tuple(more))
