"""Checking that an exported graph drives as its source does, on the observations of real drives."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from corrigo.drivers.own import FunctionPolicy
from corrigo.drivers.policy import NetworkPolicy, Policy
from corrigo.drivers.teachers import Expert
from corrigo.errors import UserError
from corrigo.learn.training.models import PolicyModule
from corrigo.run.solo import Solos, Until
from corrigo.store.learners.store import Weights
from corrigo.world.physics import World
from corrigo.world.sensors.base import Observation, Packed

DRIVE_S = 10.0
BATCHES = (1, 2, 7, 64)
TOLERANCE = 2e-3
SAMPLED_STATES, DRAWS = 6, 256
RANKS_APART = 64
"""Sorted draws from one distribution are this many ranks apart only once in millions of tries."""


def verify(exported: NetworkPolicy, source: Policy, world: World) -> None:
    """Refuse an export that would drive in another way than its source."""
    stretches = list(_drives(exported, world))
    if exported.network.samples:
        _verify_draws(exported, source, max(stretches, key=lambda each: len(each.view)))
        return
    for seen in stretches:
        wanted, memories = source.actions(seen), _memories(exported, seen)
        for size in BATCHES:
            _require(np.abs(_in_batches(exported, seen, memories, size) - wanted).max())


def verify_trained(module: PolicyModule, weights: Weights, graph: bytes, world: World) -> None:
    """The same for weights that Corrigo has trained in a user's module."""

    @torch.no_grad()
    def act(observation: Packed) -> Any:
        inputs = module.config.sensor.model_inputs(observation).values()
        return module(*(torch.tensor(each[None]) for each in inputs))

    module.eval().load(weights)
    verify(NetworkPolicy(module.config, weights, graph), FunctionPolicy(module.config, act), world)


def _drives(exported: NetworkPolicy, world: World) -> Iterator[Observation]:
    """The unbroken stretches that the export drives, and that the expert does, from rest."""
    for who in (exported, Expert()):
        solo = Solos(who, [(world, world.at_rest(0, 0))], Until(seconds=DRIVE_S), keeps_paths=True)
        for each in solo.finish().stretches():
            yield exported.config.sensor.observe_all(world.track, world.vehicle, each.states)


def _in_batches(
    exported: NetworkPolicy, seen: Observation, memories: list[Any], size: int
) -> NDArray[np.float32]:
    actions = []
    for first in range(0, len(memories), size):
        part, its = Observation(*(x[first : first + size] for x in seen)), memories[first:][:size]
        actions.append(exported.step_all(part, its, range(len(its)))[0])
    return np.concatenate(actions).clip(-1, 1)


def _memories(policy: Policy, seen: Observation) -> list[Any]:
    """What the policy remembers before each row."""
    memories: list[Any] = [None]
    for i, row in enumerate(zip(*seen, strict=True)):
        memories.append(
            policy.step(policy.config.sensor.pack(Observation(*row)), memories[-1], i)[1]
        )
    return memories[:-1]


def _verify_draws(exported: NetworkPolicy, source: Policy, seen: Observation) -> None:
    """The two draw from different generators, so their actions must agree as distributions.

    Both go on from the source's memory, which may hold its earlier draws.
    """
    memories = _memories(source, seen)
    for at in np.linspace(0, len(memories) - 1, SAMPLED_STATES, dtype=int):
        row = source.config.sensor.pack(Observation(seen.view[at], seen.feel[at]))
        memory = memories[at]
        ours = _sorted_draws(
            exported, row, None if memory is None else memory.float().cpu().numpy()
        )
        theirs = _sorted_draws(source, row, memory)
        for low, high in ((ours, theirs), (theirs, ours)):
            _require((low[:-RANKS_APART] - high[RANKS_APART:]).max())


def _sorted_draws(policy: Policy, observation: Packed, memory: Any) -> NDArray[np.float64]:
    return np.sort([policy.step(observation, memory, seed)[0] for seed in range(DRAWS)], axis=0)


def _require(difference: float) -> None:
    if not difference <= TOLERANCE:
        raise UserError(
            f"Exported to ONNX, the module gives actions that differ from its own by "
            f"{difference:.2g}, so it is not kept. A graph cannot change an attribute between "
            "calls, which memory_size is for, or draw from numpy or random instead of torch."
        )
