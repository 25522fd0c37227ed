"""Use the Windows build under Wine, as a person would. See docs/installing.md.

The one argument is a work folder, which is kept so that the next run need not install again.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrigo.store.home import Home
from corrigo.store.recording import Recording
from corrigo.ui.draw.theme import INK
from scripts.wine import DPI, PATIENCE_S, SCREEN, Wine, running
from start import ROOT

TITLE_BAR, TASKBAR = 32 * DPI // 96, 48 * DPI // 96
"""Their heights in pixels on Windows 11, whose taskbar is taller than Wine's."""
WINDOW_PATIENCE_S = 180


class Copy:
    """A fresh copy of this checkout on the Windows PC. Only `.venv` is kept from the last run."""

    def __init__(self, wine: Wine) -> None:
        self.wine, self.root = wine, wine.folder / "Élève à Łódź" / "corrigo"
        for old in self.root.glob("*"):
            if old.name != ".venv":
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.root / name)

    def start(self, line: str, without: str = "") -> subprocess.Popen[str]:
        command = str(self.wine.python), "start.py", *line.split()
        return self.wine.start(*command, cwd=self.root, without=without)

    def command(self, line: str) -> Any:
        return json.loads(output_of(self.start(f"{line} --json")))


def expect(holds: object, otherwise: object) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}")


def output_of(process: subprocess.Popen[str]) -> str:
    output, errors = process.communicate(timeout=PATIENCE_S)
    expect(process.returncode == 0 and "Traceback" not in errors, errors[-4000:])
    return output


def without_the_cpp_runtime_the_set_up_says_how_to_get_it(copy: Copy) -> None:
    (copy.root / ".venv" / ".set-up").unlink(missing_ok=True)
    process = copy.start("--set-up", without="msvcp140")
    errors = process.communicate(timeout=PATIENCE_S)[1]
    expect(process.returncode == 1 and errors.endswith("and run this again.\n"), errors)
    expect("Visual C++" in errors.rpartition("\n\n")[2], errors)


def with_it_the_set_up_ends_and_the_samples_drive(copy: Copy) -> None:
    exam = copy.command("eval sample-corrected --track circuit --laps 1")
    expect(exam["failures_per_lap"] == 0, exam)


def a_learner_is_taught_to_lap_the_oval(copy: Copy) -> None:
    taught = copy.command(
        "teach zoë --method takeover --track oval --rounds 2 --round-seconds 30 --exam-laps 1"
    )
    first, second = taught["rounds"]
    expect(second["labels"] >= first["labels"] > 0 and second["mean_lap_s"], taught)


def its_pack_is_marked_with_the_score_of_its_exam(copy: Copy) -> None:
    copy.command("pack zoë --out remis/zoë.corrigo")
    (copy.root / "remis" / "abîmé.corrigo").write_text("This is no pack.")
    terms = "--track oval --laps 2 --seed 1"
    good, bad = entries = copy.command(f"mark remis --out notes {terms}")["entries"]
    exam = copy.command(f"eval zoë {terms}")
    expect(not good["problem"] and bad["problem"], entries)
    expect(good["mean_lap_s"] == exam["mean_lap_s"] is not None, (good, exam))
    expect("zoë" in (copy.root / "notes" / "results.csv").read_text("utf-8"), "no row for zoë")


def the_window_fits_at_150_percent_and_records_real_keys(copy: Copy) -> None:
    wine, home = copy.wine, Home(copy.root)
    shipped = set(home.recording_paths())

    def keys(line: str) -> None:
        wine.tool("xdotool", *line.split())

    def coloured(colour: ArrayLike) -> NDArray[np.bool]:
        return np.asarray((np.asarray(wine.screenshot()) == colour).all(axis=2))

    def recordings() -> list[Path]:
        return [path for path in set(home.recording_paths()) - shipped if path.stat().st_size]

    def steering() -> list[float]:
        return [tick.action[0] for path in recordings() for tick in Recording(path).ticks()]

    def wait_for(what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + WINDOW_PATIENCE_S
        while not condition() and game.poll() is None and time.monotonic() < deadline:
            time.sleep(0.2)
        wine.screenshot().save(wine.folder / f"{what}.png")
        expect(game.poll() is None or output_of(game), f"The game ended before its {what}.")
        expect(condition(), f"There was no {what}. See its picture in {wine.folder}.")

    game = copy.start("")
    wait_for("menu", lambda: coloured(INK.text).sum() > 500)
    bare = np.asarray(coloured(np.asarray(wine.screenshot())[0, 0]).all(axis=1))
    top, bottom = np.flatnonzero(~bare[: 1 - TASKBAR])[[0, -1]]
    expect(top >= TITLE_BAR and bottom < SCREEN[1] - TASKBAR, f"It fills rows {top} to {bottom}.")
    # A click on its title bar gives it the keyboard.
    keys(f"mousemove {SCREEN[0] // 2} {top + TITLE_BAR // 3} click 1 sleep 0.5")
    keys("key --delay 400 Down Down Return Return keydown w")
    wait_for("driving", lambda: len(steering()) > 60)
    keys("key --delay 400 Left keyup w")
    wait_for("steering", lambda: 1 in steering())
    keys("key --delay 400 Escape Up Return Escape Escape Return")
    output_of(game)
    replay = copy.command(f"replay {recordings()[0].name}")
    expect(replay["matches"], replay)


def profile_files(wine: Wine) -> list[Path]:
    """What the programs have left outside Corrigo's own folder."""
    folders = (wine.prefix / "drive_c" / name for name in ("users", "ProgramData"))
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def no_device_id_or_upload_queue_is_left_in_the_profile(copy: Copy) -> None:
    left = [path for path in profile_files(copy.wine) if not path.name.startswith("fontlist-")]
    expect(not left, left)
    query = copy.wine.start("reg", "query", r"HKCU\Software", "/s", cwd=copy.root)
    expect("onnxruntime" not in output_of(query).lower(), "onnxruntime wrote to the registry.")


CHECKS = (
    without_the_cpp_runtime_the_set_up_says_how_to_get_it,
    with_it_the_set_up_ends_and_the_samples_drive,
    a_learner_is_taught_to_lap_the_oval,
    its_pack_is_marked_with_the_score_of_its_exam,
    the_window_fits_at_150_percent_and_records_real_keys,
    no_device_id_or_upload_queue_is_left_in_the_profile,
)

if __name__ == "__main__":
    with running(Path(sys.argv[1]).resolve()) as wine:
        for path in profile_files(wine):
            path.unlink()
        copy = Copy(wine)
        for check in CHECKS:
            began = time.monotonic()
            check(copy)
            claim = check.__name__.replace("_", " ")
            print(f"ok {time.monotonic() - began:4.0f} s  {claim}", flush=True)
    print(f"The screenshots are in {wine.folder}.")
