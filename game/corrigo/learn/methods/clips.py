"""Clips: short runs in which the policy drives into one of its troubles again."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Teacher
from corrigo.learn.analysis.troubles import PASSING_S, Trouble, TroubleSearch, search_for_troubles
from corrigo.learn.config import TeachingConfig
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.learn.pupil import Pupil
from corrigo.run.exam import Report
from corrigo.run.loop import Run
from corrigo.store.learners.recipe import Recipe
from corrigo.world.physics import World
from corrigo.world.state import State

SET_SIZE = 8
BEFORE_S, AFTER_S = 3.0, 0.5
LONGEST_S = 6.0
"""A clip goes on while the teacher is still correcting, for at most this much game time."""


@dataclass(frozen=True, kw_only=True)
class ClipMethod(Method):
    """A method that can cut to the policy's troubles, which are first searched for."""

    whole_laps: bool = False
    """The learner drives lap after lap, with no cuts."""

    @property
    def prepares(self) -> bool:
        return not self.whole_laps

    def suited_to(self, teacher: Teacher, recipe: Recipe) -> Self:
        """A plain course drives whole laps, because the textbook algorithms have no clips."""
        return replace(self, whole_laps=True) if recipe.is_plain else self

    def prepare(
        self, policy: Policy, pupil: Pupil, teaching: TeachingConfig, seed: int, report: Report
    ) -> TroubleSearch:
        return search_for_troubles(policy, pupil.learner, teaching, seed, report)


def next_set(context: RoundContext, troubles: Sequence[Trouble], size: int) -> list[Trouble]:
    """The troubles whose turn it is. After the last, the first comes again."""
    first = context.sets_begun * size
    return list(itertools.islice(itertools.cycle(troubles), first, first + size))


def clips(
    context: RoundContext, troubles: Sequence[Trouble], make_run: Callable[[World, State], Run]
) -> Iterator[Episode]:
    for number, trouble in enumerate(troubles, 1):
        run = make_run(context.world(trouble.track), trouble.before(BEFORE_S))
        longest_s = 2 * LONGEST_S if run.rewinds_failures else LONGEST_S
        longest_s += PASSING_S if trouble.is_encounter else 0.0
        yield Episode(
            run,
            longest_s / run.speed,
            ends_at_failure=not run.rewinds_failures,
            title=f"Trouble {number} of {len(troubles)}",
            caption=trouble.caption,
            past_m=trouble.past_m(AFTER_S),
        )
