"""Teaching in rounds. `teach` is DAgger's loop, and every other method's too.

It only says which step comes next. `Course` takes each step, inline or in the trainer's process.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from corrigo.learn.config import TeachingConfig
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.pupil import Pupil
from corrigo.run.exam import Report
from corrigo.store.learners.learner import Round


class CourseState(Enum):
    """The states of a course. Each value is what a person is told in that state."""

    PREPARE = "Looking for its troubles"
    COLLECT = "Collecting"
    FIT = "Learning"
    EXAMINE = "Finding its best round"
    DONE = "Done"


def teach(goes_on: Callable[[], bool]) -> Iterator[CourseState]:
    """The dataset D is empty for a new learner. Round 1 has no policy, so it is a demonstration."""
    while True:
        # 1. Take the newest policy, and find what the method needs, such as where the policy fails.
        yield CourseState.PREPARE
        # 2. Run the policy, and have the teacher label the states that it visits.
        yield CourseState.COLLECT
        # 3. Aggregate: D becomes the union of D and the new labels. Fit the next policy to D.
        yield CourseState.FIT
        # 4. Examine that policy. The best on validation is the learner's default.
        yield CourseState.EXAMINE
        if not goes_on():
            yield CourseState.DONE


class Preparation(NamedTuple):
    round: Round | None
    """The round that is to drive."""
    plan: Any


def prepare(
    pupil: Pupil, teaching: TeachingConfig, pinned: Round | None, report: Report
) -> Preparation:
    learner = pupil.learner
    round_, seed = pinned or learner.newest, teaching.seed_for(len(learner.rounds) + 1, 0, 0)
    policy = pupil.policy(round_, teaching)
    assert policy
    return Preparation(round_, teaching.method.prepare(policy, pupil, teaching, seed, report))


def fit(
    trainer: LearnerTrainer,
    teaching: TeachingConfig,
    joined: int | None,
    fresh: Sequence[Path],
    report: Report,
) -> Round | None:
    """Fit the learner's first `joined` recordings, and the `fresh` ones that have yet to join it.

    An open-ended course gains no round unless its labels have changed.
    """
    dataset = trainer.dataset(teaching, joined, fresh)
    if teaching.rounds is None and not trainer.has_changed(dataset):
        return None
    update = (teaching.fitter or teaching.method).update(trainer, dataset, teaching, report)
    return trainer.keep(update, dataset, teaching)
