"""The kinds of step in a lesson. The window shows them, and holds none of their rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from corrigo.learn.analysis.covariate_shift import CovariateShift
from corrigo.learn.live import Live, Setup
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Medal


@dataclass(frozen=True)
class Tell:
    title: str
    text: str


class Answer(NamedTuple):
    text: str
    right: bool
    why: str


@dataclass(frozen=True)
class Quiz:
    question: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class Go:
    """A run that ends by itself, at the first of its limits."""

    goal: str
    briefing: str
    mode: str
    setup: Setup
    laps: float = float("inf")
    seconds: float = float("inf")
    sets: float = float("inf")
    tip: Callable[[Live], str] = lambda _: ""
    """A line of guidance for this moment, if there is one."""

    def done(self, live: Live) -> float:
        """From 0 to 1."""
        laps = live.run.referee.laps if live.ready else 0.0
        return max(
            laps / self.laps, live.session.seconds / self.seconds, live.sets_done / self.sets
        )


@dataclass(frozen=True)
class Look:
    """The map of the shift."""

    setup: Setup
    shift: CovariateShift


@dataclass(frozen=True)
class Verdict:
    medal: Medal
    text: str
    learners: tuple[LearnerStore, ...]


@dataclass(frozen=True)
class Survey:
    """The learner practises alone, and the real step depends on how that goes."""

    setup: Setup
    then: Callable[[CovariateShift], "Step"]


Step: TypeAlias = Tell | Quiz | Go | Look | Verdict | Survey
