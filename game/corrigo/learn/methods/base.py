"""What a teaching method is.

A method says where runs start and who has control (`episodes`), which ticks get labels
(`recorded_as`), and how the policy is updated (`update`). Its options are its dataclass fields.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from msgspec.structs import replace

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Role, Teacher
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.aids import Aids
from corrigo.learn.data.dataset import Dataset
from corrigo.run.control import Intervention, Rule
from corrigo.run.exam import Report
from corrigo.run.loop import Run
from corrigo.store.learners.learner import Learner
from corrigo.store.lines import Mode
from corrigo.store.settings import Settings
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Track
from corrigo.world.physics import World, world_of
from corrigo.world.state import TICK_S, State, ticks

if TYPE_CHECKING:
    from corrigo.learn.learner_trainer import LearnerTrainer, Update

MIN_TURN_S = 18.0
RANDOMIZED_TURN_S = 10.0


class PlayMode(NamedTuple):
    """How the window offers a method. In its texts, {drive} and the like are a vehicle's words."""

    name: str
    """What `play --mode` calls it."""
    title: str
    note: str
    """Beside its title in a menu."""
    briefing: str = ""
    """Shown in the workshop before the run starts."""
    hints: tuple[tuple[str, str], ...] = (("← →", "{steer}"), ("↑ ↓", "{up_down}"))
    """Keys, and what they do."""
    then: str = "watch"
    """The mode that Enter leads on to."""
    in_menu: bool = True
    """Whether the workshop's menu offers it, or only its More card."""


@dataclass
class Episode:
    """One run within a round. It is recorded in a file of its own."""

    run: Run
    seconds: float = math.inf
    """The most teacher time that it may take."""
    ends_at_failure: bool = False
    title: str = ""
    """What the window calls it, if it is one of a set."""
    caption: str = ""
    """Why the teacher has been brought here."""
    past_m: float = math.inf
    """It is also over once the vehicle is past this progress, if the teacher has let go."""
    given_up: bool = False

    def __post_init__(self) -> None:
        self._start_m = self.run.state.progress

    @property
    def done(self) -> float:
        """How far it has got, from 0 to 1."""
        gone_m = self.run.state.progress - self._start_m
        return max(self.run.seconds / self.seconds, gone_m / max(self.past_m - self._start_m, 1))

    @property
    def failed(self) -> bool:
        return self.given_up or (self.ends_at_failure and self.run.failures > 0)

    @property
    def is_over(self) -> bool:
        run = self.run
        helping = run.last and any(run.last.control) and isinstance(run.rule, Intervention)
        past = run.state.progress > self.past_m and not helping
        return self.failed or past or run.seconds >= self.seconds - 1e-6


@dataclass
class RoundContext:
    """What a method makes one round's episodes from."""

    teaching: TeachingConfig
    teacher: Teacher
    learner: Learner
    policy: Policy | None
    """The policy that is being taught."""
    plan: Any
    """What the method's `prepare` gave."""
    starts: dict[TrackSpec, float | State]
    """For a track: the progress at which its last run stopped, or the very state to go on from."""
    sets_begun: int = 0
    """How often `episodes` has been called before in this round."""
    _count: Iterator[int] = field(default_factory=itertools.count)

    @property
    def number(self) -> int:
        return len(self.learner.rounds) + 1

    def next_seed(self) -> int:
        return self.teaching.seed_for(self.number, next(self._count))

    def world(self, track: Track) -> World:
        return world_of(track, self.learner.config.vehicle)

    def turns(self) -> Iterator[tuple[World, State, float]]:
        """The round's teacher time, shared between tracks: a world, a start and seconds for each.

        Many tracks take turns from round to round, so that no run is too short to get going.
        """
        teaching, tracks = self.teaching, self.teaching.tracks
        seconds, randomization = teaching.round_seconds, teaching.randomization
        if seconds == math.inf:
            turns = [(tracks[0], seconds)]
        else:
            count = min(len(tracks), int(seconds // MIN_TURN_S))
            count = int(seconds // RANDOMIZED_TURN_S) if randomization.by_run else count
            count = min(max(count, math.ceil(len(tracks) / teaching.rounds)), ticks(seconds))
            first = (self.number - 1) * count
            turns = [
                (tracks[(first + i) % len(tracks)], (ticks(seconds) + i) // count * TICK_S)
                for i in range(count)
            ]
        for track, length_s in turns:
            world, start = self.world(track), self.starts.get(track.spec, 0.0)
            if not isinstance(start, State):
                start = randomization.start(world, self.next_seed(), start)
                # The world's clock runs on from round to round.
                start = replace(start, clock=ticks(self.learner.teacher_seconds))
            yield world, start, length_s

    def run(self, world: World, start: State, rule: Rule, role: Role, policy: bool = True) -> Run:
        """The teacher and, unless `policy` is false, the policy in one vehicle."""
        driver = self.policy.on(world.track) if policy and self.policy else None
        teacher = self.teacher.join(world, role, self.next_seed())
        return Run(
            world, start, rule, policy=driver, teacher=teacher, teacher_name=self.teacher.name
        )


@dataclass(frozen=True)
class Method(ABC):
    name: ClassVar[str]
    recorded_as: ClassVar[Mode | None]
    """Which rules of `learn/data/labels.py` turn its input into labels. None is not recorded."""
    play: ClassVar[PlayMode | None] = None
    """None keeps it out of the window."""
    needs_policy: ClassVar[bool] = True
    """Whether it can only begin once a demonstration has been cloned."""
    rewinds: ClassVar[bool] = False
    """Whether a person may wind the run back."""

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """The method with the options that a person has set in the window."""
        return cls()

    def suited_to(self, teacher: Teacher, aids: Aids) -> Self:
        """The method as it is run with this teacher."""
        return self

    @property
    def prepares(self) -> bool:
        """Whether a round must wait for `prepare`."""
        return type(self).prepare is not Method.prepare

    def first_policy(self, trainer: "LearnerTrainer", seed: int) -> Policy | None:
        """The policy that drives round 1. With None, round 1 is a demonstration."""
        return None

    def prepare(
        self, policy: Policy, dataset: Dataset, teaching: TeachingConfig, seed: int, report: Report
    ) -> Any:
        """Slow work that a round needs before it starts. The window has the trainer do it."""
        return None

    def is_finished(self, plan: Any) -> bool:
        """Whether the plan found nothing left to teach, so that the window stops and says so."""
        return False

    @abstractmethod
    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """Each is asked for once the one before is over. If time is left, this is called again."""

    def carry_on(self, run: Run, context: RoundContext) -> None:
        """A new round has begun under a run that did not stop for training."""
        if run.policy and context.policy:
            run.policy = context.policy.on(run.world.track)

    def update(
        self, trainer: "LearnerTrainer", dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> "Update":
        """The next policy. By default it is fitted to all labels so far."""
        return trainer.fit(dataset, teaching, report)
