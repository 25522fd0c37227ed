"""ONNX files as drivers, and the metadata with which an exported policy describes itself."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from msgspec import Struct
from numpy.typing import NDArray

from corrigo.drivers.graph import read_graph
from corrigo.drivers.onnx_data import read_model
from corrigo.drivers.policy import NetworkPolicy
from corrigo.drivers.runtime import runner
from corrigo.errors import UserError, blaming
from corrigo.names import SENSORS, VEHICLES
from corrigo.store import versioned
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.store.learners.learner import Round
from corrigo.world.sensors.rays import Rays
from corrigo.world.state import TICKS_PER_S
from corrigo.world.vehicles.base import Vehicle

SUFFIX = ".onnx"
FORMAT = 1


class Origin(Struct, frozen=True):
    """What an exported policy keeps under the metadata key `corrigo`."""

    format: int
    design: PolicyConfig
    method: str
    teacher_seconds: float


def described(policy: NetworkPolicy, round_: Round) -> bytes:
    """The model that drives, with metadata that says what goes in and what comes out."""
    model, config = onnx.ModelProto.FromString(policy.onnx), policy.config
    sensor, feel = config.sensor, config.sensor.feel_names(config.vehicle)
    facts: dict[str, object] = {
        "inputs": {"image": "RGB bytes, with the way ahead at the top", "feel": feel}
        if sensor.is_picture
        else {"observation": [*sensor.view_names(), *feel]},
        "outputs": {"action": ["steering: -1 is right, 1 is left", "throttle: from -1 to 1"]},
        "actions_per_second": TICKS_PER_S,
    }
    if isinstance(sensor, Rays):
        facts |= {"ray_angles_deg": sensor.all_angles_deg, "ray_range_m": sensor.reach_m}
    origin = versioned.encode(Origin(FORMAT, config, round_.method, round_.teacher_seconds))
    props = {key: json.dumps(value) for key, value in facts.items()}
    onnx.helper.set_model_props(model, props | {"corrigo": origin.decode()})
    return bytes(model.SerializeToString())


class OnnxPolicy(NetworkPolicy):
    """Any plain graph from one observation to an action. Its inputs may have any names.

    Without Corrigo's metadata, its vehicle and sensor are told from the shapes of its inputs.
    `vehicles` are tried before the built-in ones.
    """

    def __init__(self, data: bytes, vehicles: Iterable[Vehicle] = ()) -> None:
        model, self.weights, self.graph = read_graph(data), {}, None
        self.onnx, self._vehicles = data, tuple(vehicles)
        props = {each.key: each.value for each in onnx.ModelProto.FromString(data).metadata_props}
        stored = props.get("corrigo", "").encode()
        self.origin = (
            versioned.decode(stored, Origin, FORMAT, "its metadata", "policy") if stored else None
        )
        fixed = {each.name for each in model.graph.initializer}
        inputs = [each for each in model.graph.input if each.name not in fixed]
        if not (inputs and model.graph.output):
            raise UserError("it is not an ONNX model with an input and an output")
        shapes = [[size.dim_value for size in each.type.tensor_type.shape.dim] for each in inputs]
        self.config = self.origin.design if self.origin else _config_taking(shapes, self._vehicles)
        self._output, self._inputs = (
            model.graph.output[0].name,
            list(zip(inputs, shapes, strict=True)),
        )
        self._takes_batches = all(len(shape) > 1 and not shape[0] for shape in shapes)
        self._start(lambda: runner(bytes(model.SerializeToString())))

    def __reduce__(self) -> tuple[object, ...]:
        return OnnxPolicy, (self.onnx, self._vehicles)

    def _run(self, inputs: dict[str, NDArray[Any]]) -> NDArray[np.float32]:
        count, fed = len(next(iter(inputs.values()))), {}
        for (each, shape), values in zip(self._inputs, inputs.values(), strict=True):
            planes_first = values.ndim == 4 and shape[-3:-2] == [3]
            kind = onnx.helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
            values = (np.moveaxis(values, -1, 1) if planes_first else values).astype(kind)
            # One row at a time has a batch axis, unless the model has none.
            fed[each.name] = (
                [values]
                if self._takes_batches
                else values[:, None]
                if len(shape) == values.ndim
                else values
            )
        try:
            calls = (dict(zip(fed, row, strict=True)) for row in zip(*fed.values(), strict=True))
            actions = [self._runner([self._output], call)[0] for call in calls]
        # onnxruntime's errors share no base class.
        except Exception as error:
            raise UserError(f"The model failed: {str(error)[:300]}") from None
        return np.array(actions, np.float32).reshape(count, -1)


def open_onnx(path: Path, vehicles: Iterable[Vehicle] = ()) -> OnnxPolicy:
    with blaming(path):
        return OnnxPolicy(read_model(path), vehicles)


def _config_taking(shapes: list[list[int]], vehicles: Iterable[Vehicle]) -> PolicyConfig:
    widths = []
    for vehicle in (*vehicles, *(VEHICLES[name]() for name in VEHICLES)):
        for config in (config_for(vehicle, sensor, loss="mse") for sensor in SENSORS):
            picture = config.sensor.is_picture
            width = len(config.sensor.feel_mirror(vehicle)) + config.sensor.shape[0] * (not picture)
            if len(shapes) == 1 + picture and shapes[-1][-1:] == [width]:
                return config
            widths += [f"{width} for the {vehicle.words.noun}"] * (not picture)
    takes = " and ".join(str(tuple(size or "n" for size in shape)) for shape in shapes)
    raise UserError(f"it takes {takes}, but an observation has {', '.join(widths)}")
