"""Whole commands, each in a process of its own: against an earlier release, and `mark`."""

import json
import os
import shutil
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
TRACKS = [f"wild:{seed}" for seed in range(701, 716)]
HAND_INS, EVALS = 60, 20


@dataclass(frozen=True)
class Release:
    """A copy of Corrigo, which is only ever reached through what its manual documents."""

    package_folder: Path
    scratch: Path

    def python(self, code: str, *arguments: object) -> Any:
        env = os.environ | {"PYTHONPATH": str(self.package_folder), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-c", code, *map(str, arguments)]
        done = subprocess.run(command, env=env, cwd=self.scratch, capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"{self.package_folder}: {done.stderr[-500:]}")
        return json.loads(done.stdout) if done.stdout[:1] in "{0123456789" else None

    def run(self, line: str, home: Path) -> Any:
        return self.python(_COMMAND, *line.split(), "--home", home, "--json")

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

    def first_frame_s(self) -> float:
        return launch_s(self.package_folder, self.new_home(), FIRST_FRAME)


def this_release(home: Home) -> Release:
    return Release(Path(__file__).parents[2], home.root)


def against(checkout: Path, home: Home) -> Iterator[Figure]:
    """Each piece of work, here and in the checkout."""
    if not (checkout / "game" / "corrigo").is_dir():
        raise UserError(f"{checkout}: this is not a checkout of Corrigo.")
    both, name = (
        [this_release(home), Release(checkout.resolve() / "game", home.root)],
        checkout.name,
    )

    def figure(work: str, measure: Callable[[Release], float], turns: int, **goal: float) -> Figure:
        now, then = medians(measure, both, turns)
        return Figure(work, now, name, then, **goal)

    def exam(work: str, driver: str, tracks: Sequence[str], laps: int, least: float) -> Figure:
        steps = partial(Release.exam_steps, driver=driver, tracks=tracks, laps=laps, home=shared)
        return figure(
            f"{work}, steps a second", steps, 3 if laps * len(tracks) < 100 else 1, least=least
        )

    # The earlier release teaches this learner, so that both can open it.
    both[1].run("teach seer --sensor camera --rounds 1 --exam-laps 0", shared := both[1].new_home())
    for vehicle, driver in (("car", "sample-corrected"), ("quadcopter", "sample-quad")):
        yield exam(f"Exam of 200 laps, {vehicle}", driver, TRACKS[:1], 200, 12)
        yield exam(f"Exam of 210 laps on 15 tracks, {vehicle}", driver, TRACKS, 14, 12)
        yield exam(f"Exam of 20 laps, {vehicle}", driver, TRACKS[:1], 20, 8)
    yield exam("Exam of 20 laps with the camera", "seer", TRACKS[:1], 20, 2)
    for count, least in ((1, 3), (64, 12), (1024, 12)):
        work = f"Gymnasium with {count:,} at once, steps a second"
        yield figure(work, partial(Release.environment_steps, count=count), 3, least=least)
    teaching = partial(
        Release.teaching_s, options=f"--method takeover --teacher keys --track {TRACKS[0]}"
    )
    yield figure("teach by Correct with keys, s", teaching, 1, most=0.5)
    yield figure("Launch to first frame, s", Release.first_frame_s, 5, most=1)
    if sys.platform == "linux":
        megabytes = both[0].python(_ENVIRONMENT_MB, 4096, TRACKS[0])
        yield Figure("Memory for 4,096 environments, MB", megabytes, "The limit", 500, most=1)


def marking(home: Home) -> Iterator[Figure]:
    release, folder = this_release(home), home.root / "hand-ins"
    release.run("pack sample-corrected --out pack.corrigo", home.root)
    folder.mkdir()
    for i in range(HAND_INS):
        shutil.copyfile(home.root / "pack.corrigo", folder / f"{i}.corrigo")
    marked = seconds_of(lambda: release.run("mark hand-ins --out marks --track circuit", home.root))
    one = seconds_of(lambda: [release.run("eval pack.corrigo", home.root) for _ in range(EVALS)])
    yield Figure(f"mark with {HAND_INS} hand-ins, s", marked, f"{EVALS} evals", one, most=1)
