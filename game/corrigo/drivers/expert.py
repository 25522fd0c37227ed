"""`expert`: each vehicle's analog controller, and the teacher made of it."""

from functools import lru_cache
from typing import Protocol

from corrigo.drivers.car_expert import CarExpert
from corrigo.drivers.driver import Driver, Input
from corrigo.drivers.pace import SpeedPlan
from corrigo.drivers.quad_expert import QuadExpert
from corrigo.store.lines import Line, Tick
from corrigo.tracks.track import Track
from corrigo.world.car import Car
from corrigo.world.state import Action, State
from corrigo.world.vehicles import Vehicle


class Controller(Protocol):
    """A driver with no memory, which follows a speed plan."""

    plan: SpeedPlan

    def act(self, state: State) -> Action: ...

    def offset_at(self, state: State, progress: float) -> float:
        """Where across the track it wants to be at `progress`."""


@lru_cache(maxsize=32)
def controller(track: Track, vehicle: Vehicle, effort: float = 1.0) -> Controller:
    """The vehicle's own controller. `effort` scales its speed."""
    if isinstance(vehicle, Car):
        return CarExpert(track, vehicle, effort)
    return QuadExpert(track, vehicle, effort)


class Expert:
    """Answers at once, on both axes, at every tick."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self.seen: State | None = None

    def respond(self, state: State, last: Tick | None) -> Input:
        self.seen = state
        return Input(self._driver.act(state), hold=True)

    def hear(self, line: Line) -> None:
        """It has no memory."""
