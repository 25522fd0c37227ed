"""Time the real window while the simulated keyboard player corrects a learner with five laps.

It needs a display: on a server, run it under xvfb-run.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pygame

from corrigo.learn.background import Background
from corrigo.learn.live import Setup
from corrigo.store.folder import Folder
from corrigo.store.home import Home
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.launch import FRAME_S, frame, open_window
from corrigo.ui.scenes.drive import Drive
from corrigo.ui.screens import SCREENS
from scripts.commands import corrigo
from scripts.player import Player

LAPS = 2


def play(app: App, drive: Drive, window: pygame.Window) -> dict[str, list[float]]:
    """Seconds of work for each frame, and of waiting for each new policy."""
    live, player = drive.live, Player(drive, seed=0)
    times: dict[str, list[float]] = {"idle": [], "training": [], "wait": []}
    laps, round_, lap_ended = 0, live.round, 0.0
    while laps < LAPS or live.learning:
        # One touch a lap makes sure that there are new labels to learn.
        touch = 30 < live.run.referee.lap.ticks < 36
        for event in player.hold({pygame.K_SPACE, pygame.K_UP}) if touch else player.events():
            pygame.event.post(event)
        began = time.perf_counter()
        frame(app, window, FRAME_S)
        ended = time.perf_counter()
        if not app.on_top(drive):
            raise SystemExit("The window was closed or paused, so nothing was measured.")
        times["training" if live.learning and laps else "idle"].append(ended - began)
        if len(live.run.referee.finished) > laps:
            laps, lap_ended = laps + 1, began
        if live.round > round_:
            round_ = live.round
            times["wait"].append(ended - lap_ended)
        time.sleep(max(began + FRAME_S - time.perf_counter(), 0))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--track", default="circuit")
    parser.add_argument("--sensor", default="rays")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing(Background()) as background:
        home = Home(Path(folder))
        laps = corrigo(home.root, "record --teacher keys --laps 5 --track", asked.track)
        corrigo(home.root, "train x --sensor", asked.sensor, laps["path"])
        pupil = Folder(home, "x")
        window, app = open_window(), App(home, background, SCREENS, seed=0)
        window.size = asked.size
        pygame.event.set_blocked(pygame.WINDOWFOCUSLOST)
        drive = Drive(app, Setup(pupil, pupil.read().design, load_track(asked.track)), "correct")
        app.show(drive)
        times = play(app, drive, window)
        app.show()
    print(f"Lap's end to new policy: {max(times['wait']):.2f} s at worst of {LAPS}", end="")
    print(f" (baseline: a lap takes {laps['mean_lap_s']:.1f} s)")
    for kind in ("idle", "training"):
        median, slow = np.percentile(times[kind], [50, 99]) * 1000
        print(
            f"Work a frame at {window.size}, trainer {kind}: median {median:.1f} ms, "
            f"99th percentile {slow:.1f} ms of {len(times[kind])} (baseline: a frame lasts 16.7 ms)"
        )


if __name__ == "__main__":
    main()
