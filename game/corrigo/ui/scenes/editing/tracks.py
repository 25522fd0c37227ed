"""The shelf of tracks, which leads to the editor and brings track files in."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pygame

from corrigo.errors import UserError
from corrigo.names import VEHICLES
from corrigo.store.tracks import keep_track, name_for
from corrigo.tracks.catalog import BUILT_IN, Catalog, load_track
from corrigo.tracks.draft import first_loop
from corrigo.tracks.spec import TrackSpec, read_spec
from corrigo.tracks.terrain import TERRAINS
from corrigo.tracks.track import Track, build
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.panels.portraits import draw_thumbnail
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.backdrop import draw_page
from corrigo.ui.scenes.cards import Prompt, typed_path
from corrigo.ui.scenes.editing.editor import Editor
from corrigo.ui.widgets import Row, Tiles, hint_bar

IMPORT = "The path of a centre-line CSV, a DeepRacer .npy, a ROS map or a picture of a loop."


class TrackShelf(Scene):
    def __init__(self, app: App) -> None:
        self._app, self._rows, self._specs = app, list[Row](), dict[int, Callable[[], TrackSpec]]()
        self._track = cache(self._read)
        for key, terrain in TERRAINS.items():
            note = f"for the {VEHICLES[key].words.noun}"
            self._add(f"New {terrain.noun}", note, partial(first_loop, terrain))
        self._rows.append(Row("Import a file", self._ask_path, "or drag one onto the window"))
        for path in sorted(app.home.drafts.glob("*.toml")):
            self._add(path.stem, "draft", partial(read_spec, path), path)
        for path in Catalog(app.home.tracks).own_paths().values():
            self._add(path.stem, "yours", partial(read_spec, path), path)
        for name in BUILT_IN:
            self._add(name, "edit a copy", partial(lambda name: load_track(name).spec, name))
        self.choices = Tiles(self._rows, 5, 3)

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._app.to_title()
        else:
            self.choices.handle(event)

    def draw(self, canvas: Canvas) -> None:
        left, top = draw_page(canvas, "Tracks")
        for i, box in self.choices.lay(canvas, Box(left, top + 96, LAYOUT[0] - 72, 562)).items():
            row, picture = self._rows[i], box.inset(10)._replace(height=box.height - 68)
            if track := self._track(i):
                draw_thumbnail(canvas, picture, track)
            else:
                sign = "?" if i in self._specs else "+"
                canvas.text(sign, picture.centre, 64, INK.muted, "centre")
            x, width = picture.x + 2, picture.width
            canvas.text(row.label, (x, box.bottom - 40), 20, bold=True, fit=width)
            canvas.text(row.note, (x, box.bottom - 17), 16, INK.muted, fit=width)
        if self._app.on_top(self):
            hint_bar(canvas, self.choices.hints())

    def _add(
        self, label: str, note: str, spec: Callable[[], TrackSpec], path: Path | None = None
    ) -> None:
        self._specs[len(self._rows)] = spec
        self._rows.append(Row(label, lambda: self._edit(spec(), path), note))

    def _edit(self, spec: TrackSpec, path: Path | None) -> None:
        app = self._app
        app.show(Editor(app, spec, path, lambda: app.show(TrackShelf(app))))

    def _read(self, number: int) -> Track | None:
        """The track to picture on a tile. A damaged file has none, and choosing it tells why."""
        try:
            return build(self._specs[number]()) if number in self._specs else None
        except UserError, OSError:
            return None

    def _ask_path(self) -> None:
        app = self._app

        def bring_in(typed: str) -> None:
            spec = load_track(str(typed_path(typed))).spec
            taken = name_for(spec).lower() in Catalog(app.home.tracks).own_paths()
            path = None if taken else keep_track(app.home, spec, name_for(spec))
            self._edit(read_spec(path) if path else spec, path)

        app.push(Prompt(app, "Import", IMPORT, "", bring_in))
