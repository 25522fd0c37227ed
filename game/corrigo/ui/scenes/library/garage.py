"""The garage: learners, recordings and the bin."""

import itertools
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import pygame

from corrigo.career.cups import events_of
from corrigo.career.drivers import learner_for
from corrigo.learn.analysis.summary import Item, RecordingGroup, recording_groups, summary_of
from corrigo.store.home import SHIPPED
from corrigo.store.learners import garage, pack
from corrigo.store.learners.roster import stores, visible
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.summary import draw_summaries
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.backdrop import draw_page
from corrigo.ui.scenes.cards import Prompt, action_card, typed_path
from corrigo.ui.scenes.library.actions import Actions
from corrigo.ui.widgets import Choices, Row, clicked, direction, hint_bar, step_of

SHELVES = ("Learners", "Recordings", "Bin")
WHEN_EMPTY = (
    "Drag a friend's pack onto the window.",
    "Record a lap first.",
    "Deleted things wait here.",
)
LEARNERS, RECORDINGS, BIN = range(len(SHELVES))
LIST_WIDTH = 440


class Garage(Scene):
    def __init__(self, app: App) -> None:
        self._app, self._shelf, self._age_s = app, LEARNERS, 0.0
        self._items, self._rows, self._tabs = list[Item](), list[Row](), list[Box]()
        self._compared: Item | None = None
        self._actions = Actions(app, self._refresh, self._compare)
        self.choices = Choices(lambda: self._rows, most=13)
        self._refresh()

    def open_pack(self, path: Path) -> None:
        self._refresh(store := pack.unpack(path, self._app.home))
        self._show_actions(store)

    def handle(self, event: pygame.Event) -> None:
        way = direction(event)
        if pressed(event, pygame.K_ESCAPE) and self._compared:
            self._compared = None
        elif pressed(event, pygame.K_ESCAPE):
            self._app.to_title()
        elif way in ("left", "right"):
            self._open_shelf((self._shelf + step_of(way)) % len(SHELVES))
        elif (tab := clicked(event, self._tabs)) is not None:
            self._open_shelf(tab)
        else:
            self.choices.handle(event)

    def update(self, dt: float) -> None:
        self._age_s += dt

    def draw(self, canvas: Canvas) -> None:
        left, top = draw_page(canvas, "Garage")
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
            parts = [part for part, store in self._career.items() if store == shown[0]]
            events = [event for part in parts for event in events_of(part)]
            records = [(event.track.name, self._progress.record(event.key)) for event in events]
            summaries = [*map(summary_of, shown)]
            if self._shelf == BIN:
                # A learner in the bin has left its recordings behind, which is no problem.
                summaries = [replace(x, problem="") if x.learner else x for x in summaries]
            draw_summaries(canvas, panel.inset(24), summaries, records, self._age_s)
        else:
            canvas.text(WHEN_EMPTY[self._shelf], panel.centre, 20, INK.muted, "centre")
        if self._app.on_top(self):
            move, leave = ("compare with", "stop comparing") if self._compared else ("move", "back")
            hint_bar(canvas, [("← →", "tab"), ("↑ ↓", move), ("Enter", "choose"), ("Esc", leave)])

    def _open_shelf(self, shelf: int) -> None:
        self._shelf, self._compared, self.choices.selected = shelf, None, 0
        self._app.clear_toast()
        self._refresh()

    def _refresh(self, select: LearnerStore | Path | None = None) -> None:
        home, binned, logbook = self._app.home, garage.bin_of(self._app.home), self._app.logbook
        self._progress = logbook.read()
        self._career = {part: learner_for(logbook, part) for part in (CAR_SLOT, QUAD_SLOT)}
        if self._shelf == LEARNERS:
            self._items = [*dict.fromkeys([*filter(None, self._career.values()), *visible(home)])]
        elif self._shelf == RECORDINGS:
            own = {path.name: path for path in home.recording_paths()}
            samples = [
                own.pop(path.name, path) for path in SHIPPED.recordings.glob("sample*.jsonl")
            ]
            self._items = [*reversed(recording_groups(own.values())), *_by_learner(samples)]
        else:
            self._items = [*stores(binned), *reversed(recording_groups(binned.recording_paths()))]
        self._rows = [
            Row(x.name, partial(self._show_actions, x), self._note(x)) for x in self._items
        ]
        if self._shelf == LEARNERS:
            self._rows.append(Row("Open a pack…", self._ask_pack))
        self._rows = self._rows or [Row("Nothing here", None)]
        self._compared = self._compared if self._compared in self._items else None
        for i, item in enumerate(self._items):
            if select in (item.paths if isinstance(item, RecordingGroup) else (item,)):
                self.choices.selected = i

    def _note(self, item: Item) -> str:
        if isinstance(item, RecordingGroup):
            when = [f"{item.began:%d %b %H:%M}".lstrip("0")] if item.began else []
            runs = [f"{len(item.paths)} runs"] if len(item.paths) > 1 else []
            return ", ".join(when + runs)
        if item in self._career.values():
            return "your career's"
        return "learner" if self._shelf == BIN else "sample" if item.is_shipped() else ""

    def _show_actions(self, item: Item) -> None:
        rows = self._actions.in_bin(item) if self._shelf == BIN else self._actions.on(item)
        self._app.push(action_card(self._app, item.name, "", rows))

    def _compare(self, item: Item) -> None:
        self._compared = item
        self.choices.selected = (self._items.index(item) + 1) % len(self._items)

    def _ask_pack(self) -> None:
        def accept(typed: str) -> None:
            self.open_pack(typed_path(typed))

        packs = self._app.home.exports.glob(f"*{pack.SUFFIX}")
        newest = max(packs, key=os.path.getmtime, default="")
        text = "Type the path of the file, or drag it onto the window."
        self._app.push(Prompt(self._app, "Open a pack", text, str(newest), accept))


def _by_learner(samples: list[Path]) -> list[RecordingGroup]:
    """Group the shipped recordings by NAME. They are named NAME-1, NAME-2 and so on."""

    def name_of(path: Path) -> str:
        return path.stem.rstrip("-0123456789")

    ordered = sorted(samples, key=lambda path: (name_of(path), len(path.name), path.name))
    return [RecordingGroup(name, tuple(own)) for name, own in itertools.groupby(ordered, name_of)]
