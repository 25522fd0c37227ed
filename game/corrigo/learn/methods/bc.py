"""Behaviour cloning (Pomerleau, "ALVINN", 1988): the teacher drives, and the policy copies.

The labels cover only the states that the teacher reaches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import DEMONSTRATIONS, LabelRule
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.names import METHODS
from corrigo.run.control import teacher_drives
from corrigo.run.exam import Report
from corrigo.store.learners.learner import EDIT, Learner


@dataclass(frozen=True)
class BehaviourCloning(Method):
    name = "bc"
    full_name = "Behaviour cloning"
    labels: ClassVar[LabelRule | None] = DEMONSTRATIONS
    needs_policy = False
    rewinds = True
    play: ClassVar[PlayMode | None] = PlayMode(
        "record",
        "Record",
        "{drive} a lap for it to copy",
        "{how} The learner will copy your lap, so clean beats fast.",
        (("← →", "{steer}"), ("↑ ↓", "{up_down}"), ("rewind", "rewind"), ("E", "erase 5 s"),
         ("B", "back on track")),
        then="correct",
    )  # fmt: skip

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        for world, start, seconds in context.turns():
            yield Episode(context.run(world, start, teacher_drives), seconds)


@dataclass(frozen=True)
class Editing(BehaviourCloning):
    """Retraining after a recording was dropped, restored or erased. It collects nothing."""

    name = EDIT

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        refuse_if_fitted_by_user(trainer.learner)
        return super().update(trainer, dataset, teaching, report)


def built_in(name: str) -> type[Method] | None:
    """The method that a round stores under this name, or None if that is a user's own."""
    if name in METHODS:
        return METHODS[name]
    return Editing if name == Editing.name else None


def refuse_if_fitted_by_user(learner: Learner) -> None:
    """A learner's file only names a user's method, because opening a file must never run code."""
    for last in learner.rounds[-1:]:
        if last.recipe and not built_in(last.method):
            raise UserError(
                f"Its last round was fitted by your own method {last.method}. To retrain it, "
                f"give `edit` that method, as in --method module:{last.method}."
            )
