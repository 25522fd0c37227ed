"""A user's own driver: a function, a torch module or a Stable-Baselines3 policy."""

import copy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from corrigo.drivers.policy import Policy, PolicyDriver, as_action
from corrigo.errors import users_error
from corrigo.store.learners.config import PolicyConfig
from corrigo.tracks.track import Track
from corrigo.world.sensors.base import Packed
from corrigo.world.state import Action, State


class FunctionPolicy(Policy):
    """It has memory if it has a method `reset`, or is a method of an object that has."""

    def __init__(self, config: PolicyConfig, function: Any) -> None:
        self.config, self.function = config, function
        self.memory = getattr(function, "__self__", function)

    def __call__(self, observation: Packed) -> Action:
        return as_action(guarded(self._answer, observation))

    def on(self, track: Track) -> PolicyDriver:
        remembers = callable(getattr(self.memory, "reset", None))
        return RememberingDriver(self, track) if remembers else super().on(track)

    def _answer(self, observation: Packed) -> Any:
        # Whoever gives a module has imported torch, and nobody else is to wait for it.
        given, torch = self.function, sys.modules.get("torch")
        if hasattr(given, "predict") and hasattr(given, "observation_space"):
            return given.predict(observation, deterministic=True)[0]
        if not (torch and isinstance(given, torch.nn.Module)):
            action = given(observation)
            return action.detach().cpu() if torch and isinstance(action, torch.Tensor) else action
        arrays = [observation]
        if isinstance(observation, dict):
            arrays = [np.moveaxis(observation["image"], -1, 0), observation["feel"]]
        like = next(given.parameters(), torch.zeros(()))
        with torch.no_grad(), evaluating(given):
            return given(*(torch.tensor(np.asarray(each)[None]).to(like) for each in arrays)).cpu()


class RememberingDriver(PolicyDriver):
    """Its memory is cleared before the first action of a run, and whenever the vehicle is moved.

    Runs take turns with the user's own object. Whatever drives beside one of them gets a copy.
    """

    policy: FunctionPolicy
    _is_stale = True

    def act(self, state: State) -> Action:
        if self._is_stale:
            self.reset()
        return super().act(state)

    def reset(self) -> None:
        guarded(self.policy.memory.reset)
        self._is_stale = False

    def fork(self) -> "RememberingDriver | None":
        try:
            twin = FunctionPolicy(self.policy.config, copy.deepcopy(self.policy.function))
        # A user's object may hold anything, and what cannot be copied raises as it likes.
        except Exception:
            return None
        forked = RememberingDriver(twin, self.track)
        forked._is_stale = self._is_stale
        return None if twin.memory is self.policy.memory else forked


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Turn a torch module's dropout and batch statistics off, and then leave it as it was."""
    training = [part for part in module.modules() if part.training]
    for part in training:
        part.training = False
    try:
        yield
    finally:
        for part in training:
            part.training = True


def guarded(call: Callable[..., Any], *args: object) -> Any:
    """Call a user's code, which must not end the program as if all had gone well."""
    try:
        return call(*args)
    except (Exception, SystemExit) as error:
        raise users_error(error) from error
