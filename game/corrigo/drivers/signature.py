"""Matching a model's inputs and outputs to observations, actions and memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from corrigo.errors import UserError

MEMORY, NEXT_MEMORY = "memory", "next_memory"
MOST_MEMORY = 1_000_000
Inputs = dict[str, NDArray[Any]]
"""A batch of observations: `observation`, or `image` and `feel`."""


@dataclass(frozen=True)
class Port:
    """One input of an ONNX model."""

    name: str
    shape: tuple[int, ...]
    """0 is a size that the model leaves open."""
    dtype: np.dtype[Any]

    def __str__(self) -> str:
        return f"{self.name[:40]} {shape_in_words(self.shape)}"

    def takes(self, row: tuple[int, ...]) -> bool:
        """Whether its last axes suit one observation of this shape."""
        last = self.shape[-len(row) :]
        return len(last) == len(row) and all(a in (0, b) for a, b in zip(last, row, strict=True))

    def fed(self, batch: NDArray[Any]) -> NDArray[Any]:
        """The batch in this input's layout and type. A batch of one may lose its first axis."""
        if batch.ndim == 4 and self.shape[-3] == 3:
            batch = np.moveaxis(batch, -1, 1)
        if more := len(self.shape) - batch.ndim:
            batch = batch[0] if more < 0 else np.expand_dims(batch, tuple(range(1, more + 1)))
        return np.ascontiguousarray(batch, self.dtype)


def shape_in_words(shape: Sequence[int]) -> str:
    return f"({', '.join(str(size or 'n') for size in shape)})"


def ports_of(model: onnx.ModelProto) -> tuple[list[Port], Port | None]:
    """The inputs for the observation, with a picture's first, and the one for memory."""
    fixed, ports = {each.name for each in model.graph.initializer}, {}
    for each in model.graph.input:
        if each.name not in fixed:
            tensor = each.type.tensor_type
            if tensor.elem_type not in onnx.helper.get_all_tensor_dtypes():
                raise UserError(f"its input {each.name[:40]} is not a tensor")
            shape = tuple(max(size.dim_value, 0) for size in tensor.shape.dim) or (0, 0)
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            ports[each.name] = Port(each.name, shape, dtype)
    memory = ports.pop(MEMORY, None)
    if not (ports and model.graph.output):
        raise UserError("it is not an ONNX model with an input and an output")
    if bool(memory) != (NEXT_MEMORY in (each.name for each in model.graph.output)):
        raise UserError(f"a model with memory has the input {MEMORY} and the output {NEXT_MEMORY}")
    if memory and np.prod([size or 1 for size in memory.shape], dtype=float) > MOST_MEMORY:
        raise UserError(f"a model's memory may hold at most {MOST_MEMORY:,} numbers")
    return sorted(ports.values(), key=lambda port: -len(port.shape)), memory


def suits(ports: Sequence[Port], inputs: Inputs) -> bool:
    """Whether the ports take these observations. A picture may have its colours first or last."""
    rows = [values.shape[1:] for values in inputs.values()]
    return len(ports) == len(rows) and all(
        port.takes(row) or port.takes((row[-1], *row[:-1]))
        for port, row in zip(ports, rows, strict=True)
    )


def require_single_observations(ports: Sequence[Port], inputs: Inputs) -> None:
    for port, values in zip(ports, inputs.values(), strict=True):
        batch, *others = port.shape[: 1 - values.ndim] or (1,)
        if any(size != 1 for size in others):
            raise UserError(
                f"it takes {port}, which is a sequence of observations. "
                f"Have it keep earlier ones in the input {MEMORY}"
            )
        if batch > 1:
            raise UserError(
                f"it takes a batch of exactly {batch} observations. "
                "Export it with a batch of one, or with a batch axis of any size"
            )


def action_among(shapes: Mapping[str, tuple[int, ...]]) -> str:
    """Which of a model's outputs steers, from their shapes for one observation.

    It is the one called `action`, or else the only one that holds two numbers.
    """
    named = [name for name in shapes if name.lower() in ("action", "actions")]
    pairs = [name for name in named or shapes if np.prod(shapes[name]) == 2]
    if len(pairs) > 1:
        raise UserError(
            f"its outputs {' and '.join(pairs)[:200]} could each be the action. "
            "Call the right one action, or give no other"
        )
    if not pairs:
        gives = ", ".join(f"{name[:40]} {shapes[name]}" for name in [*(named or shapes)][:5])
        raise UserError(f"an action is two numbers, but for one observation it gives {gives}")
    return pairs[0]
