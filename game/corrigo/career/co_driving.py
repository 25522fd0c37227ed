"""Being the co-driver: the race is a session of corrections, which a meter rations."""

from collections.abc import Iterator
from dataclasses import dataclass

from corrigo.drivers.driver import Input
from corrigo.learn.data.rules import CO_DRIVING
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.learn.methods.takeover import Takeover
from corrigo.run.control import Intervention
from corrigo.run.loop import Run
from corrigo.store.lines import Control
from corrigo.world.state import TICK_S

FULL_S, REFILL = 9.0, 0.25
"""The meter holds this much control, and gains this much a second while it is not in use.

In a race of a minute that comes to a third of the time.
"""
WORTH_USING_S = 1.0
"""Once it has run out, the keys do nothing until it holds this much again."""


class Meter(Intervention):
    """The person may step in at any moment, on either axis, for as long as the meter lasts."""

    def __init__(self) -> None:
        super().__init__()
        self.left_s, self.is_empty = FULL_S, False

    def __call__(self, given: Input) -> Control:
        control = super().__call__(Input() if self.is_empty else given)
        spent = -TICK_S if max(control) == 1 and not self.is_empty else REFILL * TICK_S
        self.left_s = min(max(self.left_s + spent, 0.0), FULL_S)
        self.is_empty = self.left_s < (WORTH_USING_S if self.is_empty else TICK_S)
        return control


@dataclass(frozen=True)
class CoDriving(Method):
    """Its one episode is the player's run in a race. What is corrected is learnt afterwards."""

    name = Takeover.name
    labels = CO_DRIVING
    play = Takeover.play
    fits_each_lap = False

    run: Run | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """The trainer's process has no use for the run."""
        return CoDriving, ()

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        if self.run and not context.sets_begun:
            yield Episode(self.run, title="Race")
