"""What a learner has been taught on one track, read from its recordings.

So an event's clock survives quitting, and teaching its track in the workshop counts too.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corrigo.learn.data.labels import Labels
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Tick
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.state import NEUTRAL

LEAST_STEERED = 10
"""Ticks. Someone who steered or braked for fewer has taught nothing, and wins nothing."""


class TimeTaught(NamedTuple):
    recordings: tuple[str, ...] = ()
    seconds: float = 0.0
    steered: int = 0
    """The labelled ticks in which the teacher steered or braked."""

    @property
    def counts(self) -> bool:
        return self.steered >= LEAST_STEERED


def teaching_on(store: LearnerStore, track: Track, mode: str = "") -> TimeTaught:
    """Of the recordings that it learns from. With a `mode`, of those of that kind alone."""
    paths = [store.home.recordings / name for name in store.read().kept] if store.exists() else []
    if paths:
        store.require_recordings()
    headers = {path: Recording(path).header for path in paths}
    here = [p for p, h in headers.items() if h.track == track.spec and mode in ("", h.mode)]
    sums = [_summed(path, path.stat().st_size) for path in here]
    return TimeTaught(tuple(p.name for p in here), sum(s for s, _ in sums), sum(n for _, n in sums))


@lru_cache(maxsize=256)
def _summed(path: Path, size: int) -> tuple[float, int]:
    recording = Recording(path)
    lines = list(recording.read_on())
    labels = Labels(recording.header, lines)
    keys = [line.teacher or NEUTRAL for line in lines if isinstance(line, Tick)]
    steers = [steering != 0 or throttle < 0 for steering, throttle in keys]
    return labels.seconds, int((labels.labelled() & np.array(steers, bool)).sum())
