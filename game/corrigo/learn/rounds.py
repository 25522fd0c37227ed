"""Teaching in rounds. `teach` is DAgger's loop, and every other method's too.

The window cannot wait in a loop, so `learn/live.py` has its trainer take these same steps as jobs.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.session import Session
from corrigo.run.exam import Report, silent
from corrigo.store.learners.learner import Round

Stages = Callable[[str], Report]
"""Given the name of the next stage of some work, it gives the report for that stage."""


def no_stages(title: str) -> Report:
    return silent


def teach(
    trainer: LearnerTrainer, teacher: Teacher, teaching: TeachingConfig, stage: Stages = no_stages
) -> None:
    """Go on from the learner's last round until it has `teaching.rounds`."""
    teaching = replace(teaching, method=teaching.method.suited_to(teacher, teaching.aids))
    dataset = trainer.dataset()  # D: empty, for a new learner.
    session = Session(trainer.store, teacher, teaching, dataset)
    trainer.examine(teaching, stage("Exam"))
    for i in range(len(trainer.store.read().rounds) + 1, teaching.rounds + 1):
        # 1. Take the newest policy. Round 1 has none, so it is a demonstration.
        policy = trainer.newest_policy() or teaching.method.first_policy(trainer, teaching.seed)
        plan = prepare(policy, dataset, teaching, i, stage(f"Round {i}: practising"))
        # 2. Run it, and have the teacher label the states that it visits.
        recordings = session.collect(
            trainer.store.read(), policy, plan, stage(f"Round {i}: collecting")
        )
        # 3. Aggregate: D becomes the union of D and the new labels.
        dataset += trainer.read(recordings)
        # 4. Fit the next policy to D.
        fit(trainer, dataset, teaching, stage(f"Round {i}: training"))
        # 5. Examine it. The best policy on validation is the learner's default.
        trainer.examine(teaching, stage(f"Round {i}: exam"))


def prepare(
    policy: Policy | None, dataset: Dataset, teaching: TeachingConfig, number: int, report: Report
) -> Any:
    """What the method needs before round `number`, such as the places to drill."""
    seed = teaching.seed_for(number, 0, 0)
    return teaching.method.prepare(policy, dataset, teaching, seed, report) if policy else None


def fit(
    trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
) -> Round:
    method = teaching.method
    return trainer.keep(method.update(trainer, dataset, teaching, report), dataset, method.name)


def fit_if_changed(
    trainer: LearnerTrainer, teaching: TeachingConfig, report: Report
) -> Round | None:
    """Steps 3 and 4, for recordings that joined the learner as they were driven."""
    dataset = trainer.dataset()
    return fit(trainer, dataset, teaching, report) if trainer.has_changed(dataset) else None


def read_ahead(trainer: LearnerTrainer, teaching: TeachingConfig, report: Report) -> None:
    """Sense what has been driven so far, so that only the fitting is left when the lap ends."""
    with suppress(UserError, OSError):
        trainer.dataset().samples(teaching.aids)


def prepare_next(
    trainer: LearnerTrainer, teaching: TeachingConfig, pinned: Round | None, report: Report
) -> tuple[int, Any]:
    """Step 1 for the learner as it is on disk. Gives the round that is to drive, and the plan."""
    learner = trainer.store.read()
    round_ = pinned or learner.newest
    if round_ is None:
        return 0, None
    policy, number = load_policy(trainer.store, round_), len(learner.rounds) + 1
    return round_.round, prepare(policy, trainer.dataset(), teaching, number, report)
