"""The ONNX graphs that policies run as, and the check that makes someone else's safe to run.

A learner's graph takes its weights as inputs, so one graph serves all its rounds. The built-in
models' graphs are in `assets/graphs`, which `make graphs` exports from `learn/training/models.py`.
"""

from collections.abc import Collection
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from corrigo import shipped
from corrigo.errors import UserError
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.store import Weights

MAX_NODES = 10_000
MAX_BYTES = 50_000_000
OBSERVED = ("observation", "image", "feel", "memory")
"""The inputs that are not weights."""
_STANDARD = ("", "ai.onnx")
_PLAIN_ATTRIBUTES = {
    getattr(onnx.AttributeProto, kind)
    for kind in ("FLOAT", "INT", "STRING", "TENSOR", "FLOATS", "INTS", "STRINGS")
}


def is_aligned(weights: Weights) -> bool:
    """Whether these are the weights of a `learn.training.alignment.AlignedModule`."""
    return "turn_fit" in weights


def shipped_graph(config: PolicyConfig, weights: Weights) -> Path:
    """Sizes are left open in these graphs, so each suits any sensor of its kind."""
    seen = "picture" if config.sensor.is_picture else "aligned" if is_aligned(weights) else "vector"
    return shipped.ASSETS / "graphs" / f"{seen}-{config.model}-{config.loss}.onnx"


def read_graph(data: bytes) -> onnx.ModelProto:
    """The graph, rebuilt from its nodes and tensors alone.

    ONNX's standard operators only do arithmetic. So this refuses other operators, which may load
    code, tensors that are kept in other files, and subgraphs, which may hide both or loop forever.
    """
    try:
        model = onnx.ModelProto.FromString(data)
    except DecodeError as error:
        raise UserError(f"the graph is damaged ({error})") from None
    graph, tensors = model.graph, list(model.graph.initializer)
    if len(graph.node) > MAX_NODES:
        raise UserError(f"a graph may have at most {MAX_NODES:,} nodes")
    for node in graph.node:
        plain = all(each.type in _PLAIN_ATTRIBUTES for each in node.attribute)
        if node.domain not in _STANDARD or not onnx.defs.has(node.op_type) or not plain:
            raise UserError(f"the graph's {node.op_type} is not plain arithmetic, so it is refused")
        tensors += [attribute.t for attribute in node.attribute]
    if any(tensor.external_data or tensor.data_location for tensor in tensors):
        raise UserError("the graph keeps some of its data in other files, so it is refused")
    return onnx.helper.make_model(
        onnx.helper.make_graph(graph.node, "corrigo", graph.input, graph.output, graph.initializer),
        opset_imports=[each for each in model.opset_import if each.domain in _STANDARD],
        ir_version=model.ir_version,
    )


def weight_names(model: onnx.ModelProto) -> Collection[str]:
    return {each.name for each in model.graph.input} - set(OBSERVED)


def with_weights(graph: bytes, weights: Weights) -> onnx.ModelProto:
    """A whole ONNX model, from observations to actions."""
    model = read_graph(graph)
    if weight_names(model) != set(weights):
        raise UserError("the weights do not fit the model and sensor of their learner")
    inputs, tensors = list(model.graph.input), list(model.graph.initializer)
    del model.graph.input[:], model.graph.initializer[:]
    model.graph.initializer.extend(each for each in tensors if each.name not in weights)
    for each in inputs:
        if each.name in OBSERVED:
            model.graph.input.append(each)
            continue
        kind = onnx.helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
        values = weights[each.name].astype(kind)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, each.name))
    return model


def is_same_graph(one: bytes, other: bytes, weights: Weights) -> bool:
    """Whether two graphs have the same nodes and constants, and differ in their weights at most."""
    fits = weight_names(read_graph(one)) == weight_names(read_graph(other)) == set(weights)
    return fits and with_weights(one, weights) == with_weights(other, weights)
