"""The real program in a real window, with real key presses."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from corrigo.career.cups import SCHOOL
from corrigo.run.replay import check
from corrigo.store.learners.roster import named
from corrigo.store.progress import CAR_SLOT, Progress, progress_file
from corrigo.store.recording import Recording
from corrigo.ui.draw.panels.medals import METALS
from corrigo.ui.draw.theme import INK, WHITE
from tests.helpers import MAIN, ROOT, bare_environment

pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or (shutil.which("Xvfb") and shutil.which("xdotool"))),
    reason="needs Xvfb and xdotool",
)
WIDTH, HEIGHT = 1440, 900


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Desktop:
    def __init__(self, display, frames, home):
        self._env = bare_environment() | {"DISPLAY": f":{display}", "SDL_VIDEO_X11_WMCLASS": "game"}
        self._frames, self._home = frames, home
        self.process = None

    def launch(self, *args):
        command = [sys.executable, MAIN, *args, "--home", str(self._home.root)]
        self.process = subprocess.Popen(command, env=self._env, stderr=subprocess.PIPE, text=True)
        eventually(lambda: self.pixels_of(INK.text) > 500)
        self.window = self.xdotool("search", "--onlyvisible", "--class", "game").split()[0]
        self.xdotool("windowfocus", "--sync", self.window)

    def use_layout(self, keyboard):
        """xdotool's own keyboard takes the layout at its first key, so that comes first."""
        self.xdotool("key", "shift")
        subprocess.check_call(["setxkbmap", *keyboard], env=self._env)

    def xdotool(self, *args):
        return subprocess.check_output(["xdotool", *args], env=self._env, text=True, timeout=30)

    def pixels_of(self, colour):
        """Counted in a screenshot: the end of Xvfb's frame buffer file."""
        data = (self._frames / "Xvfb_screen0").read_bytes()[-WIDTH * HEIGHT * 4 :]
        pixels = np.frombuffer(data, np.uint8).reshape(-1, 4)[:, 2::-1]
        return int((pixels == colour).all(axis=1).sum())


@pytest.fixture
def desktop(tmp_path, home):
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-fbdir",
        tmp_path,
        "-screen",
        "0",
        f"{WIDTH}x{HEIGHT}x24",
    ]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE) as server:
        desktop = Desktop(int(server.stdout.readline()), tmp_path, home)
        yield desktop
        if desktop.process:
            desktop.process.kill()
            desktop.process.communicate()
        server.terminate()


def steering_in(home):
    paths = [path for path in home.recording_paths() if b"\n" in path.read_bytes()]
    return [tick.action[0] for path in paths for tick in Recording(path).ticks()]


def test_a_person_records_from_the_menu_despite_a_bad_file_and_quits(desktop, home):
    (home.policies / "broken").mkdir(parents=True)
    (home.policies / "broken" / "learner.json").write_text("")
    desktop.launch()
    desktop.xdotool("key", "--delay", "150", "Down", "Down", "Return", "Return", "keydown", "w")
    eventually(lambda: len(steering_in(home)) > 20)
    desktop.xdotool("key", "Left", "keyup", "w", "windowsize", desktop.window, "900", "600")
    eventually(lambda: 1 in steering_in(home))
    desktop.xdotool("key", "--delay", "150", "Escape", "Up", "Return", "Escape", "Escape", "Return")
    complaints = desktop.process.communicate(timeout=60)[1].splitlines()
    assert [line for line in complaints if not line.startswith("ALSA lib")] == []
    assert desktop.process.returncode == 0
    assert check(Recording(home.recording_paths()[0])).matches


def test_taking_over_turns_the_screen_orange_and_a_kill_leaves_no_process(desktop):
    desktop.launch("play", "--mode", "correct")
    eventually(lambda: desktop.pixels_of(INK.learner) > 5000 > desktop.pixels_of(INK.person))
    desktop.xdotool("keydown", "space")
    eventually(lambda: desktop.pixels_of(INK.person) > 25_000)

    pid = desktop.process.pid
    parents = {stat: stat_of(stat) for stat in Path("/proc").glob("[0-9]*/stat")}
    children = [stat for stat, fields in parents.items() if fields[1] == str(pid)]
    assert children
    desktop.process.kill()
    eventually(lambda: all(stat_of(child)[0] == "Z" for child in children))


def test_a_co_driver_steps_in_during_a_race_and_skips_to_its_result(desktop, home):
    named(home, "sample-corrected").copy_to(named(home, "Pip"))
    medals, told = dict.fromkeys(SCHOOL, "gold"), frozenset(["co-driver"])
    start = Progress(medals=medals, learners={CAR_SLOT: "Pip"}, told=told)
    progress_file(home).change(lambda _: start)

    def races():
        return [path for path in home.recording_paths() if "race" in path.name]

    desktop.launch()
    desktop.xdotool("key", "--delay", "700", "Return", "Return")
    # The map shows the medal times once the exam has come. Race is its last row but one.
    eventually(lambda: desktop.pixels_of(METALS["bronze"].mix(WHITE, 0.1)) > 20)
    time.sleep(1)
    desktop.xdotool("key", "--delay", "200", "Up", "Up", "Return")
    eventually(races)
    desktop.xdotool("keydown", "Left")
    eventually(lambda: b'"control":[1' in races()[0].read_bytes())
    desktop.xdotool("keyup", "Left", "key", "Return")
    eventually(lambda: b'"end"' in races()[0].read_bytes().splitlines()[-1])
    assert any(tick.control[0] for tick in Recording(races()[0]).ticks())
    assert check(Recording(races()[0])).matches


@pytest.mark.parametrize("keyboard", [["ru"], ["us", "-variant", "dvorak"]], ids=["ru", "dvorak"])
def test_on_other_layouts_wasd_drives_and_the_restart_key_restarts(desktop, home, keyboard):
    # X's key codes go by position: W and D of a US keyboard, and R or else Dvorak's R.
    w, d, r = "25", "40", "27" if keyboard == ["ru"] else "32"
    desktop.use_layout(keyboard)
    desktop.launch("play", "--mode", "record", "--track", "oval")
    desktop.xdotool("keydown", w, "key", d)
    eventually(lambda: -1 in steering_in(home))
    assert len(home.recording_paths()) == 1
    desktop.xdotool("keyup", w, "key", "--delay", "300", r, w)
    eventually(lambda: len(home.recording_paths()) == 2)


def stat_of(path):
    """A process's state and parent. One that is gone counts as a zombie."""
    try:
        return path.read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return ["Z", ""]


@pytest.mark.slow
def test_a_script_without_a_main_guard_collects_twice_from_a_person(desktop, home, tmp_path):
    (script := tmp_path / "mine.py").write_text(
        "import corrigo\n"
        "for driver in (None, lambda _: (0, 1)):\n"
        "    arrays = corrigo.collect(driver, 'oval', seconds=1)\n"
        "    print(len(arrays.labels), arrays.teacher[:, 1].max(), flush=True)\n"
    )
    env = desktop._env | {"PYTHONPATH": str(ROOT / "game"), "CORRIGO_HOME": str(home.root)}
    desktop.process = subprocess.Popen(
        [sys.executable, script], env=env, stdout=subprocess.PIPE, text=True
    )

    def has_ended():
        # Its windows come and go, so xdotool may find none.
        keys = "search --onlyvisible --class game windowfocus key --delay 100 Return Up"
        subprocess.run(["xdotool", *keys.split()], env=env, capture_output=True)
        return desktop.process.poll() is not None

    eventually(has_ended)
    assert desktop.process.stdout.read().split() == ["30", "1.0"] * 2
