"""What an export is made from: recordings, each with what its learner knows of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.learn.data.timeline import Timeline
from corrigo.names import SENSORS
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Header, Swapped
from corrigo.store.recording import Recording


@dataclass(frozen=True)
class Source:
    path: Path
    learner: str = ""
    learnt: tuple[int, ...] = ()
    """How many of its ticks each of the learner's rounds was trained on."""

    def round_of(self, tick: int, driving: int | None) -> int:
        """The round that this tick was collected for: the first to learn it, or the next."""
        first = next((number for number, ticks in enumerate(self.learnt, 1) if ticks > tick), None)
        return first or (len(self.learnt) if self.learner else driving or 0) + 1

    def rounds_in(self, timeline: Timeline) -> NDArray[np.int64]:
        """The round that each tick of the recording was collected for."""
        rounds, driving = [], None
        for tick in range(len(timeline.ticks)):
            for line in timeline.events.get(tick - 1, ()):
                driving = line.round if isinstance(line, Swapped) else driving
            rounds.append(self.round_of(tick, driving))
        return np.array(rounds, np.int64)

    def facts(self, header: Header) -> dict[str, str]:
        tags = (f"{key}={value}" if value else key for key, value in (header.tags or {}).items())
        return {
            "learner": self.learner,
            "mode": header.mode,
            "teacher": header.teacher,
            "track": header.track.name,
            "tags": ";".join(tags),
        }


def with_driving(sources: Sequence[Source]) -> list[Source]:
    """A game that was killed just as a run began leaves a recording without a tick."""
    if not (found := [source for source in sources if any(Recording(source.path).ticks())]):
        raise UserError("These recordings hold no driving.")
    return found


def headers_of_one_vehicle(sources: Sequence[Source], sensor: str) -> list[Header]:
    """The recordings' headers. Different vehicles or sensors cannot share a dataset."""
    headers = [Recording(source.path).header for source in sources]
    if len({(h.vehicle.kind, SENSORS[sensor].on(h.vehicle)) for h in headers}) > 1:
        raise UserError("These recordings are of different vehicles, or have different rays.")
    return headers


def sources_of(store: LearnerStore, name: str) -> Iterator[Source]:
    """The recordings that it learns from, in the order in which it was taught."""
    store.require_recordings()
    learner = store.read()
    for i, file in enumerate(learner.recordings):
        if file not in learner.dropped:
            learnt = tuple(sum(round_.ticks[i : i + 1]) for round_ in learner.rounds)
            yield Source(store.home.recordings / file, name, learnt)
