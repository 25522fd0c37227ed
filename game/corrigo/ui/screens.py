"""Which scene each way into the game leads to."""

from pathlib import Path

from corrigo.errors import UserError
from corrigo.learn.live import Setup
from corrigo.store import recording
from corrigo.store.learners import pack
from corrigo.tracks.catalog import IMPORTERS, load_track
from corrigo.ui.app import App, Scene, Screens
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.race import Race
from corrigo.ui.scenes.editing.tracks import free_play_on
from corrigo.ui.scenes.library.garage import Garage
from corrigo.ui.scenes.library.viewer import Viewer
from corrigo.ui.scenes.menu import Menu
from corrigo.ui.scenes.title import Title


def scene_for(app: App, setup: Setup, mode: str | None) -> Scene:
    if mode is None:
        return Menu(app, setup)
    if mode == "race":
        return Race(app, setup)
    return Drive(app, setup, mode)


def open_file(app: App, path: Path) -> None:
    if path.suffix.lower() == recording.SUFFIX:
        app.show(Viewer(app, path.resolve(), app.to_title))
    elif path.suffix.lower() == pack.SUFFIX:
        app.show(Garage(app, pack.unpack(path, app.home)))
    elif path.suffix.lower() in (".toml", *IMPORTERS):
        free_play_on(app, load_track(str(path)))
    else:
        raise UserError(f"{path.name} is not a track, a recording or a packed learner.")


SCREENS = Screens(Title, scene_for, open_file)
