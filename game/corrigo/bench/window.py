"""The window: its work a frame while the trainer is busy, and how soon it first shows."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from corrigo.bench.driving import write_long_track
from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.live import Setup
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.worker import Worker
from corrigo.names import VEHICLES
from corrigo.store.home import Home
from corrigo.store.learners.roster import free_name, named
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import BUILT_IN, load_track
from corrigo.ui.app import App
from corrigo.ui.launch import FRAME_S, frame
from corrigo.ui.screens import SCREENS
from corrigo.ui.window import open_window

SIZE = (1920, 1080)
FRAMES = 900
WARM_UP = 30
_FIRST_FRAME = (
    "import os; from corrigo.ui import launch; draw = launch.frame; "
    "launch.frame = lambda *args: (draw(*args), os._exit(0)); "
    "from corrigo.cli.app import main; main([])"
)


def frames(home: Home) -> Iterator[Figure]:
    """A learner drives with its rays, its path, three ghosts, sound and every effect."""
    window, unseen = open_window(must_be_seen=False), " (no display)" * (not _has_display())
    window.size = SIZE
    with closing(Worker()) as worker:
        app, times = App(home, worker, SCREENS, seed=0), dict[str, list[float]]()
        for name in (*BUILT_IN, str(write_long_track(home))):
            track = load_track(name)
            store = named(home, VEHICLES[track.spec.vehicle].samples[-1])
            learner = store.read()
            app.play(Setup(store, learner.config, track, pinned=learner.rounds[-1]), "watch")
            times[name] = []
            for _ in range(WARM_UP + FRAMES):
                if len(worker.jobs) < 2:
                    worker.retrain(_untrained(home), TeachingConfig(BehaviourCloning()))
                times[name].append(seconds_of(lambda: frame(app, window, FRAME_S)) * 1000)
                if not app.scenes:
                    raise UserError("The window was closed, so nothing was measured.")
                time.sleep(max(FRAME_S - times[name][-1] / 1000, 0))
        app.show()
    window.destroy()
    for name in BUILT_IN:
        slow = float(np.percentile(times[name][WARM_UP:], 99))
        work = f"A frame of {name}{unseen} while training, 99th percentile, ms"
        yield Figure(work, slow, "A 60 Hz frame", FRAME_S * 1000, most=1)
    long, short = (float(np.mean(times[name][WARM_UP:])) for name in (list(times)[-1], "circuit"))
    yield Figure("A frame of a 7 km circuit, mean, ms", long, "circuit", short, most=1.3)


def launching(home: Home) -> Iterator[Figure]:
    env = os.environ | {
        "CORRIGO_HOME": str(home.root),
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    env |= {} if _has_display() else {"SDL_VIDEODRIVER": "dummy"}

    def start(code: str) -> float:
        command, quiet = [sys.executable, "-c", code], subprocess.DEVNULL
        seconds = seconds_of(
            lambda: subprocess.run(command, env=env, stdout=quiet, stderr=quiet, check=True)
        )
        # A trainer that is left behind takes a moment to notice.
        time.sleep(1.5)
        return seconds

    codes = "import torch", _FIRST_FRAME, "from corrigo.cli.app import main; main(['--help'])"
    torch, first_frame, help_ = medians(start, codes)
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
