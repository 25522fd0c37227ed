"""What the tick asks of those who drive."""

from typing import NamedTuple, Protocol

from corrigo.world.state import NEUTRAL, Action, State


class Driver(Protocol):
    """Proposes an action for each state."""

    def act(self, state: State) -> Action: ...


def reset(driver: Driver) -> None:
    """Tell a driver that has memory that the vehicle has been moved."""
    getattr(driver, "reset", lambda: None)()


def fork(driver: Driver) -> Driver | None:
    """A driver that goes on as this one would and leaves its memory alone, if there can be one."""
    forked: Driver | None = getattr(driver, "fork", lambda: driver)()
    return forked


class Input(NamedTuple):
    """A teacher's raw input. `hold` is Space: it claims both axes, so zero means "straight on"."""

    action: Action = NEUTRAL
    hold: bool = False


class Cues(NamedTuple):
    """What the screen tells a person, and so all that a scripted teacher is told."""

    in_control: bool = False
    """The teacher had a share of the steering in the last tick."""
    warned: bool = False
    """The learner's path is red, or it is calling for help."""
    game_speed: float = 1.0


class InputSource(Protocol):
    """A teacher within one run. Its input becomes labels."""

    def respond(self, state: State, cues: Cues) -> Input: ...

    def reset(self) -> None:
        """The vehicle has been moved, by a respawn or a rewind."""


class Held:
    """A driver that repeats the action that it was last given."""

    action: Action = NEUTRAL

    def act(self, state: State) -> Action:
        return self.action
