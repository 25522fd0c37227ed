"""ONNX files as drivers, and the metadata with which an exported policy describes itself."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import onnx
from msgspec import Struct

from corrigo.drivers.graph import read_graph
from corrigo.drivers.network import Network, example_inputs
from corrigo.drivers.onnx_data import read_model
from corrigo.drivers.policy import NetworkPolicy
from corrigo.drivers.signature import MEMORY, NEXT_MEMORY, Port, ports_of, shape_in_words, suits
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
    inputs: dict[str, object] = (
        {"image": "RGB bytes, with the way ahead at the top", "feel": feel}
        if sensor.is_picture
        else {"observation": [*sensor.view_names(), *feel]}
    )
    outputs: dict[str, object] = {
        "action": ["steering: -1 is right, 1 is left", "throttle: from -1 to 1"]
    }
    if policy.network.remembers:
        inputs[MEMORY] = f"zeros after a reset, and then the last {NEXT_MEMORY}"
        outputs[NEXT_MEMORY] = f"the next call's {MEMORY}"
    facts = {"inputs": inputs, "outputs": outputs, "actions_per_second": TICKS_PER_S}
    facts["action_meaning"] = config.vehicle.action_meaning()
    if isinstance(sensor, Rays):
        facts |= {"ray_angles_deg": sensor.all_angles_deg, "ray_range_m": sensor.reach_m}
    origin = versioned.encode(
        Origin(FORMAT, config, round_.method_in_full(), round_.teacher_seconds)
    )
    props = {key: json.dumps(value) for key, value in facts.items()}
    onnx.helper.set_model_props(model, props | {"corrigo": origin.decode()})
    return bytes(model.SerializeToString())


class OnnxPolicy(NetworkPolicy):
    """Any plain graph from one observation to an action. Its inputs may have any names.

    Without Corrigo's metadata, its vehicle and sensor are told from the shapes of its inputs.
    `vehicles` are tried before the built-in ones, and `sensor` is the only one that is tried.
    """

    def __init__(
        self, data: bytes, vehicles: Iterable[Vehicle] = (), sensor: str | None = None
    ) -> None:
        self.weights, self.graph, self.onnx = {}, None, data
        self._choices = tuple(vehicles), sensor
        ports = ports_of(read_graph(data))[0]
        props = {each.key: each.value for each in onnx.ModelProto.FromString(data).metadata_props}
        stored = props.get("corrigo", "").encode()
        self.origin = (
            versioned.decode(stored, Origin, FORMAT, "its metadata", "policy") if stored else None
        )
        configs = [self.origin.design] if self.origin else _configs(*self._choices)
        # A model may leave its sizes open. Then it is for the first config that it runs with.
        errors = []
        for self.config in (c for c in configs if suits(ports, example_inputs(c, real=False))):
            try:
                self.network = Network(read_graph(data), example_inputs(self.config))
                return
            except UserError as error:
                errors.append(error)
        raise errors[0] if errors else _misfit(ports, configs)

    def __reduce__(self) -> tuple[object, ...]:
        return OnnxPolicy, (self.onnx, *self._choices)


def open_onnx(
    path: Path, vehicles: Iterable[Vehicle] = (), sensor: str | None = None
) -> OnnxPolicy:
    with blaming(path):
        return OnnxPolicy(read_model(path), vehicles, sensor)


def _configs(vehicles: Iterable[Vehicle], sensor: str | None) -> list[PolicyConfig]:
    return [
        config_for(vehicle, name, loss="mse").sensing_vehicles(among_traffic)
        for among_traffic in (False, True)
        for vehicle in (*vehicles, *(VEHICLES[kind]() for kind in VEHICLES))
        for name in ([sensor] if sensor else SENSORS)
    ]


def _misfit(ports: Sequence[Port], configs: Sequence[PolicyConfig]) -> UserError:
    takes = f"it takes {' and '.join(map(str, ports[:5]))}"
    sizes = {
        " and ".join(shape_in_words((0, *values.shape[1:])) for values in inputs.values())
        + f" for the {config.vehicle.words.noun}'s {config.sensor.name}": None
        for config in configs
        if not config.sensor.senses_vehicles
        and config.sensor.is_picture == (len(ports[0].shape) > 3)
        and len(inputs := example_inputs(config, real=False)) >= len(ports)
    }
    if not sizes:
        return UserError(
            f"{takes}, but a model gets only the observation and, if it has one, the input {MEMORY}"
        )
    return UserError(
        f"{takes}, but an observation is {', or '.join(sizes)}. "
        "For other rays, give the vehicle's file as --vehicle"
    )
