"""What a teaching method is.

A method says where runs start and who has control (`episodes`), which ticks get labels and how
much they weigh (`labels`), and how the policy is updated (`update`, or a user's `fit`). Its options
are its dataclass fields.
"""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from msgspec.structs import replace

from corrigo.drivers.own import guarded, seeded
from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Role, Teacher
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.arrays import Arrays, by_round
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import LabelRule
from corrigo.learn.pupil import Pupil
from corrigo.run.control import Rule
from corrigo.run.exam import Report
from corrigo.run.loop import Run
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.recipe import Recipe
from corrigo.store.settings import Settings
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Track
from corrigo.world.physics import World, world_of
from corrigo.world.state import TICK_S, State, ticks

if TYPE_CHECKING:
    from corrigo.learn.learner_trainer import LearnerTrainer, Update

MIN_TURN_S = 18.0
RANDOMIZED_TURN_S = 10.0

Starts = dict[TrackSpec, float | State]
"""For a track: the progress at which its last run stopped, or the very state to go on from."""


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
        helping = run.last and any(run.last.control) and run.rule.lets_teacher_step_in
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
    starts: Starts
    seeds: Iterator[int]
    """A counter, from which `next_seed` makes each seed."""
    sets_begun: int = 0
    """How often `episodes` has been called before in this round."""
    is_superseded: bool = False
    """Whether a newer round is being trained, so that these episodes only fill the time."""

    @property
    def number(self) -> int:
        return len(self.learner.rounds) + 1

    def next_seed(self) -> int:
        return self.teaching.seed_for(self.number, next(self.seeds))

    def world(self, track: Track) -> World:
        return world_of(track, self.learner.config.vehicle)

    def turns(self) -> Iterator[tuple[World, State, float]]:
        """The round's teacher time, shared between tracks: a world, a start and seconds for each.

        Many tracks take turns from round to round, so that no run is too short to get going.
        """
        teaching, tracks = self.teaching, self.teaching.tracks
        seconds, randomization = teaching.round_seconds, teaching.recipe.randomization
        if seconds == math.inf:
            turns = [(tracks[0], seconds)]
        else:
            count = min(len(tracks), int(seconds // MIN_TURN_S))
            count = int(seconds // RANDOMIZED_TURN_S) if randomization.by_run else count
            count = min(max(count, math.ceil(len(tracks) / (teaching.rounds or 1))), ticks(seconds))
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

    def run(
        self, world: World, start: State, rule: Rule, role: Role | None = None, **options: Any
    ) -> Run:
        """The teacher and any policy in one vehicle. The options are those of `Run`.

        `role` is what the teacher is asked to do, if that is not the method's usual request.
        """
        labels = self.teaching.method.labels if self.policy else None
        role = role or (labels.role if labels else "drive")
        return Run(
            world,
            start,
            rule,
            policy=self.policy.on(world.track) if self.policy else None,
            teacher=self.teacher.join(world, role, self.next_seed()),
            teacher_name=self.teacher.name,
            **options,
        )


@dataclass(frozen=True)
class Method(ABC):
    name: ClassVar[str]
    """A subclass that does not set this is known by its class's name."""
    full_name: ClassVar[str]
    """What a figure calls it. The default is its `name`."""
    labels: ClassVar[LabelRule | None]
    """How its input becomes labels, and how much they weigh. With None, nothing is recorded."""
    play: ClassVar[PlayMode | None] = None
    """How the window offers the method. With None, it does not."""
    needs_policy: ClassVar[bool] = True
    """Whether it can only begin once a demonstration has been cloned."""
    takes_input: ClassVar[bool] = True
    """Whether the teacher's keys do anything."""
    rewinds: ClassVar[bool] = False
    """Whether a person may wind the run back."""
    warns: ClassVar[bool] = False
    """Whether a person is told in words when the policy is heading for trouble."""
    trains_alone: ClassVar[bool] = False
    """Whether its rounds are made without a teacher, from the round before."""
    fits_each_lap: ClassVar[bool] = True
    """Whether the end of a lap ends a round, where rounds are not timed. That of a set does."""

    def __init_subclass__(cls) -> None:
        cls.name = cls.__dict__.get("name", cls.__name__)
        cls.full_name = cls.__dict__.get("full_name", cls.name)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """The method with the options that a person has set in the window."""
        return cls()

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        """The method with those of these options that it has."""
        return cls(
            **{x.name: options[x.name] for x in dataclasses.fields(cls) if x.name in options}
        )

    @property
    def options(self) -> dict[str, Any]:
        """Those of its options that a learner's file can hold."""
        values = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        return {key: x for key, x in values.items() if type(x) in (bool, int, float, str)}

    def suited_to(self, teacher: Teacher, recipe: Recipe) -> Self:
        """The method as it is run with this teacher and this recipe."""
        return self

    @property
    def prepares(self) -> bool:
        """Whether a round must wait for `prepare`."""
        return type(self).prepare is not Method.prepare

    @property
    def starts_at_random(self) -> bool:
        """Whether random weights drive round 1. Otherwise that is a demonstration."""
        return False

    def prepare(
        self, policy: Policy, pupil: Pupil, teaching: TeachingConfig, seed: int, report: Report
    ) -> Any:
        """Slow work that a round needs before it starts. The window has the trainer do it."""
        return None

    def is_finished(self, plan: Any) -> bool:
        """Whether the plan found nothing left to teach, so that the window stops and says so."""
        return False

    @abstractmethod
    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """One set of episodes, each asked for when the last ends. Sets follow while time lasts."""

    def carry_on(self, episode: Episode, context: RoundContext) -> bool:
        """A new round has begun during this episode. Give whether its policy takes over in it.

        A clip or a drill shows a trouble of the old policy, so the old policy finishes it.
        """
        if episode.title or not (episode.run.policy and context.policy):
            return False
        episode.run.policy = context.policy.on(episode.run.world.track)
        return True

    def fit(self, rounds: list[Arrays], seed: int) -> Any:
        """A user's method may give the next policy here, as a torch module. See docs/python.md."""
        raise NotImplementedError

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        """The next policy. By default it is fitted to all labels so far."""
        if type(self).fit is Method.fit:
            return trainer.supervised(dataset, teaching, report)
        learner, seed = trainer.learner, teaching.training_seed % 2**31
        rounds = by_round(dataset, map(learner.ticks_of, learner.rounds), teaching.recipe)
        with seeded(seed):
            module = guarded(self.fit, rounds, seed, whose="method")
        return trainer.exported(module, dataset)
