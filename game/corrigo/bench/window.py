"""The window: its work a frame while the trainer is busy, and how soon it first shows."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from corrigo.bench.driving import write_long_track
from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.career.co_driving import CoDriving
from corrigo.career.cups import CUPS
from corrigo.career.race import Race
from corrigo.career.rivals import rivals_in
from corrigo.career.starters import starter_of
from corrigo.errors import UserError
from corrigo.learn.config import Limits, TeachingConfig
from corrigo.learn.course import Course
from corrigo.learn.executors import Background
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.store.home import Home
from corrigo.store.learners.roster import free_name, named
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track
from corrigo.ui.app import App
from corrigo.ui.launch import FRAME_S, frame
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.scenes.exam import ExamScene
from corrigo.ui.scenes.track_screen import Debrief, Frame
from corrigo.ui.screens import SCREENS
from corrigo.ui.widgets import Row
from corrigo.ui.window import open_window

SIZE = (1920, 1080)
FRAMES = 600
WARM_UP = 30
FIRST_FRAME = (
    "import os; from corrigo.ui import launch; draw = launch.frame; "
    "launch.frame = lambda *args: (draw(*args), os._exit(0)); "
    "from corrigo.cli.app import main; main([])"
)


def frames(home: Home) -> Iterator[Figure]:
    """A learner drives alone, races a full grid in each cup's world, and takes a visible exam."""
    window, unseen = open_window(must_be_seen=False), " (no display)" * (not _has_display())
    window.size = SIZE
    with closing(Background()) as executor:
        app = App(home, executor, SCREENS, seed=0)
        gc.freeze()

        def timed() -> list[float]:
            times = []
            for _ in range(WARM_UP + FRAMES):
                if len(executor.jobs) < 2:
                    Course(
                        LearnerTrainer(_untrained(home)),
                        TeachingConfig(BehaviourCloning()),
                        executor=executor,
                    )
                times.append(seconds_of(lambda: frame(app, window, FRAME_S)) * 1000)
                if not app.scenes:
                    raise UserError("The window was closed, so nothing was measured.")
                time.sleep(max(FRAME_S - times[-1] / 1000, 0))
            return times[WARM_UP:]

        times = {name: timed() for name in _scenes(app)}
        app.show()
    window.destroy()
    long = times.pop("a 7 km circuit")
    for name, each in times.items():
        work = f"A frame of {name}{unseen} while training, 99th percentile, ms"
        yield Figure(work, float(np.percentile(each, 99)), "60 Hz", FRAME_S * 1000, most=0.5)
    yield Figure(
        "A frame of a 7 km circuit, mean, ms",
        fmean(long),
        "circuit",
        fmean(times["circuit"]),
        most=1.3,
    )


def _scenes(app: App) -> Iterator[str]:
    """Show each scene in turn, and yield its name."""

    def sample_on(track: Track) -> Setup:
        store = named(app.home, VEHICLES[track.spec.vehicle].samples[-1])
        return Setup(store, store.read().config, track)

    long = str(write_long_track(app.home))
    for name, track in (("circuit", "circuit"), ("storm", "storm"), ("a 7 km circuit", long)):
        app.play(sample_on(load_track(track)), "watch")
        yield name
    for cup in CUPS:
        setup = sample_on(cup.events[-1].track)
        # A race teaches its learner, so the sample itself must not take part.
        setup.store.copy_to(copy := free_name(app.home, "racer"))
        setup = replace(setup, store=copy)
        (grid := rivals_in(cup)).insert(3, starter_of(setup.store))
        traffic = cup.events[-1].traffic // 2
        race = Race(setup.track, setup.config.vehicle, grid, 0, app.controls, 3, traffic)
        app.first_time("co-driver")
        course = app.course("correct", setup, Limits(), CoDriving(race.own.run))
        app.show(RaceScene(app, race, lambda _: None, app.show, course))
        yield f"a race on {setup.track.name}"
    setup = sample_on(CUPS[3].events[-1].track)
    app.show(
        ExamScene(
            app,
            Frame(setup.track, "", app.show),
            setup,
            lambda _: Debrief("", [Row("Leave", app.show)]),
        )
    )
    yield "a visible exam"


def launch_s(package_folder: Path, home: Path, code: str) -> float:
    """The seconds that a new Python takes for this code."""
    env = os.environ | {"CORRIGO_HOME": str(home), "PYTHONPATH": str(package_folder)}
    env |= {} if _has_display() else {"SDL_VIDEODRIVER": "dummy"}
    command, quiet = [sys.executable, "-c", code], subprocess.DEVNULL
    seconds = seconds_of(
        lambda: subprocess.run(command, env=env, stdout=quiet, stderr=quiet, check=True)
    )
    # A trainer that is left behind takes a moment to notice.
    time.sleep(1.5)
    return seconds


def launching(home: Home) -> Iterator[Figure]:
    codes = "import torch", FIRST_FRAME, "from corrigo.cli.app import main; main(['--help'])"
    torch, first_frame, help_ = medians(
        partial(launch_s, Path(__file__).parents[2], home.root), codes
    )
    yield Figure("Launch to first frame, s", first_frame, "import torch", torch, most=1)
    yield Figure("--help, s", help_, "import torch", torch, most=1)


def _has_display() -> bool:
    try:
        open_window().destroy()
    except UserError:
        return False
    return True


def _untrained(home: Home) -> LearnerStore:
    sample, store = named(home, "sample-cloned"), free_name(home, "trainee")
    store.create(sample.read().config)
    store.add_recordings(sample.recording_paths()[0])
    return store
