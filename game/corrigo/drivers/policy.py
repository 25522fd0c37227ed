"""Policies: whatever maps an observation to an action. Networks run in onnxruntime."""

import itertools
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrigo.drivers.graph import shipped_graph, with_weights
from corrigo.drivers.runtime import Run, runner
from corrigo.errors import UserError, blaming
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore, Weights
from corrigo.tracks.track import Track
from corrigo.world.sensors.base import Observation, Packed, joined
from corrigo.world.state import Action, State, clip

ROWS_AT_ONCE = 1024


class Policy(ABC):
    config: PolicyConfig
    store: LearnerStore | None = None
    """The learner that it is a round of, if it is one."""

    @abstractmethod
    def __call__(self, observation: Packed) -> Action: ...

    def actions(self, batch: Observation) -> NDArray[np.float32]:
        """An action for each row of a batch."""
        rows = (self.config.sensor.pack(Observation(*row)) for row in zip(*batch, strict=True))
        return np.array([*map(self, rows)], np.float32)

    def at(self, state: State) -> "Policy":
        """The policy that acts in this state. Only a mixture has a choice."""
        return self

    def on(self, track: Track) -> "PolicyDriver":
        return PolicyDriver(self, track)


@dataclass
class PolicyDriver:
    """A policy that looks at one track through its sensor."""

    policy: Policy
    track: Track

    def observe(self, state: State) -> Observation:
        config = self.policy.config
        return config.sensor.observe(self.track, config.vehicle, state)

    def act(self, state: State) -> Action:
        return self.policy.at(state)(self.policy.config.sensor.pack(self.observe(state)))


class NetworkPolicy(Policy):
    """One round's weights in their graph. `graph` is None for a built-in model."""

    def __init__(self, config: PolicyConfig, weights: Weights, graph: bytes | None = None) -> None:
        self.config, self.weights, self.graph = config, weights, graph
        self.onnx = with_weights(graph or shipped_graph(config, weights).read_bytes(), weights)
        self._start(lambda: runner(self.onnx))

    def _start(self, make_runner: Callable[[], Run]) -> None:
        """Load the model, and try it once."""
        sensor, feel = self.config.sensor, len(self.config.sensor.feel_mirror(self.config.vehicle))
        # onnxruntime's errors share no base class.
        try:
            self._runner = make_runner()
            tried = self.actions(Observation(np.ones((3, *sensor.shape)), np.ones((3, feel), "f")))
        except Exception as error:
            raise UserError(
                f"the weights do not fit their model and sensor ({str(error)[:300]})"
            ) from None
        if tried.shape != (3, 2):
            raise UserError("the model does not give two numbers for each observation")

    def __reduce__(self) -> tuple[object, ...]:
        return NetworkPolicy, (self.config, self.weights, self.graph)

    def __call__(self, observation: Packed) -> Action:
        inputs = self.config.sensor.model_inputs(observation)
        return as_action(self._run({name: values[None] for name, values in inputs.items()}))

    def actions(self, batch: Observation) -> NDArray[np.float32]:
        sensor, cuts = self.config.sensor, range(ROWS_AT_ONCE, len(batch.view), ROWS_AT_ONCE)
        parts = map(Observation, np.split(batch.view, cuts), np.split(batch.feel, cuts))
        return np.concatenate([self._run(sensor.model_inputs(sensor.pack(p))) for p in parts])

    def act_all(self, tracks: Sequence[Track], states: Sequence[State]) -> list[Action]:
        """An action for each of several runs, from one call of the model."""
        sensor, vehicle = self.config.sensor, self.config.vehicle
        by_track = itertools.groupby(zip(tracks, states, strict=True), lambda pair: pair[0])
        seen = joined(sensor.observe_all(t, vehicle, [s for _, s in on]) for t, on in by_track)
        actions = self._run(sensor.model_inputs(sensor.pack(seen)))
        if not math.isfinite(actions.sum()):
            raise UserError("The model gave an action that is not a finite number.")
        return [*map(tuple, actions.tolist())]

    def _run(self, inputs: dict[str, NDArray[Any]]) -> NDArray[np.float32]:
        actions: NDArray[np.float32] = self._runner(["action"], inputs)[0]
        return actions


class MixturePolicy(Policy):
    """SMILe's mixture, which draws one of its members at each step. It is not their average.

    In a run the state fixes the draw, so that the run can be repeated.
    """

    def __init__(self, members: Sequence[Policy], shares: Sequence[float]) -> None:
        self.config, self._members, self._shares = members[0].config, members, shares
        self._rng = random.Random(0)

    def __call__(self, observation: Packed) -> Action:
        return self._rng.choices(self._members, self._shares)[0](observation)

    def at(self, state: State) -> Policy:
        rng = random.Random(state.seed * 1_000_003 + state.clock)
        return rng.choices(self._members, self._shares)[0]


def as_action(given: ArrayLike) -> Action:
    try:
        steering, throttle = np.asarray(given, float).reshape(2).tolist()
    except (TypeError, ValueError):
        steering = throttle = math.nan
    if not math.isfinite(steering + throttle):
        raise UserError(f"An action is two numbers, steering and throttle, and not {given!r}.")
    return clip(steering), clip(throttle)


def load_policy(store: LearnerStore, round_: Round, graph: bytes | None = None) -> Policy:
    """A stored round's policy. `graph` is used instead of the learner's own."""
    learner, graph, members = store.read(), graph or store.graph(), []
    for member in learner.rounds[: round_.round] if round_.mixture else [round_]:
        weights = store.weights(member)
        with blaming(store.weights_path(member.round)):
            members.append(NetworkPolicy(learner.config, weights, graph))
    policy = MixturePolicy(members, round_.mixture) if round_.mixture else members[0]
    policy.store = store
    return policy
