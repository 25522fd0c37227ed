"""The table of sensors, and what a policy is given."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from corrigo.tracks.track import Track
from corrigo.world.rays import Rays
from corrigo.world.state import State
from corrigo.world.vehicles import Vehicle

Sensor: TypeAlias = Rays

SENSORS: dict[str, Sensor] = {"rays": Rays()}


class Observation(NamedTuple):
    """What the sensor sees and what the vehicle feels. Nothing in it tells the last action.

    The last axis of `view` runs from left to right, so reversing it mirrors the world.
    """

    view: NDArray[np.float32]
    motion: NDArray[np.float32]


def observe(sensor: Sensor, track: Track, vehicle: Vehicle, state: State) -> Observation:
    return Observation(sensor.view(track, state), np.array(vehicle.motion(state), np.float32))
