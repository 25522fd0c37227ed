"""Making a graph that samples take its randomness from the run's seed.

The runtime's random operators follow a generator of their own. So each is replaced by an input,
which is drawn here, and by the arithmetic that turns that input into the operator's result.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from corrigo.errors import UserError

MOST_DRAWS = 1_000_000
_NORMAL = ("RandomNormal", "RandomNormalLike")
_UNIFORM = ("RandomUniform", "RandomUniformLike")


class Noise(NamedTuple):
    """One random input: `distribution` is the name of a method of numpy's `Generator`."""

    name: str
    distribution: str
    parameters: tuple[float, ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def draw(self, rng: np.random.Generator) -> NDArray[Any]:
        return np.asarray(getattr(rng, self.distribution)(*self.parameters, self.shape), self.dtype)


def random_nodes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """A dropout samples only if it has the input that can switch it on."""
    always = (*_NORMAL, *_UNIFORM, "Bernoulli", "Multinomial")
    return [
        node
        for node in model.graph.node
        if node.op_type in always or (node.op_type == "Dropout" and any(node.input[2:]))
    ]


def take_noise_as_inputs(model: onnx.ModelProto, values: Mapping[str, NDArray[Any]]) -> list[Noise]:
    """Rewrite the model. `values` has the random nodes' inputs and results from one call of it."""
    sampling, noises, nodes = random_nodes(model), list[Noise](), list[onnx.NodeProto]()
    for node in model.graph.node:
        if node in sampling:
            noises.append(noise := _noise_for(node, values))
            nodes += _arithmetic(node, noise.name, values)
            kind = helper.np_dtype_to_tensor_dtype(noise.dtype)
            model.graph.input.append(helper.make_tensor_value_info(noise.name, kind, noise.shape))
        else:
            nodes.append(node)
    if sum(np.prod(noise.shape) for noise in noises) > MOST_DRAWS:
        raise UserError(f"a model may draw at most {MOST_DRAWS:,} random numbers for one action")
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return noises


def _noise_for(node: onnx.NodeProto, values: Mapping[str, NDArray[Any]]) -> Noise:
    name, result = f"{node.output[0]}/noise", values[node.output[0]]
    given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    if node.op_type in _NORMAL:
        parameters = given.get("mean", 0.0), given.get("scale", 1.0)
        return Noise(name, "normal", parameters, result.shape, result.dtype)
    if node.op_type in _UNIFORM:
        parameters = given.get("low", 0.0), given.get("high", 1.0)
        return Noise(name, "uniform", parameters, result.shape, result.dtype)
    first = values[node.input[0]]
    if node.op_type == "Multinomial":
        return Noise(name, "gumbel", (0, 1), (result.shape[1], *first.shape), first.dtype)
    return Noise(name, "uniform", (0, 1), first.shape, first.dtype)


def _arithmetic(
    node: onnx.NodeProto, noise: str, values: Mapping[str, NDArray[Any]]
) -> Iterator[onnx.NodeProto]:
    """The nodes that give the random node's result from its noise."""
    out, make = node.output[0], helper.make_node
    a, b, c = (f"{noise}/{step}" for step in "abc")
    kind = helper.np_dtype_to_tensor_dtype(values[out].dtype)
    if node.op_type == "Multinomial":
        # The greatest of the log-probabilities plus Gumbel noise is a draw from them.
        yield make("Add", [node.input[0], noise], [a])
        yield make("ArgMax", [a], [b], axis=2, keepdims=0)
        yield make("Transpose", [b], [c])
        yield make("Cast", [c], [out], to=kind)
    elif node.op_type == "Bernoulli":
        yield make("Less", [noise, node.input[0]], [a])
        yield make("Cast", [a], [out], to=kind)
    elif node.op_type == "Dropout":
        ratio = float(values[node.input[1]]) if node.input[1] else 0.5
        ratio = ratio if values[node.input[2]] else 0.0
        kept = node.output[1] if any(node.output[1:]) else f"{noise}/kept"
        for name, value in ((a, ratio), (b, 1 / (1 - ratio)), (c, 0)):
            constant = onnx.numpy_helper.from_array(np.array(value, values[out].dtype))
            yield make("Constant", [], [name], value=constant)
        yield make("GreaterOrEqual", [noise, a], [kept])
        yield make("Where", [kept, b, c], [f"{noise}/scale"])
        yield make("Mul", [node.input[0], f"{noise}/scale"], [out])
    else:
        yield make("Identity", [noise], [out])
