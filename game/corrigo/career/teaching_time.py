"""How long a learner has been taught on one track, or on all.

That is read from the learner's files, so an event's clock survives quitting, and teaching its track
in the workshop counts too.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corrigo.learn.data.labels import Labels
from corrigo.learn.data.rules import LabelRule, rule_of
from corrigo.store.learners.learner import Round
from corrigo.store.learners.recipe import track_key
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Tick
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.state import NEUTRAL

LEAST_STEERED = 10
"""Someone who steered or braked for fewer ticks than this has taught nothing, and wins nothing."""


class TimeTaught(NamedTuple):
    recordings: tuple[str, ...] = ()
    seconds: float = 0.0
    steered: int = 0
    """The labelled ticks in which the teacher steered or braked."""

    @property
    def counts(self) -> bool:
        return self.steered >= LEAST_STEERED


def teaching_on(
    store: LearnerStore, track: Track | None, rule: LabelRule | None = None
) -> TimeTaught:
    """Sum up the learner's kept recordings: only those on `track` and by `rule`, if given."""
    paths = [store.home.recordings / name for name in store.read().kept] if store.exists() else []
    if paths:
        store.require_recordings()
    headers = {path: Recording(path).header for path in paths}
    here = [
        path
        for path, header in headers.items()
        if (not track or header.track == track.spec)
        and (not rule or rule.textbook() == rule_of(header).textbook())
    ]
    sums = [_summed(path, path.stat().st_size) for path in here]
    return TimeTaught(tuple(p.name for p in here), sum(s for s, _ in sums), sum(n for _, n in sums))


def seconds_behind(store: LearnerStore, round_: Round, track: Track | None) -> float:
    """The teacher time that this round has learnt from, whatever has been dropped since."""
    if not track:
        return round_.teacher_seconds
    if round_.digest:
        return round_.seconds_by_track.get(track_key(track.spec), 0.0)
    # A round from before format 5 has only its total, of which its other tracks' share is known.
    paths = (store.home.recordings / name for name in store.read().ticks_of(round_))
    elsewhere = [x for x in paths if x.is_file() and Recording(x).header.track != track.spec]
    return max(round_.teacher_seconds - sum(_summed(x, x.stat().st_size)[0] for x in elsewhere), 0)


@lru_cache(maxsize=256)
def _summed(path: Path, size: int) -> tuple[float, int]:
    recording = Recording(path)
    lines = list(recording.read_on())
    labels = Labels(recording.header, lines)
    keys = [line.teacher or NEUTRAL for line in lines if isinstance(line, Tick)]
    steers = [steering != 0 or throttle < 0 for steering, throttle in keys]
    return labels.seconds, int((labels.labelled() & np.array(steers, bool)).sum())
