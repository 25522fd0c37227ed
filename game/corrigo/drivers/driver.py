"""What the tick asks of those who drive."""

from operator import attrgetter
from typing import NamedTuple, Protocol

from corrigo.tracks.track import Track
from corrigo.world.state import NEUTRAL, Action, Other, State

SIGHT_M = 60.0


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
    vehicles: tuple[Other, ...] = ()
    """The other vehicles in sight, in driving order."""


def vehicles_near(track: Track, state: State) -> tuple[Other, ...]:
    """Those within 60 m times the track's size, either way, in driving order."""
    if not state.others:
        return ()
    sight_m = SIGHT_M * track.size
    near = (each for each in state.others if abs(each.progress - state.progress) < sight_m)
    return tuple(sorted(near, key=attrgetter("progress")))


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
