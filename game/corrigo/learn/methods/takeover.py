"""HG-DAgger (Kelly and others, 2019): the policy drives until the teacher steps in.

A good learner seldom errs, so watching whole laps gives few corrections. The game therefore cuts
from one of the learner's troubles to the next, and warns the teacher about two seconds ahead.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from corrigo.drivers.policy import Policy
from corrigo.learn.analysis.troubles import Practice, practise
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.learn.methods.clips import SET_SIZE, clips
from corrigo.run.control import Intervention
from corrigo.run.exam import Report
from corrigo.run.foresight import Foresight
from corrigo.run.loop import Run
from corrigo.store.settings import Settings
from corrigo.world.physics import World
from corrigo.world.state import State


@dataclass(frozen=True)
class Takeover(Method):
    name = "takeover"
    recorded_as = "correct"
    rewinds = True
    play = PlayMode(
        "correct",
        "Correct",
        "it {drives}, you step in",
        "The learner {drives}. When its path turns red, bring it through with the arrows: "
        "that teaches it.",
        (("← → ↑ ↓", "step in"), ("rewind", "rewind"), ("E", "erase 5 s")),
    )

    rewind: bool = False
    """A failure winds the run back, and gives the teacher control."""
    whole_laps: bool = False
    """The learner drives lap after lap, with no cuts."""

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(settings.rewind_on_failure, settings.whole_laps)

    @property
    def prepares(self) -> bool:
        return not self.whole_laps

    def prepare(
        self, policy: Policy, dataset: Dataset, teaching: TeachingConfig, seed: int, report: Report
    ) -> Practice | None:
        return practise(policy, dataset, teaching.tracks, seed, report) if self.prepares else None

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """The next set of troubles. Once none is left, the learner drives on without cuts."""
        first = context.sets_begun * SET_SIZE
        troubles = context.plan.needed[first : first + SET_SIZE] if context.plan else []
        yield from clips(context, troubles, partial(self._run, context))
        for world, start, seconds in () if troubles else context.turns():
            lap_end_m = math.inf if self.whole_laps else start.progress + world.track.length
            yield Episode(self._run(context, world, start), seconds, past_m=lap_end_m)

    def _run(self, context: RoundContext, world: World, start: State) -> Run:
        run = context.run(world, start, Intervention(), "correct")
        run.rewinds_failures, run.foresight = self.rewind, Foresight(world)
        return run
