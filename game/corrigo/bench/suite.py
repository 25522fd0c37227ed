"""Every part of the benchmark."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from corrigo.bench import driving, features, learning, releases, window
from corrigo.bench.figure import Figure
from corrigo.errors import UserError
from corrigo.names import BenchName
from corrigo.run.exam import Report
from corrigo.store.home import Home

PARTS: dict[BenchName, Callable[[Home], Iterator[Figure]]] = {
    "exams": driving.exams,
    "training": learning.training,
    "retraining": learning.retraining,
    "frames": window.frames,
    "launch": window.launching,
    "long-track": driving.long_track,
    "mark": features.marking_alone,
}
AGAINST_A_RELEASE: dict[BenchName, Callable[[releases.Releases], Iterator[Figure]]] = {
    "simulator": releases.simulator,
    "window": releases.window,
    "commands": features.commands,
    "functions": features.functions,
    "lab": features.lab,
    "mark": features.marking,
    "list": features.listing,
}
ON_EVERY_CORE = ("frames", "window", "lab", "mark")


def measure(
    only: Sequence[BenchName] | None, checkout: Path | None, stage: Callable[[str], Report]
) -> Iterator[Figure]:
    """With a checkout of an earlier release, this one is held against that.

    On Linux, most parts are pinned to one core. Other systems cannot pin a process.
    """
    cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
    if not checkout and (lacking := set(only or ()) - PARTS.keys()):
        raise UserError(f"The part {min(lacking)} needs an earlier release. Give it as --against.")
    try:
        for name in only or (AGAINST_A_RELEASE if checkout else PARTS):
            _hold_to(cores if name in ON_EVERY_CORE else set(sorted(cores)[:1]))
            stage(name.capitalize())
            with tempfile.TemporaryDirectory() as scratch:
                home = Home(Path(scratch))
                if checkout and name in AGAINST_A_RELEASE:
                    yield from AGAINST_A_RELEASE[name](releases.Releases.of(checkout, home))
                else:
                    yield from PARTS[name](home)
    finally:
        _hold_to(cores)


def _hold_to(cores: set[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, cores)
