"""Feature matching (after Abbeel and Ng, 2004): imitation from the teacher's states alone.

The learner practises until the means of some features of its states are the teacher's.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from corrigo.drivers.graph import is_aligned
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.run.exam import Report
from corrigo.store.recording import Recording

if TYPE_CHECKING:
    from corrigo.learn.training.matching import Features


EVERY_STATE = 3


@dataclass(frozen=True)
class FeatureMatching(BehaviourCloning):
    name = "feature-matching"
    play = None

    round_steps: int = 200_000
    """Ticks of the simulator that the learner practises for in a round."""

    def features(self, seed: int) -> "Features":
        from corrigo.learn.training.matching import Moments

        return Moments()

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        """It uses where the teacher drove and took nothing back, and none of their actions."""
        from corrigo.learn.training.matching import match

        visits = [
            (each.track, tick.state)
            for each in dataset
            for tick, kept in zip(
                Recording(each.recording.path).ticks(), each.labels.labelled(), strict=False
            )
            if kept and min(tick.control) == 1
        ]
        learner = trainer.store.read()
        newest, seed = learner.newest, teaching.seed_for(len(learner.rounds))
        module = trainer.new_module(seed)
        module.scale_to(dataset.samples().seen)
        # Practice trains a module that does not turn its view, so aligned weights are no start.
        if newest and not is_aligned(weights := trainer.store.weights(newest)):
            module.load(weights)
        features, graph = self.features(seed), trainer.graph
        match(module, graph, visits[::EVERY_STATE], features, self.round_steps, seed, report)
        return Update(module.weights(), uses_labels=False)
