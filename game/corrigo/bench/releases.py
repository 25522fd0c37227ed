"""This release beside an earlier one, each in its own processes: the simulator and the window."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.bench.window import FIRST_FRAME, launch_s
from corrigo.errors import UserError
from corrigo.store.home import Home
from corrigo.world.state import TICKS_PER_S

_COMMAND = "from corrigo.cli.app import main; main()"
_ENVIRONMENT_STEPS = """
import sys, time, gymnasium, corrigo
count, track = int(sys.argv[1]), sys.argv[2]
make = gymnasium.make if count == 1 else lambda *a, **k: gymnasium.make_vec(*a, count, **k)
envs = make("corrigo/Car-v0", track=track)
_, info = envs.reset(seed=0)
began, steps = time.perf_counter(), 0
while time.perf_counter() < began + 2:
    _, _, failed, over, info = envs.step(info["expert_action"])
    steps += count
    if count == 1 and (failed or over):
        _, info = envs.reset()
print(steps / (time.perf_counter() - began))
"""
_ENVIRONMENT_MB = f"""
import contextlib, io
with contextlib.redirect_stdout(io.StringIO()):
    exec({_ENVIRONMENT_STEPS!r})
# getrusage would count the memory of the process that started this one.
print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024)
"""
_FRAMES = """
import json, sys
from pathlib import Path
import start_corrigo
from corrigo.bench.window import frames
from corrigo.store.home import Home
found = {figure.work: figure.value for figure in frames(Home(Path(sys.argv[1])))}
Path(sys.argv[1], "frames.json").write_text(json.dumps(found))
"""
TRACKS = [f"wild:{seed}" for seed in range(701, 716)]


@dataclass(frozen=True)
class Release:
    """A copy of Corrigo, which is reached through its commands and its Python API."""

    package_folder: Path
    scratch: Path

    def python(self, code: str, *arguments: object) -> Any:
        env = os.environ | {"PYTHONPATH": str(self.package_folder), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-c", code, *map(str, arguments)]
        done = subprocess.run(command, env=env, cwd=self.scratch, capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"{self.package_folder}: {done.stderr[-500:]}")
        return json.loads(done.stdout) if done.stdout[:1] in set("[{0123456789") else None

    def run(self, line: str, home: Path, *more: object) -> Any:
        return self.python(_COMMAND, *line.split(), *more, "--home", home, "--json")

    def new_home(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def exam_steps(self, driver: str, tracks: Sequence[str], laps: int, home: Path) -> float:
        """Steps a second. The time is the exam's own, without that of starting Python."""
        named = " ".join(f"--track {track}" for track in tracks)
        result = self.run(f"eval {driver} {named} --laps {laps}", home)
        return float(result["sim_seconds"] / result["wall_seconds"] * TICKS_PER_S)

    def teaching_s(self, options: str) -> float:
        return seconds_of(lambda: self.run(f"teach x {options}", self.new_home()))

    def environment_steps(self, count: int) -> float:
        return float(self.python(_ENVIRONMENT_STEPS, count, TRACKS[0]))

    def frames_ms(self) -> dict[str, float]:
        self.python(_FRAMES, home := self.new_home())
        return dict(json.loads((home / "frames.json").read_text("utf-8")))

    def first_frame_s(self) -> float:
        return launch_s(self.package_folder, self.new_home(), FIRST_FRAME)


@dataclass(frozen=True)
class Releases:
    now: Release
    then: Release
    name: str
    """Of the earlier one."""

    @classmethod
    def of(cls, checkout: Path, home: Home) -> Releases:
        if not (checkout / "game" / "corrigo").is_dir():
            raise UserError(f"{checkout}: this is not a checkout of Corrigo.")
        folders = Path(__file__).parents[2], checkout.resolve() / "game"
        now, then = (Release(folder, home.root) for folder in folders)
        # Neither side is to be timed while it compiles its code for the first time.
        for release in (now, then):
            release.run("teach x --rounds 1 --round-seconds 5 --exam-laps 1", release.new_home())
        return cls(now, then, checkout.name)

    def figure(
        self, work: str, measure: Callable[[Release], float], turns: int = 1, **goal: float
    ) -> Figure:
        now, then = medians(measure, (self.now, self.then), turns)
        return Figure(work, now, self.name, then, **goal)


def simulator(both: Releases) -> Iterator[Figure]:
    def exam(work: str, driver: str, tracks: Sequence[str], laps: int, least: float) -> Figure:
        steps = partial(Release.exam_steps, driver=driver, tracks=tracks, laps=laps, home=shared)
        return both.figure(f"{work}, steps a second", steps, least=least)

    # The earlier release teaches this learner, so that both can open it.
    shared = both.then.new_home()
    both.then.run("teach seer --sensor camera --rounds 1 --exam-laps 0", shared)
    for vehicle, driver in (("car", "sample-corrected"), ("quadcopter", "sample-quad")):
        yield exam(f"Exam of 200 laps, {vehicle}", driver, TRACKS[:1], 200, 12)
        yield exam(f"Exam of 210 laps on 15 tracks, {vehicle}", driver, TRACKS, 14, 12)
        yield exam(f"Exam of 20 laps, {vehicle}", driver, TRACKS[:1], 20, 8)
    yield exam("Exam of 20 laps with the camera", "seer", TRACKS[:1], 20, 2)
    for count, least in ((1, 3), (64, 12), (1024, 12)):
        work = f"Gymnasium with {count:,} at once, steps a second"
        yield both.figure(work, partial(Release.environment_steps, count=count), least=least)
    teaching = partial(
        Release.teaching_s, options=f"--method takeover --teacher keys --track {TRACKS[0]}"
    )
    yield both.figure("teach by Correct with keys, s", teaching, most=0.5)
    if sys.platform == "linux":
        megabytes = both.now.python(_ENVIRONMENT_MB, 4096, TRACKS[0])
        yield Figure("Memory for 4,096 environments, MB", megabytes, "The limit", 500, most=1)


def window(both: Releases) -> Iterator[Figure]:
    """Each release times the frames of its own scenes. Those that both have are compared."""
    yield both.figure("Launch to first frame, s", Release.first_frame_s, 3, most=1)
    now, then = both.now.frames_ms(), both.then.frames_ms()
    for work in filter(then.__contains__, now):
        yield Figure(work, now[work], both.name, then[work], most=1)
