"""SMILe (Ross and Bagnell, 2010): each round adds a policy to a mixture with the teacher."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import ADVICE
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.run.control import BetaMixture
from corrigo.run.exam import Report
from corrigo.world.state import TICK_S

ALPHA = 0.1


@dataclass(frozen=True)
class Smile(Method):
    name = "smile"
    full_name = "SMILe"
    labels = ADVICE

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """After n policies the teacher keeps a share (1-a)^n, which is drawn at every tick."""
        share = (1 - ALPHA) ** len(context.learner.rounds)
        for world, start, seconds in context.turns():
            rule = BetaMixture(share, start.seed, TICK_S)
            yield Episode(context.run(world, start, rule), seconds)

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        """Policy n learns from round n alone, and has the weight a(1-a)^(n-1), renormalised."""
        earlier = trainer.learner.rounds
        weights = [(1 - ALPHA) ** n for n in range(len(earlier) + 1)]
        update = trainer.supervised(trainer.unlearnt(dataset), teaching, report)
        mixture = tuple(weight / sum(weights) for weight in weights)
        return replace(update, mixture=mixture, builds_on=earlier)
