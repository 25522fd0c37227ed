"""Feature matching (after Abbeel and Ng, 2004): imitation from the teacher's states alone.

The learner practises until the means of some features of its states are the teacher's.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.run.exam import Report

if TYPE_CHECKING:
    from corrigo.learn.training.matching import Features


EVERY_STATE = 3


@dataclass(frozen=True)
class FeatureMatching(BehaviourCloning):
    name = "feature-matching"
    full_name = "Feature matching"
    play = None

    round_steps: int = 200_000
    """Ticks of the simulator that the learner practises for in a round."""

    def features(self, seed: int) -> Features:
        from corrigo.learn.training.matching import Moments

        return Moments()

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        """Learn from the teacher's states, less any that were erased, and not from actions."""
        from corrigo.learn.training.matching import match

        learner = trainer.learner
        newest, seed = learner.newest, teaching.seed_for(len(learner.rounds))
        module = trainer.new_module(seed)
        module.scale_to(dataset.samples().seen)
        # Practice trains a module that does not turn its view, so aligned weights are no start.
        weights = trainer.store.weights(newest) if newest else {}
        if goes_on := weights.keys() == module.weights().keys():
            module.load(weights)
        shown, features = dataset.teacher_states()[::EVERY_STATE], self.features(seed)
        varied = teaching.recipe.randomization
        match(module, shown, features, varied, self.round_steps, seed, report)
        update = trainer.trained(module.weights(), dataset)
        return replace(update, uses_labels=False, builds_on=[newest] if newest and goes_on else [])
