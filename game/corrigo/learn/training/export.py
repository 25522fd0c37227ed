"""From a torch module to the ONNX graph that it drives as."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any
from unittest import mock

import numpy as np
import onnx
import torch

from corrigo.drivers.graph import OBSERVED, is_same_graph, read_graph
from corrigo.drivers.network import example_inputs
from corrigo.drivers.own import FunctionPolicy, memory_size_of, own_policy, seeded
from corrigo.drivers.policy import MixturePolicy, NetworkPolicy, Policy
from corrigo.drivers.signature import MEMORY, NEXT_MEMORY, shape_in_words
from corrigo.errors import UserError, blaming
from corrigo.learn.training.models import PolicyModule
from corrigo.learn.training.verification import verify
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.store import LearnerStore, Weights
from corrigo.world.physics import World

TRAINED = "trained"
"""The note on each of a user's weights that training changes."""
SIMPLE = {
    *("Gemm", "Add", "Sub", "Mul", "Div", "Concat", "Constant", "Clip", "Cast", "Identity"),
    *("Relu", "LeakyRelu", "Elu", "Gelu", "Tanh", "Sigmoid", "BatchNormalization"),
}


def graph_for(own: torch.nn.Module, config: PolicyConfig, store: LearnerStore) -> bytes:
    """The graph of a user's module, in which the learner's weights are to run or be trained."""
    if config.model != "own":
        raise UserError(f"'{store.name}' was made without a module of your own.")
    module = PolicyModule(config, _body_of(own_policy(config, own)))
    for round_ in store.read().rounds[-1:] if store.exists() else ():
        ours, theirs = (
            {name: values.shape for name, values in weights.items()}
            for weights in (module.weights(), store.weights(round_))
        )
        if ours != theirs:
            raise UserError(f"This module is not the kind that '{store.name}' was taught with.")
    return _known_or(export_graph(module), module.weights(), store)


def _known_or(graph: bytes, weights: Weights, store: LearnerStore) -> bytes:
    """A graph that the learner has already, if that is the same but for its first weights."""
    known = store.graphs().values() if store.exists() else ()
    return next((old for old in known if is_same_graph(old, graph, weights)), graph)


def exported(source: Policy, store: LearnerStore, world: World) -> NetworkPolicy:
    """A user's module or Stable-Baselines3 model as a graph and weights that drive as it does."""
    config = source.config
    module = PolicyModule(config, _body_of(source))
    weights = module.weights()
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise UserError("Some of the module's weights are not finite numbers.")
    graph = _known_or(export_graph(module), weights, store)
    with blaming("The exported module"):
        policy = NetworkPolicy(config, weights, graph)
    verify(policy, source, world)
    return policy


def _body_of(source: Policy) -> torch.nn.Module:
    if not isinstance(source, FunctionPolicy):
        if isinstance(source, NetworkPolicy | MixturePolicy):
            raise UserError("A learner is made from a torch module, and this is a stored policy.")
        from corrigo.learn.training.sb3_module import Sb3Module

        return Sb3Module(source)  # type: ignore[arg-type]
    if not isinstance(source.function, torch.nn.Module):
        raise UserError("A learner is made from a torch module. A function can only be examined.")
    if source.resets_itself:
        raise UserError(
            "A module that keeps its memory in itself, and has a method reset, can only be "
            "examined. To save it, give it memory_size, and have it take and give its memory."
        )
    return source.function


def export_graph(module: PolicyModule) -> bytes:
    """A graph whose weights are inputs. A user's module keeps its first weights as their defaults.

    This can take seconds, so the rounds that Corrigo trains share one.
    """
    simple = _traced_if_simple(module)
    model = simple or _exported(module)
    config, weights = module.config, module.weights()
    names = {key: module.stored_name(key) for key in module.stored()}
    trained = {names[key] for key, each in module.named_parameters() if each.requires_grad}
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    kinds = {names.get(each.name): each.data_type for each in model.graph.initializer}
    constants = [each for each in model.graph.initializer if each.name not in names]
    del model.graph.initializer[:], model.graph.value_info[:]
    model.graph.initializer.extend(constants)
    for each in model.graph.input if config.model != "own" else ():
        for axis, size in enumerate(each.type.tensor_type.shape.dim[1:], 1):
            size.dim_param = f"{each.name}_{axis}"
    for name, values in weights.items():
        kind = kinds.get(name, onnx.TensorProto.FLOAT)
        sizes = [None] * values.ndim
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, kind, sizes))
    if not simple:
        from onnxscript.optimizer import optimize

        model = optimize(model)
    for each in (*model.graph.node, *model.graph.input, *model.graph.output):
        # These hold stack traces, and so the paths of the machine that exported it.
        del each.metadata_props[:]
    for name in weights.keys() - set(OBSERVED) if config.model == "own" else ():
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights[name], name))
        model.graph.initializer[-1].doc_string = TRAINED if name in trained else ""
    return bytes(read_graph(model.SerializeToString()).SerializeToString())


def _traced_if_simple(module: PolicyModule) -> onnx.ModelProto | None:
    """A user's plain dense network, by torch's older exporter, which is twenty times as quick.

    That exporter is deprecated and follows less, so any other module is left to the newer one.
    """
    config, file = module.config, io.BytesIO()
    if config.model != "own" or config.sensor.is_picture or memory_size_of(module.body):
        return None
    seen = torch.tensor(example_inputs(config, real=False)["observation"])
    with suppress(Exception), seeded(0), _quiet():
        _try_once(module.eval(), {"seen": seen})
        # This warns of a branch on a tensor's value, of which a trace would keep only one side.
        warnings.simplefilter("error", torch.jit.TracerWarning)  # type: ignore[attr-defined]
        torch.onnx.export(
            module,
            (seen,),
            file,  # type: ignore[arg-type]
            input_names=["observation"],
            output_names=["action"],
            dynamic_axes={"observation": {0: "rows"}, "action": {0: "rows"}},
            opset_version=20,
            export_params=False,
            do_constant_folding=False,
            dynamo=False,
        )
        model: onnx.ModelProto = onnx.ModelProto.FromString(file.getvalue())
        inputs = {each.name for each in model.graph.input[1:]}
        if {x.op_type for x in model.graph.node} <= SIMPLE and inputs <= module.stored().keys():
            del model.graph.input[1:]
            return model
    return None


def _exported(module: PolicyModule) -> onnx.ModelProto:
    for part in module.modules():
        if isinstance(part, torch.nn.RNNBase):
            part.register_forward_pre_hook(lambda _, inputs: _contiguous(inputs))
    try:
        return _traced(module, rows=5)
    except UserError:
        # A module may be written for one observation at a time.
        return _traced(module, rows=1)


def _traced(module: PolicyModule, rows: int) -> onnx.ModelProto:
    """Trace the module on this many rows. With more than one, the graph takes any batch size."""
    observed = example_inputs(module.config, real=False)
    values = (torch.tensor(each[:rows]) for each in observed.values())
    inputs = dict(zip(("seen", "feel"), values, strict=False))
    if size := memory_size_of(module.body):
        inputs[MEMORY] = torch.zeros(rows, size)
    _try_once(module.eval(), inputs)
    # A distribution's checks of its arguments branch on their values, which no graph can.
    unchecked = mock.patch.object(torch.distributions.Distribution, "_validate_args", False)
    any_batch = {name: {0: torch.export.Dim.DYNAMIC} for name in inputs}
    try:
        with unchecked, seeded(0), _quiet():
            program = torch.onnx.export(
                module,
                kwargs=inputs,
                input_names=[*observed, MEMORY][: len(inputs)],
                output_names=["action", NEXT_MEMORY] if size else ["action"],
                dynamic_shapes=any_batch if rows > 1 else None,
                dynamo=True,
                optimize=False,
                verbose=False,
            )
    except RuntimeError as error:
        raise UserError(f"torch cannot export the module to ONNX. {_cause(error)}") from error
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    sizes = [each.type.tensor_type.shape.dim[0] for each in model.graph.input]
    if rows > 1 and any(size.dim_value for size in sizes):
        raise UserError("torch has fixed the size of the module's batch.")
    return model


def _contiguous(given: Any) -> Any:
    """torch cannot export a recurrent layer whose state is a slice, as it is of a memory."""
    if isinstance(given, torch.Tensor):
        return given.clone(memory_format=torch.contiguous_format)
    return tuple(map(_contiguous, given)) if type(given) in (tuple, list) else given


def _try_once(module: PolicyModule, inputs: dict[str, torch.Tensor]) -> None:
    """An error in the module itself is clearer here than from within the exporter."""
    try:
        with seeded(0), torch.no_grad():
            module(**inputs)
    except (RuntimeError, TypeError, IndexError) as error:
        config = module.config
        shapes = [(0, *each.shape[1:]) for each in inputs.values()]
        shapes[0] = (0, *config.sensor.shape) if config.sensor.is_picture else shapes[0]
        raise UserError(
            f"The module must take {' and '.join(map(shape_in_words, shapes))} for the "
            f"{config.vehicle.words.noun}'s {config.sensor.name}: {str(error)[:300]}"
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of packages that it does not need, and prints pages when it fails."""
    disabled = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(disabled)


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    said = str(error).strip().partition("\n")[0][:300]
    if "data-dependent" in said:
        return "It branches on a tensor's value. Use torch.where instead of if, and no item()."
    return said
