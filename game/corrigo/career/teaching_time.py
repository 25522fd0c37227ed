"""How long a learner has been taught on one track, or on all.

That is read from the learner's files, so an event's clock survives quitting, and teaching its track
in the workshop counts too.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from corrigo.career.purpose import CONVINCING, PLAUSIBLE, Agreement, agreement_in
from corrigo.learn.data.labels import Labels
from corrigo.learn.data.rules import LabelRule, rule_of
from corrigo.store.learners.learner import Round
from corrigo.store.learners.recipe import track_key
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Header, Tick
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.physics import world_of


class TimeTaught(NamedTuple):
    recordings: tuple[str, ...] = ()
    seconds: float = 0.0
    """On one track, this leaves out races and practice for them."""
    agreement: Agreement = Agreement()

    @property
    def counts(self) -> bool:
        """Whether the keys followed the road better than chance. No star is won without that."""
        return self.agreement.deviations > CONVINCING

    @property
    def share_of_enough(self) -> float:
        """About how much of the teaching that would count has been given, from 0 to 1."""
        return min(max(self.agreement.deviations, 0.0) / CONVINCING, 1.0) ** 2

    @property
    def counts_in_school(self) -> bool:
        return self.agreement.deviations > PLAUSIBLE


class _Sum(NamedTuple):
    header: Header
    seconds: float
    agreement: Agreement

    @property
    def is_for_pace(self) -> bool:
        return rule_of(self.header).is_for_pace


def teaching_on(
    store: LearnerStore, track: Track | None, rule: LabelRule | None = None
) -> TimeTaught:
    """Sum up the learner's kept recordings: only those on `track` and by `rule`, if given."""
    paths = [store.home.recordings / name for name in store.read().kept] if store.exists() else []
    if paths:
        store.require_recordings()
    sums = {
        path.name: _sum_of(path)
        for path in paths
        if (header := Recording(path).header)
        and (not track or header.track == track.spec)
        and (not rule or rule.textbook() == rule_of(header).textbook())
    }
    seconds = sum(each.seconds for each in sums.values() if not (track and each.is_for_pace))
    return TimeTaught(tuple(sums), seconds, Agreement.of_all(x.agreement for x in sums.values()))


def seconds_behind(store: LearnerStore, round_: Round, track: Track | None) -> float:
    """The time on the clock that this round has learnt from, whatever has been dropped since."""
    if not track:
        return round_.teacher_seconds
    paths = (store.home.recordings / name for name in store.read().ticks_of(round_))
    headers = {path: Recording(path).header for path in paths if path.is_file()}
    if round_.digest:
        total = round_.seconds_by_track.get(track_key(track.spec), 0.0)
        free = (p for p, x in headers.items() if x.track == track.spec and rule_of(x).is_for_pace)
    else:
        # A round from before format 5 has only its total, and its other tracks' share is known.
        total = round_.teacher_seconds
        free = (p for p, x in headers.items() if x.track != track.spec)
    return max(total - sum(_sum_of(path).seconds for path in free), 0.0)


def _sum_of(path: Path) -> _Sum:
    return _summed(path, path.stat().st_size)


@lru_cache(maxsize=256)
def _summed(path: Path, size: int) -> _Sum:
    recording = Recording(path)
    header, lines = recording.header, list(recording.read_on())
    ticks = (line for line in lines if isinstance(line, Tick))
    agreement = agreement_in(world_of(recording.track, header.vehicle), ticks)
    return _Sum(header, Labels(header, lines).seconds, agreement)
