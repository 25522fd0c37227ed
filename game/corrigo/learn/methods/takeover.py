"""HG-DAgger (Kelly and others, 2019): the policy drives until the teacher steps in.

A good learner seldom errs, so watching whole laps gives few corrections. The game therefore cuts
from one of the learner's troubles to the next, and warns the teacher about two seconds ahead.
A clip that ends in a failure is not copied, and is followed by a drill at the same place.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

from corrigo.learn.data.rules import CORRECTIONS, LabelRule
from corrigo.learn.methods.base import Episode, PlayMode, RoundContext
from corrigo.learn.methods.clips import SET_SIZE, ClipMethod, clips
from corrigo.learn.methods.drill import drill
from corrigo.run.control import Intervention
from corrigo.run.loop import Run
from corrigo.run.prediction import PredictedRollout
from corrigo.store.settings import Settings
from corrigo.world.physics import World
from corrigo.world.state import State

ANOTHER_GO = "Another go. At GO, you bring it through."


@dataclass(frozen=True)
class Takeover(ClipMethod):
    name = "takeover"
    full_name = "HG-DAgger (Correct)"
    labels: ClassVar[LabelRule | None] = CORRECTIONS
    rewinds = warns = True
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

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(rewind=settings.rewind_on_failure, whole_laps=settings.whole_laps)

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """The next set of troubles. Once none is left, the learner drives on without cuts."""
        needed, first = context.plan.needed if context.plan else [], context.sets_begun * SET_SIZE
        troubles = needed[first : first + SET_SIZE]
        if context.is_superseded and not troubles:
            troubles = needed[:SET_SIZE]
        shown = clips(context, troubles, partial(self._run, context))
        for trouble, clip in zip(troubles, shown, strict=True):
            yield clip
            if clip.failed:
                yield from drill(context, trouble, clip.title, ANOTHER_GO)
        for world, start, seconds in () if troubles else context.turns():
            lap_end_m = math.inf if self.whole_laps else start.progress + world.track.length
            yield Episode(self._run(context, world, start), seconds, past_m=lap_end_m)

    def carry_on(self, episode: Episode, context: RoundContext) -> bool:
        """Once there are troubles again, a whole lap ends as soon as the teacher lets go."""
        if not episode.title and context.plan and context.plan.needed:
            episode.past_m = -math.inf
        return super().carry_on(episode, context)

    def _run(self, context: RoundContext, world: World, start: State) -> Run:
        rule, prediction = Intervention(), PredictedRollout(world)
        return context.run(world, start, rule, rewinds_failures=self.rewind, prediction=prediction)
