"""A user's own driver: a function or a torch module.

Importing torch is slow, and a user who gives a module has imported it already. So this file takes
torch from `sys.modules`, and never imports it.
"""

import copy
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import mtrand
from numpy.typing import NDArray

from corrigo.drivers.network import example_inputs
from corrigo.drivers.policy import Policy, PolicyDriver, as_action, seed_at
from corrigo.drivers.signature import MOST_MEMORY, action_among
from corrigo.errors import UserError, blaming, users_error
from corrigo.store.learners.config import PolicyConfig
from corrigo.tracks.track import Track
from corrigo.world.sensors.base import Observation, Packed
from corrigo.world.state import Action, State

_LENT_TO_NUMPY = np.random.MT19937()
"""Swapping numpy's generator for this one is far quicker than saving and restoring its state."""


class FunctionPolicy(Policy):
    """A user's function or module, called as its owner calls it.

    It has memory if it is a module with `memory_size`, or if it has a method `reset` or is a
    method of an object that has.
    """

    def __init__(self, config: PolicyConfig, function: Any) -> None:
        self.config, self.function = config, function
        self.owner = getattr(function, "__self__", function)
        self.memory_size = memory_size_of(function) if is_module(function) else 0

    @property
    def resets_itself(self) -> bool:
        return not self.memory_size and callable(getattr(self.owner, "reset", None))

    def step(self, observation: Packed, memory: Any, seed: int) -> tuple[Action, Any]:
        with nullcontext() if self.takes_batches else seeded(seed):
            if is_module(self.function):
                inputs = self.config.sensor.model_inputs(observation).values()
                actions, memory = self._forward([each[None] for each in inputs], memory)
                return as_action(actions), memory
            action = guarded(self.function, observation)
        return as_action(action.detach().cpu() if hasattr(action, "detach") else action), None

    def on(self, track: Track) -> PolicyDriver:
        return RememberingDriver(self, track) if self.resets_itself else super().on(track)

    @cached_property
    def takes_batches(self) -> bool:
        """Whether it is a module that gives each row of a batch what it gives that row alone.

        One that samples or remembers does not. A copy is tried, in case being called changes it.
        """
        if not is_module(self.function) or self.memory_size or self.resets_itself:
            return False
        # A user's module may raise as it likes, and is then called a row at a time.
        with suppress(Exception):
            twin = FunctionPolicy(self.config, copy.deepcopy(self.function))
            examples = list(example_inputs(self.config).values())
            with seeded(0):
                rows = zip(*examples, strict=True)
                alone = [twin._forward([x[None] for x in row], None)[0] for row in rows]
                together, left = twin._forward(examples, None)[0], _next_draws()
            with seeded(0):
                if left != _next_draws():
                    return False
            return together.shape == (len(alone), 2) and np.allclose(
                together, np.reshape(alone, (-1, 2)), atol=1e-5
            )
        return False

    def actions(self, batch: Observation) -> NDArray[np.float32]:
        if not self.takes_batches:
            return super().actions(batch)
        sensor = self.config.sensor
        actions = self._forward(sensor.model_inputs(sensor.pack(batch)).values(), None)[0]
        if not np.isfinite(actions).all():
            # This raises the error that the first bad row would get alone.
            as_action(actions[~np.isfinite(actions).all(1)][0])
        return actions.clip(-1, 1)

    def _forward(
        self, arrays: Iterable[NDArray[Any]], memory: Any
    ) -> tuple[NDArray[np.float32], Any]:
        """Call the module on a batch: one array of vectors, or the images and the feels."""
        module, torch = self.function, sys.modules["torch"]
        like = next(module.parameters(), None)
        like = torch.zeros(()) if like is None else like
        arrays = (np.moveaxis(each, -1, 1) if each.ndim == 4 else each for each in arrays)
        inputs = [torch.from_numpy(np.array(each)).to(like) for each in arrays]
        if self.memory_size:
            # The module gets a copy, because it may change the memory in place.
            empty = memory is None
            inputs.append(like.new_zeros(1, self.memory_size) if empty else memory.clone())
        with torch.no_grad(), evaluating(module):
            given = guarded(module, *inputs)
        if self.memory_size:
            given, memory = action_and_memory(given, inputs[-1])
        return action_of(given).detach().float().cpu().numpy(), memory


class RememberingDriver(PolicyDriver):
    """Drives a user's object that has `reset`, and calls that at each start and after each move.

    Runs use the object itself, one after another. A rollout beside a run gets a copy, by `fork`.
    """

    policy: FunctionPolicy
    _is_stale, _seed = True, 0

    def act(self, state: State) -> Action:
        self._seed = seed_at(state)
        if self._is_stale:
            self.reset()
        return super().act(state)

    def reset(self) -> None:
        with seeded(~self._seed % 2**64):
            guarded(self.policy.owner.reset)
        self._is_stale = False

    def fork(self) -> RememberingDriver | None:
        try:
            twin = FunctionPolicy(self.policy.config, copy.deepcopy(self.policy.function))
        # A user's object may hold anything, and what cannot be copied raises as it likes.
        except Exception:
            return None
        forked = RememberingDriver(twin, self.track)
        forked._is_stale = self._is_stale
        return None if twin.owner is self.policy.owner else forked


def own_policy(config: PolicyConfig, given: Any) -> Policy:
    """`config` says what it sees, unless it knows that itself."""
    if isinstance(given, Policy):
        return given
    if not is_sb3(given):
        return FunctionPolicy(config, given)
    from corrigo.drivers.sb3 import Sb3Policy

    return Sb3Policy(config, given)


def is_sb3(given: object) -> bool:
    """Whether it is a Stable-Baselines3 model, or the policy of one."""
    kinds = (kind.__module__.partition(".")[0] for kind in type(given).__mro__)
    return hasattr(given, "predict") and "stable_baselines3" in kinds


def is_module(given: object) -> bool:
    return "torch" in sys.modules and isinstance(given, sys.modules["torch"].nn.Module)


def memory_size_of(module: object) -> int:
    """How many numbers a module remembers from one tick to the next. 0 is none."""
    size = getattr(module, "memory_size", 0)
    if not (isinstance(size, int | np.integer) and 0 <= size <= MOST_MEMORY):
        raise UserError(f"memory_size must be a whole number up to {MOST_MEMORY:,}, not {size!r}.")
    return int(size)


def action_and_memory(given: Any, memory: Any) -> tuple[Any, Any]:
    """Split what a module with memory gave. `memory` is the tensor that it was given."""
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    if not is_pair or getattr(given[1], "shape", None) != memory.shape:
        raise UserError(
            "A module with memory_size must give (action, memory), "
            f"and that memory must have the shape (n, {memory.shape[1]})."
        )
    return given[0], given[1]


def action_of(given: Any) -> Any:
    """The action among what a module gave for a batch: a tensor, or a tuple or dict of them."""
    if hasattr(given, "shape"):
        return given
    if isinstance(given, tuple | list):
        names = getattr(given, "_fields", [f"number {i + 1}" for i in range(len(given))])
        given = dict(zip(names, given, strict=True))
    if not isinstance(given, Mapping):
        raise UserError(f"A module must give a tensor of actions, not a {type(given).__name__}.")
    tensors = {str(name): each for name, each in given.items() if hasattr(each, "shape")}
    with blaming("The module"):
        return tensors[action_among({name: (1, *x.shape[1:]) for name, x in tensors.items()})]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators of Python, numpy and torch, and put them back afterwards."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        random.seed(seed)
        restore.callback(mtrand.set_bit_generator, mtrand.get_bit_generator())
        mtrand.set_bit_generator(_LENT_TO_NUMPY)
        np.random.seed(random.getrandbits(32))
        if torch := sys.modules.get("torch"):
            generators = [torch.default_generator, *torch.cuda.default_generators]
            for generator in generators:
                restore.callback(generator.set_state, generator.get_state())
                generator.manual_seed(random.getrandbits(63))
        yield


def _next_draws() -> tuple[float, ...]:
    """A number from each global generator, which shows whether anything has drawn from it."""
    return random.random(), np.random.random(), float(sys.modules["torch"].rand(()))


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Turn a torch module's dropout and batch statistics off, and then leave it as it was."""
    # The layers that are left alone behave the same either way, and setting them takes a while.
    nn = sys.modules["torch"].nn
    alike = nn.Sequential, nn.Linear, nn.Conv2d, nn.ReLU, nn.Tanh
    training = [part for part in module.modules() if part.training and type(part) not in alike]
    for part in training:
        part.training = False
    try:
        yield
    finally:
        for part in training:
            part.training = True


def guarded(call: Callable[..., Any], *args: object, whose: str = "driver") -> Any:
    """Call a user's code, which must not end the program as if all had gone well."""
    try:
        return call(*args)
    except (Exception, SystemExit) as error:
        raise users_error(error, whose) from error
