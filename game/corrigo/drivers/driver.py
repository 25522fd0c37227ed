"""The two seams that the tick calls, and the simplest driver."""

from typing import NamedTuple, Protocol

from corrigo.store.lines import Line, Tick
from corrigo.world.state import NEUTRAL, Action, State


class Driver(Protocol):
    """Proposes an action."""

    def act(self, state: State) -> Action: ...


class Input(NamedTuple):
    """A teacher's raw input. `hold` claims both axes, so that zero means "straight on"."""

    action: Action = NEUTRAL
    hold: bool = False


class Teacher(Protocol):
    """A driver whose input becomes labels. `last` tells it what it had control of."""

    def respond(self, state: State, last: Tick | None) -> Input: ...

    def hear(self, line: Line) -> None:
        """Each fact of the run, such as a rewind or a call for help."""


class Held:
    """A driver that does what it was last told."""

    action: Action = NEUTRAL

    def act(self, state: State) -> Action:
        return self.action
