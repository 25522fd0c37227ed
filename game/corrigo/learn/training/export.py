"""From a torch module to the ONNX graph that it drives as."""

import logging
import warnings
from typing import Any
from unittest import mock

import numpy as np
import onnx
import onnxscript.optimizer
import torch

from corrigo.drivers.graph import OBSERVED, read_graph
from corrigo.drivers.policy import NetworkPolicy
from corrigo.errors import UserError
from corrigo.learn.training.models import PolicyModule
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.store import LearnerStore, Weights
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


def frozen(
    own: torch.nn.Module, config: PolicyConfig, store: LearnerStore
) -> tuple[bytes, Weights]:
    """The graph and weights of a module that takes raw observations, checked against the module."""
    own = getattr(own, "policy", own) if hasattr(own, "predict") else own
    if not isinstance(own, torch.nn.Module):
        raise UserError("A learner is made from a torch module. A function can only be examined.")
    if hasattr(own, "reset"):
        raise UserError("A module with memory cannot be kept: a learner sees one moment at a time.")
    body = _Deterministic(own) if hasattr(own, "predict") else own
    kept = store.graph() if store.exists() and store.read().graph_sha256 else None
    graph, module = (
        kept or graph_for(body, config, store),
        PolicyModule(config, body).float().eval(),
    )
    feel, rng = len(config.sensor.feel_mirror(config.vehicle)), np.random.default_rng(0)
    seen = Observation(
        *(rng.uniform(0, 3, (8, *size)).astype("f") for size in (config.sensor.shape, (feel,)))
    )
    inputs = config.sensor.model_inputs(config.sensor.pack(seen))
    if not all(np.isfinite(values).all() for values in module.weights().values()):
        raise UserError("Some of the module's weights are not finite numbers.")
    other_kind = UserError(
        f"This module is not the kind that '{store.name}' has. Choose a new name."
    )
    try:
        theirs = NetworkPolicy(config, module.weights(), graph).actions(seen)
        with torch.no_grad():
            ours = module(*map(torch.tensor, inputs.values())).numpy()
    except (UserError, RuntimeError):
        raise other_kind from None
    if not np.allclose(ours, theirs, atol=1e-3):
        raise other_kind
    return graph, module.weights()


class _Deterministic(torch.nn.Module):
    """A Stable-Baselines3 policy's likeliest action."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.policy = policy
        # After training it holds on to a gradient, which cannot be copied. Predicting drops that.
        policy.predict(np.zeros(policy.observation_space.shape, "f"), deterministic=True)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        action: torch.Tensor = self.policy._predict(observation, deterministic=True)
        return action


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
        # A distribution's checks of its arguments branch on their values, which no graph can.
        unchecked = mock.patch.object(torch.distributions.Distribution, "_validate_args", False)
        with warnings.catch_warnings(action="ignore"), unchecked:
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
            f"and torch must be able to export it to ONNX: {str(error.__cause__ or error)[:300]}"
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
