"""Whether memory stays flat through an hour in the window, and costs grow only as the data does.

It needs Linux, and takes about ten minutes.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from corrigo.learn.executors import Background
from corrigo.learn.setup import Setup
from corrigo.shipped import ROOT
from corrigo.store.home import Home
from corrigo.store.learners.roster import named
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.screens import SCREENS
from corrigo.ui.window import open_window
from corrigo.world.state import TICK_S
from scripts.commands import corrigo
from scripts.player import Player

LAPS_AN_HOUR = 91
DRAWN_EVERY = 10


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def an_hour_of_corrections(home: Home) -> None:
    """As fast as it will go, so only every tenth tick is drawn."""
    open_window(must_be_seen=False)
    named(home, "sample-cloned").copy_to(folder := named(home, "x"))
    with closing(Background()) as executor:
        app = App(home, executor, SCREENS, seed=0)
        # In whole laps the teaching goes on, even once the learner has no troubles left.
        app.change_settings(whole_laps=True)
        setup = Setup(folder, folder.read().config, load_track("circuit"))
        app.show(drive := Drive(app, setup, "correct"))
        player, course = Player(drive.course, seed=0), drive.course
        for minutes in range(10, 61, 10):
            while course.collector.seconds < 60 * minutes:
                if not app.on_top(drive):
                    # The replay of a mended corner waits to be closed.
                    app.pop()
                if course.problem:
                    raise SystemExit(course.problem)
                app.update(player.events(), TICK_S)
                if course.run.ticks % DRAWN_EVERY == 0:
                    app.draw((1280, 720))
            print(f"After {minutes} minutes, in round {course.round}: {resident_mb():.0f} MB")
        app.show()


def cost_of(home: Home, *words: str) -> str:
    command = [sys.executable, str(ROOT / "main.py"), *words, "--home", str(home.root)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(words)} failed")
    seconds = usage.ru_utime + usage.ru_stime
    return f"{words[0]} {seconds:.1f} CPU s, {usage.ru_maxrss / 1000:.0f} MB"


def main() -> None:
    for hours in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            home = Home(Path(folder))
            path = corrigo(home.root, "record --laps", hours * LAPS_AN_HOUR)["path"]
            commands = ["list"], ["train", "x", path], ["replay", path]
            print(f"{hours} h:", "; ".join(cost_of(home, *words) for words in commands), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        an_hour_of_corrections(Home(Path(folder)))


if __name__ == "__main__":
    main()
