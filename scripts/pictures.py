"""Remake the manual's pictures, with the game's own scenes and a simulated player."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from corrigo.career import lessons
from corrigo.career.cups import CUPS
from corrigo.career.race import Race
from corrigo.career.rivals import rivals_in
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.analysis.covariate_shift import survey
from corrigo.learn.analysis.mended import find_mended
from corrigo.learn.config import Limits
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.setup import Setup
from corrigo.names import METHODS, VEHICLES
from corrigo.run.exam import silent
from corrigo.shipped import ROOT
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named
from corrigo.store.progress import CAR_SLOT
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App, Scene
from corrigo.ui.draw.canvas import LAYOUT
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.career.event import EventDirector
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.screens import SCREENS
from corrigo.ui.window import open_window
from corrigo.world.state import TICK_S
from scripts.steered_game import SteeredGame, TrainerOnGameTime

FOLDER = ROOT / "docs" / "pictures"
STILL, MOVING = (960, 540), (704, 396)
FRAMES_PER_S = 12
SEED = 0


def frames(app: App, seconds: float, size: tuple[int, int]) -> Iterator[Image.Image]:
    for _ in range(round(seconds * FRAMES_PER_S)):
        app.update([], 1 / FRAMES_PER_S)
        pixels = app.draw(LAYOUT).pixels
        yield Image.fromarray(pixels[..., 2::-1]).resize(size, Image.Resampling.LANCZOS)


def still(app: App, name: str, after_s: float, scene: Scene | None = None) -> None:
    if scene:
        app.show(scene)
    SteeredGame(app).wait(after_s)
    next(frames(app, 1, STILL)).save(FOLDER / f"{name}.webp", quality=75)


def map_of(app: App, name: str, trainer: LearnerTrainer, *names: str) -> None:
    """Its newest round on the first of these tracks, over its labels on all of them."""
    tracks, newest = tuple(map(load_track, names)), trainer.store.read().rounds[-1]
    shift = survey(trainer, tracks, newest, silent)
    setup = Setup(trainer.store, trainer.config, tracks[0])
    still(app, name, 1, CovariateShiftMap(app, setup, app.show, shift))


def sit(trainer: LearnerTrainer, method: str, track: str, seconds: float = 600) -> None:
    """`keys` teaches until the time, the set of clips or the lap is over."""
    setup = Setup(
        trainer.store, trainer.config, load_track(track),
        is_examined_here=True, stops_when_clean=False, thorough=True,
    )  # fmt: skip
    limits = Limits(laps=1, seconds=seconds, sets=1)
    teaching = replace(setup.teaching(METHODS[method]()), limits=limits)
    teach(trainer, teaching, teacher_for("keys"), starts={})


def school(app: App) -> None:
    (store := named(app.home, "Pip")).create(config_for(VEHICLES["car"]()))
    sit(trainer := LearnerTrainer(store), "bc", lessons.OVAL)
    map_of(app, "cloning", trainer, lessons.OVAL)
    map_of(app, "covariate-shift", trainer, lessons.DETOUR, lessons.OVAL)
    sit(trainer, "takeover", lessons.DETOUR, lessons.SET_S)
    map_of(app, "dagger", trainer, lessons.DETOUR, lessons.OVAL)
    if not (mended := find_mended(trainer, 1, silent)):
        raise SystemExit("These corrections mended no corner, so there is nothing to show.")
    app.show(BeforeAfter(app, mended, trainer.store.read(), app.show))
    seconds = max(len(mended.before), len(mended.after)) * TICK_S + 1.5
    first, *rest = list(frames(app, seconds, MOVING))[3:]
    first.save(
        FOLDER / "before-after.webp", save_all=True, append_images=rest,
        duration=1000 // FRAMES_PER_S, quality=30, method=6,
    )  # fmt: skip


def cups(app: App) -> None:
    app.save_progress(lambda old: old.with_learner(CAR_SLOT, "Pip"))
    EventDirector(app, CUPS[2].events[0], app.show).go_on()
    still(app, "exam", 9)
    for name, cup in (("race", CUPS[0]), ("cave", CUPS[4])):
        track, grid = cup.events[0].track, rivals_in(cup)
        grid.insert(3, grid[0]._replace(name="Pip", paint="blue", body="coupe", habit=None))
        race = Race(track, VEHICLES[track.spec.vehicle](), grid, SEED, app.controls, own=3)
        still(app, name, 9, RaceScene(app, race, lambda _: None, app.show))


def plot() -> None:
    """Of the first table in docs/figures.md, so that the two cannot differ."""
    text = (ROOT / "docs" / "figures.md").read_text("utf-8")
    table = text.partition("| Where |")[2].partition("\n\n")[0]
    places, place = dict[str, dict[str, tuple[float, float]]](), ""
    for where, method, mean, half in re.findall(
        r"\n\|(.*?)\| (.+?) \|[^|]+\|[^|]+\| (\S+) ± (\S+)", table
    ):
        place = where.strip() or place
        if method in ("Correct", "Drills", "Demonstrations"):
            places.setdefault(place, {})[method] = float(mean), float(half)
    figure = Figure((9, 2.2), layout="constrained")
    panels = figure.subplots(1, len(places), sharex=True, sharey=True)
    for axes, (place, rows) in zip(panels, places.items(), strict=False):
        means, halves = zip(*rows.values(), strict=True)
        axes.barh([*rows], means, xerr=halves, color=["#f59e2b", "#f59e2b", "#9aa3b5"])
        axes.set(title=place, xlabel="Failures per lap")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_xlim(left=0)
    panels[0].invert_yaxis()
    figure.savefig(FOLDER / "three-minutes.png", dpi=100)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    open_window(must_be_seen=False)
    with tempfile.TemporaryDirectory() as folder:
        app = App(Home(Path(folder)), TrainerOnGameTime(), SCREENS, SEED)
        school(app)
        cups(app)
    plot()


if __name__ == "__main__":
    main()
