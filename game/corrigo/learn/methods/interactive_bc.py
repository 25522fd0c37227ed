"""DAgger without its aggregation, which shows why the earlier rounds must be kept."""

from dataclasses import dataclass

from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.dagger import DAgger
from corrigo.run.exam import Report


@dataclass(frozen=True)
class InteractiveCloning(DAgger):
    name = "interactive-bc"
    full_name = "Cloning of the newest round only"
    play = None

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        return trainer.supervised(trainer.unlearnt(dataset), teaching, report)
