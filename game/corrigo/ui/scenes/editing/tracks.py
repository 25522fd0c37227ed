"""The card that leads to the editor, and brings track files in."""

from functools import partial
from pathlib import Path

from corrigo.learn.live import Setup
from corrigo.names import VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import usual_or_new
from corrigo.store.tracks import keep_track, name_for
from corrigo.tracks.catalog import BUILT_IN, Catalog, load_track
from corrigo.tracks.draft import first_loop
from corrigo.tracks.spec import read_spec
from corrigo.tracks.terrain import TERRAINS, Terrain
from corrigo.tracks.track import Track
from corrigo.ui.app import App
from corrigo.ui.scenes.cards import Card, Prompt, typed_path
from corrigo.ui.scenes.editing.editor import Editor
from corrigo.ui.widgets import Row


def tracks_card(app: App) -> Card:
    def start(terrain: Terrain) -> None:
        app.show(Editor(app, first_loop(terrain)))

    def edit(path: Path) -> None:
        app.show(Editor(app, read_spec(path), path))

    def copy(name: str) -> None:
        app.show(Editor(app, load_track(name).spec))

    def bring_in(typed: str) -> None:
        spec = load_track(str(typed_path(typed))).spec
        taken = name_for(spec).lower() in Catalog(app.home.tracks).own_paths()
        path = None if taken else keep_track(app.home, spec, name_for(spec))
        app.show(Editor(app, read_spec(path) if path else spec, path))

    text = "The path of a centre-line CSV, a DeepRacer .npy, a ROS map or a picture of a loop."
    rows = [
        *(
            Row(f"New {each.noun}", partial(start, each), f"for the {VEHICLES[key].words.noun}")
            for key, each in TERRAINS.items()
        ),
        Row("Import a file…", lambda: app.push(Prompt(app, "Import", text, "", bring_in))),
        *(Row(p.stem, partial(edit, p), "draft") for p in sorted(app.home.drafts.glob("*.toml"))),
        *(
            Row(p.stem, partial(edit, p), "yours")
            for p in Catalog(app.home.tracks).own_paths().values()
        ),
        *(Row(name, partial(copy, name), "edit a copy") for name in BUILT_IN),
    ]
    return Card("Tracks", "You can also drop a track file on the window.", lambda: rows, app.pop)


def free_play_on(app: App, track: Track) -> None:
    """Open free play with the learner that was taught last, if this vehicle has one."""
    vehicle = VEHICLES[track.spec.vehicle]()
    store = usual_or_new(app.home, vehicle)
    app.play(Setup(store, store.config_or(config_for(vehicle)), track), None)
