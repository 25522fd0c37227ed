"""From a torch module to the ONNX graph that it drives as."""

import logging
import warnings

import numpy as np
import onnx
import onnxscript.optimizer
import torch

from corrigo.drivers.graph import OBSERVED, read_graph
from corrigo.errors import UserError
from corrigo.learn.training.models import PolicyModule
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.store import LearnerStore
from corrigo.world.sensors.base import Observation

TRAINED = "trained"
"""The note on each of a user's weights that training changes."""


def graph_for(own: torch.nn.Module, config: PolicyConfig, store: LearnerStore) -> bytes:
    """The graph of a user's module. It must be the kind that the learner's rounds have."""
    if config.model != "own":
        raise UserError(f"'{store.name}' was made without a module of your own.")
    module = PolicyModule(config, own)
    for round_ in store.read().rounds[-1:] if store.exists() else ():
        ours, theirs = (
            {name: values.shape for name, values in weights.items()}
            for weights in (module.weights(), store.weights(round_))
        )
        if ours != theirs:
            raise UserError(f"This module is not the kind that '{store.name}' was taught with.")
    return export_graph(module)


def export_graph(module: PolicyModule) -> bytes:
    """A graph whose weights are inputs. A user's module keeps its first weights as their defaults.

    This takes seconds, so it is done once for a learner and never for a round.
    """
    config, batch = module.config, torch.export.Dim("n")
    feel = len(config.sensor.feel_mirror(config.vehicle))
    example = Observation(np.zeros((3, *config.sensor.shape), "f"), np.zeros((3, feel), "f"))
    inputs = config.sensor.model_inputs(config.sensor.pack(example))
    # The exporter warns of optional packages that it does not need here.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            module.eval().outputs(*map(torch.tensor, example))
            program = torch.onnx.export(
                module,
                tuple(map(torch.tensor, inputs.values())),
                input_names=list(inputs),
                output_names=["action"],
                dynamic_shapes=[{0: batch}] * len(inputs),
                optimize=False,
                verbose=False,
            )
    except (RuntimeError, TypeError) as error:
        raise UserError(
            f"The module must take a view {config.sensor.shape} and {feel} more values, "
            f"and torch must be able to export it to ONNX: {str(error)[:500]}"
        ) from error
    assert program is not None
    model, weights = program.model_proto, module.weights()
    names = {key: module.stored_name(key) for key in module.state_dict()}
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
    model = onnxscript.optimizer.optimize(model)
    for each in (*model.graph.node, *model.graph.input, *model.graph.output):
        # These hold stack traces, and so the paths of the machine that exported it.
        del each.metadata_props[:]
    for name in weights.keys() - set(OBSERVED) if config.model == "own" else ():
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights[name], name))
        model.graph.initializer[-1].doc_string = TRAINED * (name in trained)
    return bytes(read_graph(model.SerializeToString()).SerializeToString())
