"""The garage: learners, recordings and the bin."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pygame

from corrigo.errors import UserError
from corrigo.learn.facts import Thing, facts_of, name_of
from corrigo.learn.live import Setup
from corrigo.names import DEFAULT_TRACKS
from corrigo.store import garage, pack
from corrigo.store.atomic import free_path
from corrigo.store.folder import Folder
from corrigo.store.home import SHIPPED
from corrigo.store.recording import Recording
from corrigo.store.roster import folders, free_name, vacant, visible
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.facts import draw_facts
from corrigo.ui.draw.theme import BLACK, INK
from corrigo.ui.scenes.cards import Prompt, action_card, typed_path
from corrigo.ui.scenes.history import History
from corrigo.ui.scenes.shift import ShiftMap
from corrigo.ui.scenes.viewer import Viewer
from corrigo.ui.widgets import Choices, Row, direction, hint_bar

SHELVES = ("Learners", "Recordings", "Bin")
LIST_WIDTH = 440


class Garage(Scene):
    def __init__(self, app: App, select: Thing | None = None) -> None:
        self._app, self._shelf = app, 0
        self._things: list[Thing] = []
        self._rows: list[Row] = []
        self._tabs: list[Box] = []
        self._against: Thing | None = None
        self.choices = Choices(lambda: self._rows, most=13)
        self._refresh(select)

    def handle(self, event: pygame.Event) -> None:
        way = direction(event)
        if pressed(event, pygame.K_ESCAPE) and self._against:
            self._against = None
        elif pressed(event, pygame.K_ESCAPE):
            self._app.to_title()
        elif way in ("left", "right"):
            self._open_shelf((self._shelf + (1 if way == "right" else -1)) % len(SHELVES))
        else:
            for i, tab in enumerate(self._tabs):
                if event.type == pygame.MOUSEBUTTONDOWN and tab.holds(event.pos):
                    self._open_shelf(i)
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
        selected = self._things[self.choices.selected :][:1]
        if shown := list(dict.fromkeys(thing for thing in (self._against, *selected) if thing)):
            draw_facts(canvas, panel.inset(24), [*map(facts_of, shown)])
        else:
            words = (
                "Drop a packed learner on the window.",
                "Record a lap first.",
                "Deleted things wait here.",
            )
            canvas.text(words[self._shelf], panel.centre, 20, INK.muted, "centre")
        if self._app.on_top(self):
            move, leave = ("compare with", "stop comparing") if self._against else ("move", "back")
            hint_bar(canvas, [("← →", "shelf"), ("↑ ↓", move), ("Enter", "choose"), ("Esc", leave)])

    def _open_shelf(self, shelf: int) -> None:
        self._shelf, self._against, self.choices.selected = shelf, None, 0
        self._refresh()

    def _refresh(self, select: Thing | None = None) -> None:
        home, binned = self._app.home, garage.bin_of(self._app.home)
        if self._shelf == 0:
            self._things = [*visible(home)]
        elif self._shelf == 1:
            own = [path for path in home.recording_paths() if not path.name.startswith("sample")]
            found = (path for at in (SHIPPED, home) for path in at.recordings.glob("sample*.jsonl"))
            samples = {path.name: path for path in found}
            self._things = [*reversed(own), *(samples[name] for name in sorted(samples)[::-1])]
        else:
            self._things = [*folders(binned), *reversed(binned.recording_paths())]
        self._rows = [Row(name_of(x), partial(self._offer, x), self._note(x)) for x in self._things]
        if self._shelf == 0:
            self._rows.append(Row("Open a packed learner…", self._ask_pack))
        self._rows = self._rows or [Row("Nothing here", None)]
        self._against = self._against if self._against in self._things else None
        if select in self._things and select:
            self.choices.selected = self._things.index(select)

    def _note(self, thing: Thing) -> str:
        if not isinstance(thing, Folder):
            return ""
        return "learner" if self._shelf == 2 else "sample" if thing.is_shipped() else ""

    def _offer(self, thing: Thing) -> None:
        home = self._app.home
        if self._shelf == 2 and isinstance(thing, Folder):
            rows = [Row("Restore", self._doing(lambda: garage.restore_learner(home, thing)))]
        elif self._shelf == 2 and isinstance(thing, Path):
            rows = [Row("Restore", self._doing(lambda: garage.restore_recording(home, thing)))]
        elif isinstance(thing, Folder):
            rows = self._learner_rows(thing)
        else:
            rows = self._recording_rows(thing)
        self._app.push(action_card(self._app, name_of(thing), "", rows))

    def _learner_rows(self, folder: Folder) -> list[Row]:
        app, learner = self._app, folder.try_read()

        def at_rest(change: Callable[[], Folder | None]) -> Folder | None:
            if app.background.busy_with(folder):
                raise UserError(f"{folder.name} is still learning. Try again in a moment.")
            return change()

        def copy(name: str) -> Folder:
            folder.copy_to(made := vacant(app.home, name))
            return made

        def rename(name: str) -> Folder | None:
            return at_rest(partial(garage.rename_learner, folder, name))

        def save() -> None:
            pack.pack(folder, path := free_path(app.home.exports / f"{folder.name}{pack.SUFFIX}"))
            app.toast(f"Saved {path}", INK.good, 8)

        own = not (learner and learner.shipped)
        delete = self._doing(partial(at_rest, partial(garage.bin_learner, folder)))
        if not learner:
            return [Row("Delete", delete, "to the bin")]
        taught = bool(learner.rounds)
        return [
            Row("Drive", lambda: app.play(_setup_of(folder), None), "in free play"),
            Row(
                "See the shift",
                (lambda: app.push(ShiftMap(app, _setup_of(folder), app.pop))) if taught else None,
                "where it leaves its data",
            ),
            self._compare_row(folder),
            Row(
                "History",
                (lambda: app.push(History(app, folder))) if own and learner.recordings else None,
                "drop a recording, go back a round",
            ),
            Row("Rename", self._asking("Rename", folder.name, rename) if own else None),
            Row("Copy", self._asking("Copy", free_name(app.home, folder.name).name, copy)),
            Row("Pack", save, "one file to hand in or share"),
            Row("Delete", delete if own else None, "to the bin"),
        ]

    def _recording_rows(self, path: Path) -> list[Row]:
        app, home = self._app, self._app.home
        own = path.parent == home.recordings and not garage.is_sample(home, path)
        rename = self._asking("Rename", path.stem, partial(garage.rename_recording, home, path))
        copy = partial(garage.copy_recording, home, path)
        delete = self._doing(lambda: garage.bin_recording(home, path))
        return [
            Row("Replay", lambda: app.push(Viewer(app, path, app.pop)), "scrub, erase, film"),
            self._compare_row(path),
            Row("Rename", rename if own else None),
            Row("Copy", self._asking("Copy", f"my-{path.stem}"[:40].rstrip(". "), copy)),
            Row("Delete", delete if own else None, "to the bin"),
        ]

    def _compare_row(self, thing: Thing) -> Row:
        def compare() -> None:
            self._against = thing
            self.choices.selected = (self._things.index(thing) + 1) % len(self._things)

        return Row("Compare", compare, "side by side with another")

    def _doing(self, change: Callable[[], Thing | None]) -> Callable[[], None]:
        return lambda: self._refresh(change())

    def _asking(
        self, title: str, suggestion: str, change: Callable[[str], Thing | None]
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


def _setup_of(folder: Folder) -> Setup:
    """On the track that it was first shown."""
    learner = folder.read()
    if learner.kept:
        return Setup(
            folder, learner.design, Recording(folder.home.recordings / learner.kept[0]).track
        )
    return Setup(folder, learner.design, load_track(DEFAULT_TRACKS[learner.design.vehicle.kind]))
