"""Clips: short runs in which the policy drives into one of its troubles again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from corrigo.drivers.policy import Policy
from corrigo.learn.analysis.troubles import Practice, Trouble, practise
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.run.exam import Report
from corrigo.run.loop import Run
from corrigo.world.physics import World
from corrigo.world.state import State

SET_SIZE = 8
BEFORE_S, AFTER_S = 3.0, 0.5
LONGEST_S = 6.0
"""A clip goes on while the teacher is still correcting, for at most this much game time."""


@dataclass(frozen=True, kw_only=True)
class ClipMethod(Method):
    """A method that can cut to the policy's troubles, which the policy first practises to find."""

    whole_laps: bool = False
    """The learner drives lap after lap, with no cuts."""

    @property
    def prepares(self) -> bool:
        return not self.whole_laps

    def prepare(
        self, policy: Policy, dataset: Dataset, teaching: TeachingConfig, seed: int, report: Report
    ) -> Practice | None:
        return practise(policy, dataset, teaching, seed, report) if self.prepares else None


def clips(
    context: RoundContext, troubles: Sequence[Trouble], make_run: Callable[[World, State], Run]
) -> Iterator[Episode]:
    for number, trouble in enumerate(troubles, 1):
        run = make_run(context.world(trouble.track), trouble.before(BEFORE_S))
        yield Episode(
            run,
            LONGEST_S * (1 + run.rewinds_failures) / run.speed,
            ends_at_failure=not run.rewinds_failures,
            title=f"Trouble {number} of {len(troubles)}",
            caption=trouble.caption,
            past_m=trouble.past_m(AFTER_S),
        )
