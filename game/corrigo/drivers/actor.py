"""Whatever maps an observation to an action: a policy, a mixture of them, or a user's function."""

import math
import pkgutil
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from corrigo.errors import UserError
from corrigo.store.design import Design
from corrigo.tracks.track import Track
from corrigo.world.sensors import Observation, Packed, observe, packed
from corrigo.world.state import Action, State, clip


class Actor(ABC):
    design: Design

    @abstractmethod
    def __call__(self, observation: Observation) -> Action: ...

    def actions(self, batch: Observation) -> list[Action]:
        return [self(Observation(*row)) for row in zip(*batch, strict=True)]

    def at(self, state: State) -> "Actor":
        """Who acts in this state."""
        return self

    def on(self, track: Track) -> "ActorDriver":
        return ActorDriver(self, track)


@dataclass(frozen=True)
class ActorDriver:
    """An actor looking at one track through its sensor."""

    actor: Actor
    track: Track

    def observe(self, state: State) -> Observation:
        design = self.actor.design
        return observe(design.sensor, self.track, design.vehicle, state)

    def act(self, state: State) -> Action:
        return self.actor.at(state)(self.observe(state))


class Lottery(Actor):
    """SMILe's mixture. One member is drawn at each step: it is not an average.

    In a run the state fixes the draw, so that the run can be repeated.
    """

    def __init__(self, members: Sequence[Actor], shares: Sequence[float]) -> None:
        self.design, self._members, self._shares = members[0].design, members, shares
        self._rng = random.Random(0)

    def __call__(self, observation: Observation) -> Action:
        return self._rng.choices(self._members, self._shares)[0](observation)

    def at(self, state: State) -> Actor:
        rng = random.Random(state.seed * 1_000_003 + state.clock)
        return rng.choices(self._members, self._shares)[0].at(state)


class Function(Actor):
    """Somebody's own."""

    def __init__(self, design: Design, function: Callable[[Packed], ArrayLike]) -> None:
        self.design, self._function = design, function

    def __call__(self, observation: Observation) -> Action:
        return as_action(self._function(packed(observation)))


def as_action(given: ArrayLike) -> Action:
    try:
        steering, throttle = np.asarray(given, float).reshape(2).tolist()
    except (TypeError, ValueError):
        steering = throttle = math.nan
    if not math.isfinite(steering + throttle):
        raise UserError(f"An action is two numbers, steering and throttle, and not {given!r}.")
    return clip(steering), clip(throttle)


def import_function(typed: str, design: Design) -> Function:
    """`module:function`. The module is sought in the current folder first."""
    module, _, name = typed.rpartition(":")
    sys.path.insert(0, str(Path.cwd()))
    try:
        function = pkgutil.resolve_name(f"{module.removesuffix('.py')}:{name}")
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise UserError(f"'{typed}' cannot be loaded as module:function ({error}).") from None
    if not callable(function):
        raise UserError(f"'{typed}' is not a function.")
    return Function(design, function)
