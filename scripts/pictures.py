"""Remake the manual's pictures, with the game's own scenes and a simulated player."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from corrigo.career import lessons
from corrigo.career.cups import CUPS
from corrigo.career.race import Race
from corrigo.career.rivals import rivals_in
from corrigo.lab import plots
from corrigo.learn.analysis.covariate_shift import survey
from corrigo.learn.analysis.mended import find_mended
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.run.exam import silent
from corrigo.shipped import ROOT
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named
from corrigo.store.learners.store import LearnerStore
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
from scripts.sitting import sit
from scripts.steered_game import SteeredGame, TrainerOnGameTime

FOLDER = ROOT / "docs" / "pictures"
STILL, MOVING = (960, 540), (704, 396)
FRAMES_PER_S = 12
SEED = 0
RACE_S = {"race": 5.0, "cave": 3.0}
TITLES = {
    "The beginners": "Two simulated beginners",
    "The four": "The other four simulated players",
}
GROUPS, MEAN, LEAST_RATE = ("The beginners", "The four"), r"([\d.]+) ± ([\d.]+)", 0.001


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


def setup_on(store: LearnerStore, track: str) -> Setup:
    return Setup(
        store, store.read().config, load_track(track),
        is_examined_here=True, stops_when_clean=False, thorough=True,
    )  # fmt: skip


def school(app: App) -> list[Image.Image]:
    """Gives the frames of a corner before and after its correction."""
    (store := named(app.home, "Pip")).create(config_for(VEHICLES["car"]()))
    sit(setup_on(store, lessons.OVAL), "bc", "keys")
    map_of(app, "cloning", trainer := LearnerTrainer(store), lessons.OVAL)
    map_of(app, "covariate-shift", trainer, lessons.DETOUR, lessons.OVAL)
    sit(setup_on(store, lessons.DETOUR), "takeover", "keys", lessons.SET_S)
    map_of(app, "dagger", trainer, lessons.DETOUR, lessons.OVAL)
    if not (mended := find_mended(trainer, 1, silent)):
        raise SystemExit("These corrections mended no corner, so there is nothing to show.")
    app.show(BeforeAfter(app, mended, store.read(), app.show))
    return list(frames(app, max(len(mended.before), len(mended.after)) * TICK_S + 1, MOVING))[3:]


def cups(app: App) -> list[Image.Image]:
    """Gives the frames of a few seconds of each race."""
    app.save_progress(lambda old: old.with_learner(CAR_SLOT, "Pip"))
    EventDirector(app, CUPS[2].events[0], app.show).go_on()
    still(app, "exam", 9)
    moving = list[Image.Image]()
    for name, cup in (("race", CUPS[0]), ("cave", CUPS[4])):
        track, grid = cup.events[0].track, rivals_in(cup)
        grid.insert(3, grid[0]._replace(name="Pip", paint="blue", body="coupe", habit=None))
        race = Race(track, VEHICLES[track.spec.vehicle](), grid, SEED, app.controls, own=3)
        still(app, name, 6, RaceScene(app, race, lambda _: None, app.show))
        moving += frames(app, RACE_S[name], MOVING)
    return moving


def plot() -> None:
    """Of the first two tables in docs/figures.md, so that the picture cannot differ from them."""
    text = (ROOT / "docs" / "figures.md").read_text("utf-8")
    seconds = [*map(int, re.findall(r"(\d+) s", text.partition("| Teachers |")[2].splitlines()[0]))]
    alone = re.findall(MEAN, text.partition("| The player alone |")[2].splitlines()[0])
    figure = Figure((9.6, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, group, own in zip(panels, GROUPS, alone[1::-1], strict=True):
        for number, method in enumerate(("Demonstrations", "Correct")):
            line = text.partition(f"| {group} | {method} |")[2].splitlines()[0]
            means, halves = np.array(re.findall(MEAN, line), float).T
            look = plots.look(number)
            axes.plot(seconds, means.clip(LEAST_RATE), label=method, lw=2.5, **look)
            low = (means - halves).clip(LEAST_RATE)
            axes.fill_between(seconds, low, means + halves, color=look["color"], alpha=0.13, lw=0)
        axes.axhline(float(own[0]), color="#444444", ls="--", label="The teachers' own driving")
        axes.set(title=TITLES[group], xlabel="Teacher time, seconds", xticks=seconds)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    plots.log_axis(panels[0], "y")
    panels[0].set(ylabel="Failures per lap on unseen roads (log scale)", ylim=(LEAST_RATE, 3))
    panels[1].legend(frameon=False)
    figure.savefig(FOLDER / "teacher-time.png", dpi=110)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    open_window(must_be_seen=False)
    with tempfile.TemporaryDirectory() as folder:
        app = App(Home(Path(folder)), TrainerOnGameTime(), SCREENS, SEED)
        first, *rest = school(app) + cups(app)
    first.save(
        FOLDER / "game.webp", save_all=True, append_images=rest,
        duration=1000 // FRAMES_PER_S, quality=30, method=6,
    )  # fmt: skip
    plot()


if __name__ == "__main__":
    main()
