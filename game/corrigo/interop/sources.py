"""What an export is made from: recordings, each with what its learner knows of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Header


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

    def facts(self, header: Header) -> dict[str, str]:
        tags = (f"{key}={value}" if value else key for key, value in (header.tags or {}).items())
        return {
            "learner": self.learner,
            "mode": header.mode,
            "teacher": header.teacher,
            "track": header.track.name,
            "tags": ";".join(tags),
        }


def sources_of(store: LearnerStore, name: str) -> Iterator[Source]:
    """The recordings that it learns from, in the order in which it was taught."""
    store.require_recordings()
    learner = store.read()
    for i, file in enumerate(learner.recordings):
        if file not in learner.dropped:
            learnt = tuple(sum(round_.ticks[i : i + 1]) for round_ in learner.rounds)
            yield Source(store.home.recordings / file, name, learnt)
