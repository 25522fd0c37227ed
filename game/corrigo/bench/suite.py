"""Every part of the benchmark."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from corrigo.bench import commands, driving, learning, window
from corrigo.bench.figure import Figure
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
    "mark": commands.marking,
}


def measure(
    only: Sequence[BenchName] | None, checkout: Path | None, stage: Callable[[str], Report]
) -> Iterator[Figure]:
    """With a checkout of an earlier release, that is compared, and other parts only if named.

    On Linux, all but `mark` are pinned to one core. Other systems cannot pin a process.
    """
    cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
    parts = {str(name): PARTS[name] for name in only or (() if checkout else PARTS)}
    parts |= {"releases": partial(commands.against, checkout)} if checkout else {}
    try:
        for name, part in parts.items():
            _hold_to(cores if name == "mark" else set(sorted(cores)[:1]))
            stage(name.capitalize())
            with tempfile.TemporaryDirectory() as scratch:
                yield from part(Home(Path(scratch)))
    finally:
        _hold_to(cores)


def _hold_to(cores: set[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, cores)
