"""Policies: whatever maps an observation to an action. Networks run in onnxruntime."""

import copy
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrigo.drivers.graph import shipped_graph, with_weights
from corrigo.drivers.network import Memories, Network, Stepped, example_inputs
from corrigo.errors import UserError, blaming
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore, Weights
from corrigo.tracks.track import Track
from corrigo.world.sensors.base import Observation, Packed
from corrigo.world.sensors.vehicles import INPUTS
from corrigo.world.state import Action, State, clip

ROWS_AT_ONCE = 1024


class Policy(ABC):
    """A policy holds no run's memory and no generator, so many runs can share one."""

    config: PolicyConfig
    store: LearnerStore | None = None
    """The learner that it is a round of, if it is one."""
    _memory: Any = None
    _calls = 0

    @abstractmethod
    def step(self, observation: Packed, memory: Any, seed: int) -> tuple[Action, Any]:
        """Give the action and the next memory. The memory is None after a reset.

        The seed fixes whatever the policy samples in this step.
        """

    def __call__(self, observation: Packed) -> Action:
        """For a user's own loop, in which the policy remembers each call until `reset`."""
        self._calls += 1
        action, self._memory = self.step(self._fitted(observation), self._memory, self._calls)
        return action

    def reset(self) -> None:
        self._memory = None

    def _fitted(self, observation: Packed) -> Packed:
        """With the inputs for other vehicles left out if it ignores them, or added as zeros."""
        is_picture, config = isinstance(observation, dict), self.config
        values = np.asarray(observation["feel"] if isinstance(observation, dict) else observation)
        size = len(config.sensor.feel_mirror(config.vehicle))
        size += 0 if is_picture else config.sensor.shape[0]
        spare = -len(INPUTS) if config.sensor.senses_vehicles else len(INPUTS)
        if values.shape != (size + spare,):
            return observation
        values = np.pad(values, (0, len(INPUTS)))[:size]
        return observation | {"feel": values} if isinstance(observation, dict) else values

    def actions(self, batch: Observation) -> NDArray[np.float32]:
        """An action for each row. A policy with memory takes the rows as one run's ticks."""
        actions, memory = [], None
        for i, row in enumerate(zip(*batch, strict=True)):
            action, memory = self.step(self.config.sensor.pack(Observation(*row)), memory, i)
            actions.append(action)
        return np.array(actions, np.float32)

    def at(self, state: State) -> Policy:
        """The policy that acts in this state. Only a mixture has a choice."""
        return self

    def on(self, track: Track) -> PolicyDriver:
        return PolicyDriver(self, track)


@dataclass
class PolicyDriver:
    """A policy in one run: it looks at the track through its sensor, and keeps its memory here."""

    policy: Policy
    track: Track
    memory: Any = None

    def observe(self, state: State) -> Observation:
        config = self.policy.config
        return config.sensor.observe(self.track, config.vehicle, state)

    def act(self, state: State) -> Action:
        seen = self.policy.config.sensor.pack(self.observe(state))
        action, self.memory = self.policy.step(seen, self.memory, seed_at(state))
        return action

    def reset(self) -> None:
        self.memory = None

    def fork(self) -> PolicyDriver | None:
        return copy.copy(self)


def seed_at(state: State) -> int:
    """The run's seed and its clock fix what a policy samples, so a run can be repeated."""
    return state.seed * 1_000_003 + state.clock


class NetworkPolicy(Policy):
    """One round's weights in their graph. `graph` is None for a built-in model."""

    def __init__(self, config: PolicyConfig, weights: Weights, graph: bytes | None = None) -> None:
        config = config.for_weights(weights)
        self.config, self.weights, self.graph = config, weights, graph
        model = with_weights(graph or shipped_graph(config, weights).read_bytes(), weights)
        self.onnx = bytes(model.SerializeToString())
        self.network = Network(model, example_inputs(config, real=graph is not None))

    def __reduce__(self) -> tuple[object, ...]:
        return NetworkPolicy, (self.config, self.weights, self.graph)

    @property
    def is_reactive(self) -> bool:
        """Whether its action depends on the present observation alone."""
        return not (self.network.remembers or self.network.samples)

    def step(self, observation: Packed, memory: Any, seed: int) -> tuple[Action, Any]:
        inputs = self.config.sensor.model_inputs(observation)
        row = {name: values[None] for name, values in inputs.items()}
        actions, memories = self.network.step(row, [memory], [seed])
        return as_action(actions), memories[0]

    def actions(self, batch: Observation) -> NDArray[np.float32]:
        if not self.is_reactive:
            return super().actions(batch)
        cuts = range(ROWS_AT_ONCE, len(batch.view), ROWS_AT_ONCE)
        parts = map(
            Observation, np.split(batch.view, cuts), np.split(batch.feel, cuts), strict=False
        )
        return np.concatenate(
            [self.step_all(p, [None] * len(p.view), range(len(p.view)))[0] for p in parts]
        ).clip(-1, 1)

    def step_all(self, seen: Observation, memories: Memories, seeds: Sequence[int]) -> Stepped:
        sensor = self.config.sensor
        return self.network.step(sensor.model_inputs(sensor.pack(seen)), memories, seeds)


class MixturePolicy(Policy):
    """SMILe's mixture, which draws one of its members at each step. It is not their average."""

    def __init__(self, members: Sequence[Policy], shares: Sequence[float]) -> None:
        self.config, self._members, self._shares = members[-1].config, members, shares

    def step(self, observation: Packed, memory: Any, seed: int) -> tuple[Action, Any]:
        member = self._drawn(seed)
        return member.step(member._fitted(observation), memory, seed)

    def at(self, state: State) -> Policy:
        return self._drawn(seed_at(state))

    def _drawn(self, seed: int) -> Policy:
        return random.Random(seed).choices(self._members, self._shares)[0]


def as_action(given: ArrayLike) -> Action:
    try:
        steering, throttle = np.asarray(given, float).reshape(2).tolist()
    except TypeError, ValueError:
        steering = throttle = math.nan
    if not math.isfinite(steering + throttle):
        raise UserError(f"An action is two numbers, steering and throttle, and not {given!r}.")
    return clip(steering), clip(throttle)


def load_policy(store: LearnerStore, round_: Round, graph: bytes | None = None) -> Policy:
    """A stored round's policy. `graph` is used instead of the learner's own."""
    learner, members = store.read(), []
    for member in learner.rounds[: round_.round] if round_.mixture else [round_]:
        weights, its_graph = store.weights(member), graph or store.graph(member)
        with blaming(store.weights_path(member.round)):
            members.append(NetworkPolicy(learner.config, weights, its_graph))
    policy = MixturePolicy(members, round_.mixture) if round_.mixture else members[0]
    policy.store = store
    return policy
