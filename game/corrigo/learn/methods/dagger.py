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

from corrigo.drivers.teachers import Expert, Teacher
from corrigo.learn.data.rules import ADVICE
from corrigo.learn.methods.base import Episode, PlayMode, RoundContext
from corrigo.learn.methods.clips import SET_SIZE, ClipMethod, clips, next_set
from corrigo.run.control import BetaMixture
from corrigo.run.loop import Run
from corrigo.run.prediction import PredictedRollout
from corrigo.store.learners.recipe import Recipe
from corrigo.store.settings import Settings
from corrigo.world.physics import World
from corrigo.world.state import State


@dataclass(frozen=True)
class DAgger(ClipMethod):
    name = "dagger"
    full_name = "DAgger"
    labels = ADVICE
    play: ClassVar[PlayMode | None] = PlayMode(
        "dagger",
        "Advise",
        "it only listens to your keys",
        "The learner keeps control. Press what you would press if you were to {drive}. "
        "The orange path shows your advice.",
        (("← → ↑ ↓", "advise"), ("hold", "teach it to go straight"), ("E", "erase 5 s")),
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

    @property
    def starts_at_random(self) -> bool:
        return self.start == "random"

    def suited_to(self, teacher: Teacher, recipe: Recipe) -> Self:
        suited = super().suited_to(teacher, recipe)
        return replace(suited, whole_laps=True) if isinstance(teacher, Expert) else suited

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        troubles = next_set(context, context.plan.troubles if context.plan else (), SET_SIZE)
        yield from clips(context, troubles, partial(self._run, context))
        for world, start, seconds in () if troubles else context.turns():
            yield Episode(self._run(context, world, start), seconds)

    def _run(self, context: RoundContext, world: World, start: State) -> Run:
        # An expert labels every state, and so needs no warning of trouble.
        prediction = None if isinstance(context.teacher, Expert) else PredictedRollout(world)
        rule = BetaMixture(self._beta(context), start.seed)
        return context.run(world, start, rule, speed=self.speed, prediction=prediction)

    def carry_on(self, episode: Episode, context: RoundContext) -> bool:
        if takes_over := super().carry_on(episode, context):
            episode.run.rule = BetaMixture(self._beta(context), context.next_seed())
        return takes_over

    def _beta(self, context: RoundContext) -> float:
        """Beta, decayed once for each round of this method since the last round of any other."""
        rounds = context.learner.rounds[0 if self.starts_at_random else 1 :]
        in_a_row = itertools.takewhile(lambda round_: round_.method == self.name, reversed(rounds))
        return self.beta * self.beta_decay ** len(list(in_a_row))
