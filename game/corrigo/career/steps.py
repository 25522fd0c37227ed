"""The kinds of step in a lesson. The window shows them, and holds none of their rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from corrigo.learn.analysis.covariate_shift import CovariateShift
from corrigo.learn.config import Limits
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.methods.base import Method
from corrigo.learn.setup import Setup
from corrigo.store.progress import Medal
from corrigo.tracks.track import Track
from corrigo.world.referee import Score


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
class DriveStep:
    """A run that ends by itself, at the first of its limits."""

    goal: str
    briefing: str
    """A text that the player must dismiss before the run starts. It may be empty."""
    mode: str
    setup: Setup
    limits: Limits
    tip: Callable[[InteractiveTeaching], str] = lambda _: ""
    """A line of guidance for this moment, if there is one."""
    clock_s: float | None = None
    """The teacher time that is left, if that is to be shown."""
    shows_sight: bool = False
    """Whether the learner's rays are drawn."""
    method: Method | None = None
    """The method, where it needs more than the mode's name and the settings."""


@dataclass(frozen=True)
class Look:
    """The map of covariate shift."""

    setup: Setup
    shift: CovariateShift


@dataclass(frozen=True)
class Verdict:
    """The end of a lesson. Without a medal it must be tried again."""

    medal: Medal | None
    text: str


@dataclass(frozen=True)
class Examine:
    """An exam to watch. Its score leads to a verdict, or to a remark before the next step."""

    setup: Setup
    then: Callable[[Score], Verdict | str]


@dataclass(frozen=True)
class Survey:
    """The learner drives alone, and the real step depends on how that goes."""

    setup: Setup
    then: Callable[[CovariateShift], Step]
    taught_on: tuple[Track, ...] = ()
    """Other tracks on the same ground, whose labels are shown too."""


type Step = Tell | Quiz | DriveStep | Look | Verdict | Examine | Survey
