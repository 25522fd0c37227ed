"""A policy: one round's weights, run in numpy so that driving never waits for torch."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from corrigo.drivers.actor import Actor, Lottery
from corrigo.errors import UserError, blaming
from corrigo.store.design import Design
from corrigo.store.folder import Folder, Weights
from corrigo.store.learner import Round
from corrigo.world.sensors import Observation, feel_mirror
from corrigo.world.state import Action, clip

Values = NDArray[np.float32]

HIDDEN = {"own": (), "linear": (), "mlp": (64, 64, 64), "cnn": (64, 64)}
CONVOLUTIONS = {"own": (), "linear": (), "mlp": (), "cnn": ((4, 24), (2, 32))}
"""(kernel, channels). The stride is the kernel, which makes each one matrix product."""
ROWS_AT_ONCE = 1024
KEYS = (-1.0, 0.0, 1.0)
"""With the loss `nll` a model gives the odds of each of these on each axis."""
TORN = (0.22, 0.35)
"""As the lesser of the odds of left and right rises through this range, the policy commits."""


def shapes(design: Design) -> dict[str, tuple[int, ...]]:
    """The name and shape of every array in this design's weights."""
    view, feel = design.sensor.shape, len(feel_mirror(design.sensor, design.vehicle))
    found = {"view_mean": view, "view_spread": view, "feel_mean": (feel,), "feel_spread": (feel,)}
    for i, (kernel, channels) in enumerate(CONVOLUTIONS[design.model]):
        found[f"conv{i}.weight"] = channels, view[0], kernel, kernel
        found[f"conv{i}.bias"] = (channels,)
        view = channels, view[1] // kernel, view[2] // kernel
    outputs = 2 * len(KEYS) if design.loss == "nll" else 2
    sizes = (math.prod(view) + feel, *HIDDEN[design.model], outputs)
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
            values = np.full(shape, name.endswith("spread"))
        weights[name] = values.astype(np.float32)
    return weights


class Policy(Actor):
    """Maps an observation to an action."""

    def __init__(self, design: Design, weights: Weights) -> None:
        self.design, self.weights = design, weights

        def layers(kind: str, count: int) -> list[tuple[Values, Values]]:
            return [
                (weights[f"{kind}{i}.weight"], weights[f"{kind}{i}.bias"]) for i in range(count)
            ]

        self._convolutions = layers("conv", len(CONVOLUTIONS[design.model]))
        (first, bias), *rest = layers("dense", len(HIDDEN[design.model]) + 1)
        # Scaling the inputs of a dense layer is the same as scaling its weights, once.
        parts = ("feel",) if self._convolutions else ("view", "feel")
        mean, spread = (
            np.concatenate([weights[f"{part}_{what}"].ravel() for part in parts])
            for what in ("mean", "spread")
        )
        first = first.copy()
        first[:, -len(spread) :] /= spread
        dense = [(first, bias - first[:, -len(mean) :] @ mean), *rest]
        self._dense = [(np.ascontiguousarray(weight.T), bias) for weight, bias in dense]

    def __call__(self, observation: Observation) -> Action:
        view, feel = observation
        features = self._features(view[None]) if self._convolutions else view
        return self._action(self._head(np.concatenate((features.ravel(), feel))).tolist())

    def actions(self, batch: Observation) -> list[Action]:
        parts = (
            Observation(batch.view[i : i + ROWS_AT_ONCE], batch.feel[i : i + ROWS_AT_ONCE])
            for i in range(0, len(batch.view), ROWS_AT_ONCE)
        )
        return [self._action(row) for part in parts for row in self.outputs(part).tolist()]

    def outputs(self, batch: Observation) -> Values:
        """The model's last layer, a row an observation: an action, or the logits of the keys."""
        features = self._features(batch.view) if self._convolutions else batch.view
        return self._head(np.concatenate([features.reshape(len(features), -1), batch.feel], axis=1))

    def _features(self, views: Values) -> Values:
        views = (views - self.weights["view_mean"]) / self.weights["view_spread"]
        for weight, bias in self._convolutions:
            views = np.maximum(_convolve(views, weight, bias), 0)
        return views

    def _head(self, x: Values) -> Values:
        for i, (weight, bias) in enumerate(self._dense):
            x = (np.tanh(x) if i else x).dot(weight)
            x += bias
        return x

    def _action(self, row: list[float]) -> Action:
        if self.design.loss == "nll":
            return _steering(*_odds(*row[:3])), _mean_key(*_odds(*row[3:]))
        return clip(row[0]), clip(row[1])


def stored_policy(design: Design, weights: Weights) -> Actor:
    if design.model == "own":
        raise UserError("it was taught with your own torch module, so use it through the API")
    if {name: array.shape for name, array in weights.items()} != shapes(design):
        raise UserError("the weights do not fit the model and sensor of their learner")
    return Policy(design, weights)


def load_policy(
    folder: Folder, round_: Round, make: Callable[[Design, Weights], Actor] = stored_policy
) -> Actor:
    learner, members = folder.read(), []
    for member in learner.rounds[: round_.round] if round_.mixture else [round_]:
        weights = folder.weights(member)
        with blaming(folder.weights_path(member.round)):
            members.append(make(learner.design, weights))
    return Lottery(members, round_.mixture) if round_.mixture else members[0]


def _convolve(x: Values, weight: Values, bias: Values) -> Values:
    (count, channels, height, width), kernel = x.shape, weight.shape[-1]
    patches = x.reshape(count, channels, height // kernel, kernel, width // kernel, kernel)
    columns = patches.transpose(0, 1, 3, 5, 2, 4).reshape(count, channels * kernel**2, -1)
    y: Values = weight.reshape(len(weight), -1) @ columns + bias[:, None]
    return y.reshape(count, -1, height // kernel, width // kernel)


def _odds(minus: float, none: float, plus: float) -> tuple[float, float]:
    """The chances of the minus key and of the plus key, from the three logits."""
    top = max(minus, none, plus)
    minus, none, plus = math.exp(minus - top), math.exp(none - top), math.exp(plus - top)
    total = minus + none + plus
    return minus / total, plus / total


def _mean_key(minus: float, plus: float) -> float:
    """People steer by tapping, so the mean key is executed, never the likeliest."""
    return plus - minus


def _steering(right: float, left: float) -> float:
    """The mean key, unless it is torn between the two ways round something.

    Taps mix one key with none, and are averaged. Left and right both being likely is a fork, whose
    average is a crash, so the lesser side's odds go over to the greater.
    """
    lesser = min(left, right)
    torn = min(max((lesser - TORN[0]) / (TORN[1] - TORN[0]), 0.0), 1.0)
    return math.copysign(abs(left - right) + 2 * torn * lesser, left - right)
