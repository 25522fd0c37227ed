"""A user's module rebuilt from its graph, so that the game and the commands can train it too."""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional as f

from corrigo.drivers.graph import read_graph
from corrigo.drivers.signature import MEMORY
from corrigo.errors import UserError
from corrigo.learn.training.export import TRAINED

PREFIX = "module/"


def _as_in_torch(operator: str) -> Callable[..., Any]:
    return lambda a, *inputs: getattr(torch, operator.lower())(*inputs)


# By ONNX operator: a function of its attributes `a`, and of its inputs.
OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: _as_in_torch(name) for name in ("Add", "Sub", "Mul", "Div", "MatMul", "Pow", "Neg")},
    **{name: _as_in_torch(name) for name in ("Relu", "Tanh", "Sigmoid", "Erf", "Exp", "Sqrt")},
    **{name: _as_in_torch(name) for name in ("Abs", "Log", "Sin", "Cos", "Where", "Greater")},
    "Less": lambda a, x, y: x < y,
    "LessOrEqual": lambda a, x, y: x <= y,
    "Selu": lambda a, x: f.selu(x),
    "Celu": lambda a, x: f.celu(x, a.get("alpha", 1.0)),
    "Softplus": lambda a, x: f.softplus(x),
    "Mish": lambda a, x: f.mish(x),
    "PRelu": lambda a, x, slope: x.where(x >= 0, x * slope),
    "HardSwish": lambda a, x: f.hardswish(x),
    "HardSigmoid": lambda a, x: (a.get("alpha", 0.2) * x + a.get("beta", 0.5)).clamp(0, 1),
    "Identity": lambda a, x: x,
    "Constant": lambda a: torch.tensor(onnx.numpy_helper.to_array(a["value"])),
    "Cast": lambda a, x: x.float() if a["to"] == onnx.TensorProto.FLOAT else x.long(),
    "Shape": lambda a, x: torch.tensor(x.shape[a.get("start", 0) : a.get("end")]),
    "Concat": lambda a, *parts: torch.cat([x.to(parts[0].device) for x in parts], a["axis"]),
    "Reshape": lambda a, x, shape: x.reshape(shape.tolist()),
    "Squeeze": lambda a, x, axes: x.squeeze(axes.tolist()),
    "Unsqueeze": lambda a, x, axes: x.unsqueeze(int(axes)),
    "Transpose": lambda a, x: x.permute(a["perm"]),
    "Clip": lambda a, x, low=None, high=None: x.clamp(low, high),
    "Elu": lambda a, x: f.elu(x, a.get("alpha", 1.0)),
    "LeakyRelu": lambda a, x: f.leaky_relu(x, a.get("alpha", 0.01)),
    "Gelu": lambda a, x: f.gelu(x, approximate=a.get("approximate", b"none").decode()),
    "Softmax": lambda a, x: x.softmax(a.get("axis", -1)),
    "Gemm": lambda a, x, w, b=None: f.linear(x, w if a.get("transB") else w.T, b),
    "Conv": lambda a, x, w, b=None: f.conv2d(
        x, w, b, a["strides"], a["pads"][:2], a["dilations"], a["group"]
    ),
    "MaxPool": lambda a, x: f.max_pool2d(
        x, a["kernel_shape"], a["strides"], a["pads"][:2], ceil_mode=bool(a.get("ceil_mode"))
    ),
    "LayerNormalization": lambda a, x, w, b=None: f.layer_norm(x, w.shape, w, b, a["epsilon"]),
    "BatchNormalization": lambda a, x, w, b, mean, variance: f.batch_norm(
        x, mean, variance, w, b, eps=a["epsilon"]
    ),
}


class GraphModule(nn.Module):
    """Runs the graph's nodes in torch. Its state dict has the keys that the user's module had.

    The graph is of the module as it drives, so dropout and batch statistics take no part.
    """

    def __init__(self, graph: bytes) -> None:
        super().__init__()
        model = read_graph(graph).graph
        if MEMORY in (each.name for each in model.input):
            raise UserError(
                "Its module has memory, so only your own code can train it. Give that the "
                "learner's recordings, and keep the result with corrigo.save_learner."
            )
        # The last node clips the action, which would stop the gradient.
        *nodes, clip = model.node
        self._output = clip.input[0]
        if strangers := {node.op_type for node in nodes} - OPERATORS.keys():
            raise UserError(
                f"Its own torch module uses {min(strangers)}, which only the module itself can "
                "train. Pass the module to corrigo.teach."
            )
        read = onnx.helper.get_attribute_value
        self._nodes = [
            (n.op_type, {a.name: read(a) for a in n.attribute}, list(n.input), n.output[0])
            for n in nodes
        ]
        self._constants: dict[str, Tensor] = {}
        for each in model.initializer:
            values = torch.tensor(onnx.numpy_helper.to_array(each))
            if each.name.startswith(PREFIX):
                self._register(each.name.removeprefix(PREFIX), values, each.doc_string == TRAINED)
            else:
                self._constants[each.name] = values

    def forward(self, seen: Tensor, feel: Tensor | None = None) -> Tensor:
        """The graph's own scaling still has its first values, which change nothing."""
        values = {name: each.to(seen.device) for name, each in self._constants.items()}
        values |= {PREFIX + name: each for name, each in self.named_parameters()}
        if feel is None:
            values["observation"] = seen
        else:
            values |= {"image": seen.permute(0, 2, 3, 1), "feel": feel}
        for operator, attributes, inputs, output in self._nodes:
            values[output] = OPERATORS[operator](attributes, *map(values.get, inputs))
        return values[self._output]

    def _register(self, key: str, values: Tensor, trained: bool) -> None:
        *path, name = key.split(".")
        owner: nn.Module = self
        for part in path:
            if not hasattr(owner, part):
                owner.add_module(part, nn.Module())
            owner = owner.get_submodule(part)
        owner.register_parameter(name, nn.Parameter(values, requires_grad=trained))
