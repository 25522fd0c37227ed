"""The table of sensors, and what a policy is given."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from corrigo.names import SensorName, VehicleName
from corrigo.tracks.track import Track
from corrigo.world.camera import Camera
from corrigo.world.rays import Rays
from corrigo.world.state import State
from corrigo.world.vehicles import Vehicle

Sensor: TypeAlias = Rays | Camera
Packed: TypeAlias = NDArray[Any] | dict[str, NDArray[Any]]

_ALL_ROUND = tuple(round(360 / 23 * i, 1) for i in range(1, 12))

SENSORS: dict[SensorName, dict[VehicleName, Sensor]] = {
    "rays": {"car": Rays(), "quad": Rays(angles_deg=_ALL_ROUND, reach_m=16.0, ice_ahead_m=())},
    "camera": {"car": Camera(), "quad": Camera(span_m=14.0, behind=0.5)},
}


class Observation(NamedTuple):
    """What the sensor sees, and what the vehicle feels. Either may have a batch axis in front.

    The last axis of `view` runs from left to right, so reversing it mirrors the world.
    """

    view: NDArray[Any]
    feel: NDArray[np.float32]


def observe(sensor: Sensor, track: Track, vehicle: Vehicle, state: State) -> Observation:
    ahead_m = sensor.ice_ahead_m
    dry = not track.spec.ice
    grip = [1.0] * len(ahead_m) if dry else [track.grip_at(state.progress + m) for m in ahead_m]
    feel = np.array([*vehicle.feel(track, state), *grip], np.float32)
    return Observation(sensor.view(track, state, vehicle.facing(state)), feel)


def stacked(observations: Iterable[Observation]) -> Observation:
    return Observation(*map(np.stack, zip(*observations, strict=True)))


def observe_all(
    sensor: Sensor, track: Track, vehicle: Vehicle, states: Iterable[State]
) -> Observation:
    return stacked(observe(sensor, track, vehicle, state) for state in states)


def packed(observation: Observation) -> Packed:
    """As other people's code gets it: one vector for rays, and a dict for the camera."""
    view, feel = observation
    if view.ndim == feel.ndim:
        return np.concatenate([view, feel], axis=-1)
    return {"image": np.ascontiguousarray(np.moveaxis(view, -3, -1)), "feel": feel}


def unpacked(sensor: Sensor, given: Packed) -> Observation:
    if isinstance(given, dict):
        return Observation(np.moveaxis(given["image"], -1, -3), given["feel"])
    return Observation(*np.split(np.asarray(given, np.float32), sensor.shape, axis=-1))


def feel_mirror(sensor: Sensor, vehicle: Vehicle) -> tuple[float, ...]:
    """What each value of `feel` is multiplied by when left and right are swapped."""
    return vehicle.feel_mirror + (1,) * len(sensor.ice_ahead_m)


def feel_echoes(sensor: Sensor, vehicle: Vehicle) -> tuple[bool, ...]:
    """Which values of `feel` mostly repeat the last action."""
    return vehicle.feel_echoes + (False,) * len(sensor.ice_ahead_m)
