"""Training steps for the built-in dense networks on the CPU, compiled by numba.

These networks are so small that torch spends most of a step between its operations. A step here
is the one that `supervised` takes with torch for any other model, and a test compares the two.
"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from corrigo.kernels import kernel
from corrigo.world.compiler import compiled_apart

type Table = Annotated[NDArray[Any], np.dtype("f4")]

BETAS, EPSILON = (0.9, 0.98), 1e-8
"""The settings of AdamW."""


def descend(
    state: Table,
    sizes: Sequence[int],
    inputs: Table,
    targets: Table,
    weights: Table,
    rates: Sequence[float],
    steps_taken: int,
    decay: float,
) -> None:
    """Take a step of AdamW at each learning rate, each on the next batch of the rows.

    The rows of `state` are the parameters, in torch's order, and their two moments. `sizes` are the
    widths of the input and of each layer. `weights` has a weight for each axis of each row.
    """
    batch, gradient = len(inputs) // len(rates), np.empty_like(state[0])
    values = [np.empty((batch, size), np.float32) for size in sizes]
    slopes = [np.empty((batch, size), np.float32) for size in sizes]
    for step, rate in enumerate(rates):
        rows = slice(step * batch, (step + 1) * batch)
        values[0] = inputs[rows]
        _forward(state[0], values)
        _slopes_of_loss(values[-1], targets[rows], weights[rows], slopes[-1])
        _backward(state[0], values, slopes, gradient)
        _adamw(state, gradient, rate, steps_taken + step + 1, decay)


@kernel
def _layer(parameters: Table, first: int, inputs: int, outputs: int) -> tuple[Table, Table]:
    """The weights and the biases of the layer whose parameters begin at `first`."""
    middle = first + inputs * outputs
    return parameters[first:middle].reshape(outputs, inputs), parameters[middle : middle + outputs]


@kernel
def _forward(parameters: Table, values: list[Table]) -> None:
    first = 0
    for number in range(1, len(values)):
        before, after = values[number - 1], values[number]
        weights, biases = _layer(parameters, first, before.shape[1], after.shape[1])
        first += weights.size + biases.size
        np.dot(before, weights.T, after)
        for row in range(after.shape[0]):
            for unit in range(after.shape[1]):
                after[row, unit] += biases[unit]
        if number < len(values) - 1:
            _tanh(after.reshape(-1))


@kernel
def _tanh(values: Table) -> None:
    """Lambert's continued fraction, which is within 1e-4, and which numba can vectorise."""
    f = np.float32
    for i in range(len(values)):
        x = min(max(values[i], f(-4.97)), f(4.97))
        s = x * x
        above = x * (f(135135) + s * (f(17325) + s * (f(378) + s)))
        values[i] = above / (f(135135) + s * (f(62370) + s * (f(3150) + s * f(28))))


@kernel
def _slopes_of_loss(outputs: Table, targets: Table, weights: Table, slopes: Table) -> None:
    """Two outputs have the squared error. Six are the logits of three keys on each axis."""
    for row in range(len(outputs)):
        for axis in range(2):
            if outputs.shape[1] == 2:
                error = outputs[row, axis] - targets[row, axis]
                slopes[row, axis] = 2 * error * weights[row, axis]
                continue
            at, total = 3 * axis, np.float32(0)
            most = max(outputs[row, at], outputs[row, at + 1], outputs[row, at + 2])
            for key in range(at, at + 3):
                slopes[row, key] = np.exp(outputs[row, key] - most)
                total += slopes[row, key]
            for key in range(at, at + 3):
                error = slopes[row, key] / total - targets[row, key]
                slopes[row, key] = error * weights[row, axis]


@kernel
def _backward(parameters: Table, values: list[Table], slopes: list[Table], gradient: Table) -> None:
    first, ones = len(parameters), np.ones(len(values[0]), np.float32)
    for number in range(len(values) - 1, 0, -1):
        before, after = values[number - 1], slopes[number]
        first -= (before.shape[1] + 1) * after.shape[1]
        of_weights, of_biases = _layer(gradient, first, before.shape[1], after.shape[1])
        np.dot(after.T, before, of_weights)
        np.dot(ones, after, of_biases)
        if number > 1:
            weights = _layer(parameters, first, before.shape[1], after.shape[1])[0]
            back, tanhs = np.dot(after, weights, slopes[number - 1]).ravel(), before.ravel()
            for i in range(len(back)):
                back[i] *= np.float32(1) - tanhs[i] * tanhs[i]


@kernel
def _adamw(state: Table, gradient: Table, rate: float, step: int, decay: float) -> None:
    f, parameters, means, squares = np.float32, state[0], state[1], state[2]
    stride, unbias = f(rate / (1 - BETAS[0] ** step)), f(1 / (1 - BETAS[1] ** step))
    for i in range(len(gradient)):
        means[i] += f(1 - BETAS[0]) * (gradient[i] - means[i])
        squares[i] += f(1 - BETAS[1]) * (gradient[i] * gradient[i] - squares[i])
        change = stride * means[i] / (np.sqrt(squares[i] * unbias) + f(EPSILON))
        parameters[i] = parameters[i] * f(1 - rate * decay) - change


@cache
def compiled_descend() -> Any:
    return compiled_apart(descend).descend
