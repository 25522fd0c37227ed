"""Teachers: who gives the input that becomes labels, and how late they are."""

import pkgutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Protocol

from numpy.typing import ArrayLike

from corrigo.drivers.driver import Cues, Driver, Input, InputSource, reset
from corrigo.drivers.own import guarded, is_sb3, own_policy
from corrigo.drivers.players.intervention_gate import InterventionGate
from corrigo.drivers.players.road import Road
from corrigo.drivers.policy import Policy, as_action
from corrigo.errors import UserError, unknown
from corrigo.names import PLAYERS, REACTION_MS
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.lines import PERSON
from corrigo.world.physics import Controller, World
from corrigo.world.state import State

Role = Literal["drive", "correct", "label"]
"""What a teacher is asked to do: drive, step in when the learner errs, or only label."""
EXPERT = "expert"


@dataclass(frozen=True, kw_only=True)
class Teacher(ABC):
    name: str
    label_delay_ms: float
    """How late its answers are taken to be. Labels given while watching move this much earlier."""

    @abstractmethod
    def join(self, world: World, role: Role, seed: int) -> InputSource:
        """The teacher's input for one run."""

    @property
    def device(self) -> str:
        return "script"


@dataclass(frozen=True, kw_only=True)
class Expert(Teacher):
    """An analog teacher that answers at once: the vehicle's own expert, or a user's `policy`."""

    name: str = EXPERT
    label_delay_ms: float = 0.0
    policy: Policy | None = None

    def join(self, world: World, role: Role, seed: int) -> InputSource:
        gate = InterventionGate(Road(world))
        driver = self.policy.on(world.track) if self.policy else Controller(world)
        return _Analog(driver, gate if role == "correct" else None)


@dataclass(frozen=True)
class _Analog:
    """Claims both axes: always, or with `gate` only while it sees trouble."""

    driver: Driver
    gate: InterventionGate | None

    def respond(self, state: State, cues: Cues) -> Input:
        # A driver with memory must see every state, also while it only watches.
        action = self.driver.act(state)
        if self.gate and not self.gate.steps_in(state, cues.warned):
            return Input()
        return Input(action, hold=True)

    def reset(self) -> None:
        reset(self.driver)


class Player(Protocol):
    """The public interface of a keyboard player, which docs/python.md describes."""

    def __init__(self, track: Road, role: Role, seed: int) -> None: ...

    def press(self, state: State, cues: Cues) -> ArrayLike: ...


@dataclass(frozen=True, kw_only=True)
class SimulatedPlayer(Teacher):
    """A teacher whose presses count as a person's keys do. `make` is its class."""

    make: Callable[..., Player]
    label_delay_ms: float = REACTION_MS

    def join(self, world: World, role: Role, seed: int) -> InputSource:
        return _Keyboard(guarded(self.make, Road(world), role, seed))


@dataclass(frozen=True)
class _Keyboard:
    player: Player

    def respond(self, state: State, cues: Cues) -> Input:
        return Input(as_action(guarded(lambda: self.player.press(state, cues))))

    def reset(self) -> None:
        guarded(getattr(self.player, "reset", lambda: None))


def teacher_in_words(name: str) -> str:
    """Nobody is to take a simulated player's figures for a person's."""
    return (
        f"{name} (simulated player)" if name in PLAYERS else "a person" if name == PERSON else name
    )


def is_teacher_name(typed: str) -> bool:
    return ":" in typed or typed.lower() in (EXPERT, *PLAYERS)


def is_own_driver(given: object) -> bool:
    return callable(given) or is_sb3(given)


def teacher_for(
    given: str | Callable[..., Any],
    config: PolicyConfig | None = None,
    delay_ms: float | None = None,
    label_delay_ms: float | None = None,
) -> Teacher:
    """From a name, `module:function`, `module:Class`, or such a function or class itself.

    A function sees what a learner with this `config` sees. `delay_ms` makes a built-in player that
    late, and its labels are taken to be as late as it is unless `label_delay_ms` says otherwise.
    """
    name = given if isinstance(given, str) else getattr(given, "__name__", "function")
    found: Any = imported(given) if isinstance(given, str) and ":" in given else given
    if isinstance(found, type) and not hasattr(found, "press"):
        found = guarded(found)
        if not is_own_driver(found):
            raise UserError(f"'{name}' has no method press, and what it makes cannot be called.")
    teacher: Teacher
    if isinstance(found, type):
        teacher = SimulatedPlayer(name=name[:80], make=found)
    elif is_own_driver(found) and config:
        policy = own_policy(config, found)
        config.require(policy.config.vehicle, "this learner", "The teacher")
        teacher = Expert(name=name[:80], policy=policy)
    elif name.lower() == EXPERT:
        teacher = Expert()
    elif name.lower() in PLAYERS:
        teacher = SimulatedPlayer(name=name.lower(), make=PLAYERS[name])
        if delay_ms is not None:
            late = partial(teacher.make, delay_ms=delay_ms)
            teacher = replace(teacher, make=late, label_delay_ms=delay_ms)
    else:
        raise unknown("teacher", name, [EXPERT, *PLAYERS, "module:function", "module:Class"])
    return teacher if label_delay_ms is None else replace(teacher, label_delay_ms=label_delay_ms)


def imported(typed: str) -> Any:
    """The module is sought in the current folder first."""
    module, _, name = typed.rpartition(":")
    sys.path.insert(0, str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(f"{module.removesuffix('.py')}:{name}")
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"'{typed}' cannot be loaded as module:name ({cause}).") from error
    if not is_own_driver(found):
        raise UserError(f"'{typed}' is neither a function nor a class.")
    return found
