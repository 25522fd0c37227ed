"""A policy: one round's weights, run in numpy so that driving never waits for torch."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.store.design import Design
from corrigo.store.folder import Folder, Weights
from corrigo.store.learner import Round
from corrigo.tracks.track import Track
from corrigo.world.sensors import Observation, observe
from corrigo.world.state import Action, State, clip

HIDDEN = {"linear": (), "mlp": (64, 64, 64)}
KEYS = (-1.0, 0.0, 1.0)
"""With the loss `nll` a model gives the odds of each of these on each axis."""


def shapes(design: Design) -> dict[str, tuple[int, ...]]:
    """The name and shape of every array in this design's weights."""
    inputs = math.prod(design.sensor.shape) + len(design.vehicle.motion_mirror)
    outputs = 2 * len(KEYS) if design.loss == "nll" else 2
    found: dict[str, tuple[int, ...]] = {"mean": (inputs,), "spread": (inputs,)}
    sizes = (inputs, *HIDDEN[design.model], outputs)
    for i, (before, after) in enumerate(itertools.pairwise(sizes)):
        found |= {f"dense{i}.weight": (after, before), f"dense{i}.bias": (after,)}
    return found


def random_weights(design: Design, seed: int) -> Weights:
    """Where training starts, and the random policy that DAgger may start from."""
    rng = np.random.default_rng(seed)
    weights = {}
    for name, shape in shapes(design).items():
        if name.endswith(".weight"):
            values = rng.uniform(-1, 1, shape) / math.sqrt(math.prod(shape[1:]))
        else:
            values = np.full(shape, name == "spread")
        weights[name] = values.astype(np.float32)
    return weights


class Policy:
    """Maps an observation to an action."""

    def __init__(self, design: Design, weights: Weights) -> None:
        self.design, self.weights = design, weights
        count = len(HIDDEN[design.model]) + 1
        self._dense = [
            (weights[f"dense{i}.weight"], weights[f"dense{i}.bias"]) for i in range(count)
        ]

    def __call__(self, observation: Observation) -> Action:
        values = self.outputs(observation).tolist()
        if self.design.loss == "nll":
            return _expected_key(*values[:3]), _expected_key(*values[3:])
        return clip(values[0]), clip(values[1])

    def outputs(self, observation: Observation) -> NDArray[np.float32]:
        """The model's last layer: an action, or the logits of the keys."""
        x = (np.concatenate(observation) - self.weights["mean"]) / self.weights["spread"]
        for weight, bias in self._dense[:-1]:
            x = np.tanh(weight @ x + bias)
        weight, bias = self._dense[-1]
        return weight @ x + bias

    def on(self, track: Track) -> "PolicyDriver":
        return PolicyDriver(self, track)


@dataclass(frozen=True)
class PolicyDriver:
    """A policy looking at one track through its sensor."""

    policy: Policy
    track: Track

    def act(self, state: State) -> Action:
        design = self.policy.design
        return self.policy(observe(design.sensor, self.track, design.vehicle, state))


def load_policy(folder: Folder, round_: Round) -> Policy:
    design, weights = folder.read().design, folder.weights(round_)
    if {name: array.shape for name, array in weights.items()} != shapes(design):
        path = folder.weights_path(round_.round)
        raise UserError(
            f"{path}: the weights do not fit the model and sensor in {folder.file.name}."
        )
    return Policy(design, weights)


def _expected_key(*logits: float) -> float:
    """People steer by tapping, so the mean key is executed, never the likeliest."""
    top = max(logits)
    minus, none, plus = (math.exp(logit - top) for logit in logits)
    return (plus - minus) / (minus + none + plus)
