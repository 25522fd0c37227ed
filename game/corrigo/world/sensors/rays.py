"""The ray sensor: distances to edges and obstacles, in a fan about the way the vehicle faces."""

import math
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from corrigo.kernels import dtype_of
from corrigo.tracks.spec import Along
from corrigo.tracks.track import Floats
from corrigo.world.atlas import Point
from corrigo.world.batch import FIRST, Batch, Rows
from corrigo.world.physics import World
from corrigo.world.sensors.base import Sensor
from corrigo.world.state import State
from corrigo.world.vehicles.base import Fan, Vehicle

NEAREST_M = 0.1
WIDEST_GAP_DEG = 170


class Rays(Struct, Sensor, frozen=True, tag="rays", tag_field="name", forbid_unknown_fields=True):
    """A fan that is symmetric about straight ahead. `angles_deg` lists its left half."""

    name = "rays"
    about = "distances; learns in a second"

    version: int = 1
    angles_deg: Annotated[
        tuple[Annotated[float, Meta(gt=0, lt=180)], ...], Meta(max_length=180)
    ] = (4, 9, 15, 22, 31, 42, 55, 70, 90)
    reach_m: Annotated[float, Meta(ge=1, le=500)] = 60.0
    ice_ahead_m: Annotated[tuple[Along, ...], Meta(max_length=50)] = (0, 6, 12, 20, 30, 42)
    """Rays cannot see ice, so the grip this far down the road is given with them."""
    straight_ahead: bool = True
    """Whether there is a middle ray. An even number of rays has none."""
    vehicles: bool = False

    @classmethod
    def on(cls, vehicle: Vehicle) -> Self:
        options = dict(vehicle.sensor_options.get(cls.name, {}))
        if isinstance(fan := getattr(vehicle, "rays", None), Fan):
            # All round, the last ray must not lie on the first.
            step = fan.field_of_view_deg / (fan.count - (fan.field_of_view_deg < 360))
            angles = (np.arange(fan.count) - (fan.count - 1) / 2) * step
            options["angles_deg"] = tuple(angles[angles > 0].round(4).tolist())
            options |= {"reach_m": fan.range_m, "straight_ahead": fan.count % 2 == 1}
        return cls(**options)

    @property
    def all_angles_deg(self) -> list[float]:
        """Of every ray, from left to right. Positive is to the left."""
        left = sorted(self.angles_deg)
        return [*left[::-1], *[0.0] * self.straight_ahead, *(-angle for angle in left)]

    def view_names(self) -> list[str]:
        return [f"log_distance_m_at_{angle:g}_deg" for angle in self.all_angles_deg]

    @property
    def shape(self) -> tuple[int, ...]:
        return (2 * len(self.angles_deg) + self.straight_ahead,)

    def views(self, batch: Batch, runs: Rows, facings: Floats) -> NDArray[np.float32]:
        """Log distances, left to right: a metre matters more beside a wall than far from it."""
        metres = self.distances(batch, runs, facings)
        return np.log(metres, out=metres)

    @property
    def limits(self) -> tuple[float, float]:
        return math.log(NEAREST_M) - 0.01, math.log(self.reach_m) + 0.01

    @property
    def is_all_round(self) -> bool:
        even = np.arange(1, len(self.angles_deg) + 1) * 360 / self.shape[0]
        return self.straight_ahead and np.allclose(sorted(self.angles_deg), even, atol=0.5)

    @property
    def grip_probes_m(self) -> tuple[float, ...]:
        return self.ice_ahead_m

    def beams(self, world: World, state: State) -> Floats:
        facing = world.vehicle.facing(state)
        metres = self.distances(Batch.of_one(world, state), FIRST, np.array([facing], float))[0]
        reach = np.exp(1j * (facing + np.radians(self.all_angles_deg))) * metres
        return np.column_stack([reach.real + state.x, reach.imag + state.y])

    def distances(self, batch: Batch, runs: Rows, facings: Floats) -> NDArray[np.float32]:
        """A row for each run: metres along each ray to the first edge or obstacle."""
        metres = np.empty((len(runs), *self.shape), np.float32)
        batch.worlds[0].code.cast_rays(
            batch.atlas, batch.states, batch.draws, runs, facings,
            _fan(self), NEAREST_M, self.reach_m, metres,
        )  # fmt: skip
        return metres


@lru_cache(maxsize=8)
def _fan(rays: Rays) -> NDArray[Any]:
    """Each ray's direction, clockwise. Unused rays behind the vehicle complete the turn."""
    angles = rays.all_angles_deg
    gaps = math.ceil((360 - 2 * angles[0]) / WIDEST_GAP_DEG)
    behind = np.linspace(-angles[0], angles[0] - 360, gaps + 1)[1:-1]
    return np.exp(1j * np.radians([*angles, *behind])).view(dtype_of(Point))
