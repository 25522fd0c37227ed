"""DAgger (Ross, Gordon and Bagnell, 2011): the policy drives, and the teacher labels its states.

In whole laps a person labels each hazard only three or four times in three minutes, which is too
little for their noisy keys. So with a keyboard teacher the runs start just before the policy's
troubles. With `expert`, `--plain` or `--whole-laps` they are whole laps, as in the paper.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal, Self

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Expert, Teacher
from corrigo.learn.data.aids import PLAIN, Aids
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.base import Episode, PlayMode, RoundContext
from corrigo.learn.methods.clips import SET_SIZE, ClipMethod, clips
from corrigo.run.control import BetaMixture
from corrigo.run.foresight import Foresight
from corrigo.run.loop import Run
from corrigo.store.settings import Settings
from corrigo.world.physics import World
from corrigo.world.state import State


@dataclass(frozen=True)
class DAgger(ClipMethod):
    name = "dagger"
    recorded_as = "dagger"
    play: ClassVar[PlayMode | None] = PlayMode(
        "dagger",
        "Classic DAgger",
        "it {drives}, you advise",
        "The learner keeps control. Press what you would press if you were to {drive}. "
        "The orange path shows your label.",
        (("← → ↑ ↓", "label"), ("hold", "teach it to go straight"), ("E", "erase 5 s")),
    )

    beta: float = 0.0
    """The teacher's share of the driving in the first round of DAgger."""
    beta_decay: float = 0.5
    """Each further round multiplies that share by this."""
    speed: float = 1.0
    """Below 1 the game runs in slow motion."""
    start: Literal["clone", "random"] = "clone"
    """The policy that drives first: the clone of a demonstration, or random weights."""

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(beta=settings.beta, speed=settings.dagger_speed, whole_laps=settings.whole_laps)

    def first_policy(self, trainer: LearnerTrainer, seed: int) -> Policy | None:
        return trainer.random_policy(seed) if self.start == "random" else None

    def suited_to(self, teacher: Teacher, aids: Aids) -> Self:
        textbook = isinstance(teacher, Expert) or aids == PLAIN
        return replace(self, whole_laps=True) if textbook else self

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        first, found = context.sets_begun * SET_SIZE, context.plan.troubles if context.plan else ()
        troubles = list(itertools.islice(itertools.cycle(found), first, first + SET_SIZE))
        yield from clips(context, troubles, partial(self._run, context))
        for world, start, seconds in () if troubles else context.turns():
            yield Episode(self._run(context, world, start), seconds)

    def _run(self, context: RoundContext, world: World, start: State) -> Run:
        run = context.run(world, start, BetaMixture(self._beta(context), start.seed), "label")
        run.speed = self.speed
        # An expert labels every state, and so needs no warning of trouble.
        run.foresight = None if isinstance(context.teacher, Expert) else Foresight(world)
        return run

    def carry_on(self, run: Run, context: RoundContext) -> None:
        super().carry_on(run, context)
        run.rule = BetaMixture(self._beta(context), context.next_seed())

    def _beta(self, context: RoundContext) -> float:
        """It has decayed once for each round of this method since the last of any other."""
        rounds = context.learner.rounds[0 if self.start == "random" else 1 :]
        in_a_row = itertools.takewhile(lambda round_: round_.method == self.name, reversed(rounds))
        return self.beta * self.beta_decay ** len(list(in_a_row))
