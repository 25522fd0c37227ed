"""Whole commands, each in a process of its own: against an earlier release, and `mark`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.errors import UserError
from corrigo.store.home import Home
from corrigo.world.state import TICKS_PER_S

_COMMAND = "from corrigo.cli.app import main; main()"
_VECTOR_STEPS = """
import sys, time, gymnasium, corrigo
count = int(sys.argv[1])
envs = gymnasium.make_vec("corrigo/Car-v0", count, starts="varied")
_, info = envs.reset(seed=0)
began, steps = time.perf_counter(), 32_000 // count
for _ in range(steps):
    *_, info = envs.step(info["expert_action"])
print(steps * count / (time.perf_counter() - began))
"""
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

    def run(self, line: str, home: Path, as_json: bool = True) -> Any:
        return self.python(_COMMAND, *line.split(), "--home", home, *["--json"] * as_json)

    def new_home(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def exam_speed(self, track: str, laps: int) -> float:
        result = self.run(f"eval sample-corrected --track {track} --laps {laps}", self.new_home())
        return float(result["sim_seconds"] / result["wall_seconds"])

    def teaching_s(self, options: str) -> float:
        return seconds_of(lambda: self.run(f"teach x {options}", self.new_home()))

    def vector_steps(self, count: int) -> float:
        return float(self.python(_VECTOR_STEPS, count))

    def video(self, seconds: int) -> tuple[float, float]:
        """The seconds that it takes, and its megabytes."""
        home = self.new_home()
        lap = Path(self.run("record --track random:8 --laps 4", home)["path"])
        video = Path(home.name) / "lap.webm"
        line = f"replay {lap.name} --video {video} --to-s {seconds}"
        return seconds_of(lambda: self.run(line, home)), (self.scratch / video).stat().st_size / 1e6

    def listing_s(self, home: Path) -> float:
        return seconds_of(lambda: self.run("list", home, as_json=False))


def this_release(home: Home) -> Release:
    return Release(Path(__file__).parents[2], home.root)


def against(checkout: Path, home: Home) -> Iterator[Figure]:
    """Each piece of work at a usual size and at ten times that, here and in the checkout."""
    if not (checkout / "game" / "corrigo").is_dir():
        raise UserError(f"{checkout}: this is not a checkout of Corrigo.")
    both, name = (
        [this_release(home), Release(checkout.resolve() / "game", home.root)],
        checkout.name,
    )

    def figure(work: str, measure: Callable[[Release], float], turns: int, **goal: float) -> Figure:
        now, then = medians(measure, both, turns)
        return Figure(work, now, name, then, **goal)

    for track, laps, turns in (("circuit", 20, 3), ("random:8", 200, 1)):
        work = f"eval, {laps} laps of {track}"
        speed = partial(Release.exam_speed, track=track, laps=laps)
        yield (exam := figure(f"{work}, simulated s a second", speed, turns, least=2))
        steps, earlier = exam.value * TICKS_PER_S, exam.baseline_value * TICKS_PER_S
        yield Figure(f"{work}, steps a second", steps, name, earlier, least=2)
    for options, turns in (("", 3), ("--track random:8 --round-seconds 400", 1)):
        work = f"teach {options or 'with its defaults'}, s"
        yield figure(work, partial(Release.teaching_s, options=options), turns, most=0.5)
    for count in (64, 640):
        work = f"make_vec with {count} environments, steps a second"
        yield figure(work, partial(Release.vector_steps, count=count), 3, least=3)
    for seconds in (10, 100):
        (now_s, now_mb), (then_s, then_mb) = (release.video(seconds) for release in both)
        yield Figure(f"replay --video of {seconds} s, s", now_s, name, then_s, most=1 / 3)
        yield Figure(f"replay --video of {seconds} s, MB", now_mb, name, then_mb, most=0.5)
    for count in (200, 2000):
        full = _with_recordings(both[0], count)
        work = f"list with {count:,} recordings, the second time, s"
        yield figure(work, partial(Release.listing_s, home=full), 1, most=0.1)


def _with_recordings(release: Release, count: int) -> Path:
    """A home of so many laps of the oval, which has been listed once."""
    lap = Path(release.run("record --track oval", home := release.new_home())["path"])
    for i in range(1, count):
        shutil.copyfile(lap, lap.with_stem(f"lap-{i}"))
    release.listing_s(home)
    return home


def marking(home: Home) -> Iterator[Figure]:
    release, folder = this_release(home), home.root / "hand-ins"
    release.run("pack sample-corrected --out pack.corrigo", home.root)
    folder.mkdir()
    for i in range(HAND_INS):
        shutil.copyfile(home.root / "pack.corrigo", folder / f"{i}.corrigo")
    marked = seconds_of(lambda: release.run("mark hand-ins --out marks --track circuit", home.root))
    one = seconds_of(lambda: [release.run("eval pack.corrigo", home.root) for _ in range(EVALS)])
    yield Figure(f"mark with {HAND_INS} hand-ins, s", marked, f"{EVALS} evals", one, most=1)
