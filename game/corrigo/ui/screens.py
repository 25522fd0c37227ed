"""Which scene each way into the game leads to."""

from pathlib import Path

from corrigo.errors import UserError
from corrigo.learn.modes import Racing, play_mode
from corrigo.learn.setup import Setup
from corrigo.store import recording
from corrigo.store.learners import pack
from corrigo.tracks.catalog import IMPORTERS, load_track
from corrigo.ui.app import App, Scene, Screens
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.friendly import workshop_race
from corrigo.ui.scenes.library.garage import Garage
from corrigo.ui.scenes.library.viewer import Viewer
from corrigo.ui.scenes.title import Title
from corrigo.ui.scenes.train_alone import TrainAlone
from corrigo.ui.scenes.workshop import Workshop, open_workshop


def scene_for(app: App, setup: Setup, mode: str | None) -> Scene:
    if mode is None:
        return Workshop(app, setup)
    if play_mode(mode)[1] is Racing:
        return workshop_race(app, setup)
    if play_mode(mode)[1].trains_alone:
        return TrainAlone(app, setup)
    return Drive(app, setup, mode)


def open_file(app: App, path: Path) -> None:
    if path.suffix.lower() == recording.SUFFIX:
        app.show(Viewer(app, path.resolve(), app.to_title))
    elif path.suffix.lower() == pack.SUFFIX:
        app.show(garage := Garage(app))
        garage.open_pack(path)
    elif path.suffix.lower() in (".toml", *IMPORTERS):
        open_workshop(app, load_track(str(path)))
    else:
        raise UserError(f"{path.name} is not a track, a recording or a packed learner.")


SCREENS = Screens(Title, scene_for, open_file)
