"""Every part of the benchmark, on one core."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from corrigo.bench import driving, learning, window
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
}


def measure(only: Sequence[BenchName] | None, stage: Callable[[str], Report]) -> Iterator[Figure]:
    """Run the parts pinned to one core on Linux. Other systems cannot pin a process."""
    cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
    try:
        _hold_to(set(sorted(cores)[:1]))
        for name in only or PARTS:
            stage(name.capitalize())
            with tempfile.TemporaryDirectory() as scratch:
                yield from PARTS[name](Home(Path(scratch)))
    finally:
        _hold_to(cores)


def _hold_to(cores: set[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, cores)
