"""Every feature here and in an earlier release, with a small input and one ten times as large."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import onnx

from corrigo.bench.driving import write_track
from corrigo.bench.figure import Figure, seconds_of
from corrigo.bench.releases import Release, Releases
from corrigo.names import StudyName
from corrigo.store.home import Home

SIZES = (1, 10)
TRACK = "wild:731"
COMMANDS = {
    "record, {n} laps": "record --teacher keys --track {track} --laps {n}",
    "train on {n} laps": "train x {recording}",
    "teach by drills, rounds of {n}0 s": (
        "teach x --method drill --teacher keys --track {track} --rounds 2 --round-seconds {n}0"
    ),
    "eval of a simulated player, {n} laps": "eval weaver --track {track} --laps {n}",
    "replay, {n} laps": "replay {recording} --learner sample-corrected",
    "replay --video, {n} s": "replay {recording} --video {out}.webm --to-s {n}",
    "export csv, {n} laps": "export csv {recording} --observations --out {out}.csv",
    "unpack, {n} laps": "unpack {pack}",
    "track info, {n}00 points": "track info {line}",
}
_OWN_MODULE = """
import sys, time, corrigo, torch
from torch import nn
n, track, home = int(sys.argv[1]), sys.argv[2], sys.argv[3]
torch.manual_seed(0)
lap = corrigo.collect(None, track, teacher="keys", seconds=60, home=home)
x, y = torch.tensor(lap.observations), torch.tensor(lap.labels).nan_to_num()
module = nn.Sequential(nn.Linear(x.shape[1], 64), nn.Tanh(), nn.Linear(64, 2))
for _ in range(1500):
    module.zero_grad()
    (module(x) - y).square().mean().backward()
    for weight in module.parameters():
        weight.data -= 0.01 * weight.grad
times = []
def timed(work):
    began = time.perf_counter()
    result = work()
    times.append(time.perf_counter() - began)
    return result
more = timed(lambda: corrigo.collect(
    module, track, method="takeover", teacher="keys", seconds=10 * n, home=home
))
timed(lambda: corrigo.save_learner("own", module, data=[lap, more], home=home))
timed(lambda: corrigo.examine(module, track, laps=2 * n))
timed(lambda: [corrigo.load_recording(path) for path in more.paths])
print(times)
"""
FUNCTIONS = {
    "collect by Correct with a module, {n}0 s": 0.5,
    "save_learner, after {n}0 s": 0.5,
    "examine of a module, {n} times 2 laps": 1.0,
    "load_recording, {n}0 s": 1.0,
}
"""In the order in which they are timed, each with the most of the earlier time that it may take."""
HAND_INS, RENAMED = (6, 60), (30, 300)


def commands(both: Releases) -> Iterator[Figure]:
    """The earlier release makes the inputs, so that both can open them."""
    for n in SIZES:
        home = both.then.new_home()
        recording = both.then.run(f"record --teacher keys --track {TRACK} --laps {n}", home)["path"]
        both.then.run("train taught", home, recording)
        pack = both.then.run("pack taught --out", home, home / "taught.corrigo")["path"]
        line = write_track(home / "line.csv", 100 * n, 700 * n)
        words = {"n": n, "track": TRACK, "recording": recording, "pack": pack, "line": line}
        for title, command in COMMANDS.items():
            timed = partial(_command_s, command, words)
            yield both.figure(f"{title.format(n=n)}, s", timed, most=1)


def _command_s(command: str, words: dict[str, object], release: Release) -> float:
    home = release.new_home()
    arguments = [each.format(**words, out=home / "out") for each in command.split()]
    return seconds_of(lambda: release.run("", home, *arguments))


def functions(both: Releases) -> Iterator[Figure]:
    for n in SIZES:
        times = (x.python(_OWN_MODULE, n, TRACK, x.new_home()) for x in (both.now, both.then))
        for (title, most), now, then in zip(FUNCTIONS.items(), *times, strict=True):
            yield Figure(f"{title.format(n=n)}, s", now, both.name, then, most=most)


def lab(both: Releases) -> Iterator[Figure]:
    for command in ("compare", *(f"study {name}" for name in get_args(StudyName))):
        timed = partial(_command_s, command + " --seed 1500 --out {out}", {})
        yield both.figure(f"{command}, s", timed, most=1 / 3)


def marking(both: Releases) -> Iterator[Figure]:
    """Each hand-in is the sample with a little noise on its weights, so that none is a copy."""
    both.then.run(
        "export onnx sample-corrected --out", home := both.then.new_home(), home / "x.onnx"
    )
    for count in HAND_INS:
        write_hand_ins(home / "x.onnx", folder := home / f"{count}-hand-ins", count)
        timed = partial(_command_s, "mark {folder} --out {out}", {"folder": folder})
        yield both.figure(f"mark with {count} hand-ins, s", timed, most=1 / 3 if count > 10 else 1)


def marking_alone(home: Home) -> Iterator[Figure]:
    release, sample = Release(Path(__file__).parents[2], home.root), home.root / "x.onnx"
    release.run("export onnx sample-corrected --out", home.root, sample)
    write_hand_ins(sample, folder := home.root / "hand-ins", HAND_INS[-1])
    marked = _command_s("mark {folder} --out {out}", {"folder": folder}, release)
    one = _command_s("eval {sample}", {"sample": sample}, release)
    yield Figure(f"mark with {HAND_INS[-1]} hand-ins, s", marked, "20 evals", 20 * one, most=1)


def write_hand_ins(sample: Path, folder: Path, count: int) -> None:
    folder.mkdir()
    for seed in range(count):
        model, rng = onnx.load(sample), np.random.default_rng(seed)
        for tensor in (x for x in model.graph.initializer if x.name.endswith("bias")):
            noisy = onnx.numpy_helper.to_array(tensor) + rng.normal(0, 0.01, tensor.dims)
            tensor.CopyFrom(onnx.numpy_helper.from_array(noisy.astype("f"), tensor.name))
        onnx.save(model, folder / f"{seed}.onnx")


def listing(both: Releases) -> Iterator[Figure]:
    """A learner's recordings of 10 s have all been renamed outside the game."""
    for count in RENAMED:
        home = both.then.new_home()
        both.then.run(
            "teach x --method bc --plain --starts varied --rounds 1 --exam-laps 0 --round-seconds",
            home,
            10 * count,
        )
        for number, path in enumerate(sorted((home / "recordings").glob("*.jsonl"))):
            path.rename(path.with_stem(f"renamed-{number}"))
        times = [_listing_s(release, home) for release in (both.now, both.then)]
        for which, now, then in zip(("first", "second"), *times, strict=True):
            yield Figure(f"list, {count} renamed, {which} time, s", now, both.name, then, most=1)


def _listing_s(release: Release, home: Path) -> list[float]:
    shutil.copytree(home, copy := release.new_home(), dirs_exist_ok=True)
    return [seconds_of(lambda: release.run("list", copy)) for _ in range(2)]
