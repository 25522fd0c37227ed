"""HG-DAgger (Kelly and others, 2019): the policy drives until the teacher steps in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.run.control import Intervention
from corrigo.store.settings import Settings


@dataclass(frozen=True)
class Takeover(Method):
    name = "takeover"
    recorded_as = "correct"
    rewinds = True
    play = PlayMode(
        "correct",
        "Correct",
        "it {drives}, you step in",
        "The learner {drives}. When it strays or its path turns red, bring it back: "
        "that teaches it. It retrains after every lap.",
        (("← → ↑ ↓", "take over"), ("rewind", "rewind"), ("E", "erase 5 s")),
    )

    rewind: bool = False
    """A failure winds the run back, and gives the teacher control."""
    axes: int = 2
    """With 1 the teacher can take only the steering."""

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(rewind=settings.rewind_on_failure)

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        for world, start, seconds in context.turns():
            run = context.run(world, start, Intervention(self.axes), "correct")
            run.rewinds_failures = self.rewind
            yield Episode(run, seconds)
