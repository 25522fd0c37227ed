"""The kinds of step in a lesson. The window shows them, and holds none of their rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from corrigo.learn.live import Live, Setup
from corrigo.learn.shift import Shift
from corrigo.names import PlayMode
from corrigo.store.folder import Folder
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
    """A run that ends by itself, at the first of its limits. Drills end after `sets`."""

    goal: str
    briefing: str
    mode: PlayMode
    setup: Setup
    laps: float = float("inf")
    seconds: float = float("inf")
    sets: int = 0
    tip: Callable[[Live], str] = lambda _: ""
    """A line of guidance for this moment, if there is one."""

    def done(self, live: Live) -> float:
        """From 0 to 1."""
        return max(live.run.referee.laps / self.laps, live.run.seconds / self.seconds)


@dataclass(frozen=True)
class Look:
    """The map of the shift."""

    setup: Setup
    shift: Shift


@dataclass(frozen=True)
class Verdict:
    medal: Medal
    text: str
    learners: tuple[Folder, ...]


@dataclass(frozen=True)
class Survey:
    """The learner practises alone, and the real step depends on how that goes."""

    setup: Setup
    then: Callable[[Shift], "Step"]


Step: TypeAlias = Tell | Quiz | Go | Look | Verdict | Survey
