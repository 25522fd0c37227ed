"""The ray sensor: distances to edges and obstacles, in a fan about the way the vehicle faces."""

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from corrigo.tracks.spec import Along
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.sensors.base import Sensor
from corrigo.world.state import State
from corrigo.world.vehicles.base import Fan, Vehicle

Complexes = NDArray[np.complex128]

# A ray that cuts a bend passes more centre line than its own length.
WALLS_PER_REACH = 1.3
NEAREST_M = 0.1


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

    def view(self, track: Track, state: State, facing: float) -> NDArray[np.float32]:
        return np.asarray(self.views(track, [state], [facing])[0])

    def views(
        self, track: Track, states: Sequence[State], facings: Sequence[float]
    ) -> NDArray[np.float32]:
        """Log distances, left to right: a metre matters more beside a wall than far from it."""
        return np.log(self.distances(track, states, facings), dtype=np.float32)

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

    def beams(self, track: Track, state: State, facing: float) -> Floats:
        metres = self.distances(track, [state], [facing])[0]
        reach = _fan(self)[0] * np.exp(1j * facing) * metres
        return np.column_stack([reach.real + state.x, reach.imag + state.y])

    def distances(self, track: Track, states: Sequence[State], facings: Sequence[float]) -> Floats:
        """A row for each state: metres along each ray to the first edge or obstacle.

        Points are complex numbers in the vehicle's frame, in which it faces along the real axis.
        """
        walls, (fan, lefts) = _walls(track, self.reach_m), _fan(self)
        rows, count = [track.index(state.progress) for state in states], walls.shape[1]
        poses = [
            (complex(s.x, s.y), cmath.rect(1, -f)) for s, f in zip(states, facings, strict=True)
        ]
        frames = np.array(poses)
        points = ((walls[rows] - frames[:, :1]) * frames[:, 1:]).ravel()

        # A ray's line crosses a wall whose ends are on its two sides. The left and right edges
        # alternate, so each wall ends two points further on.
        on_left = lefts.dot(points.astype("F").view("f").reshape(-1, 2).T).ravel() > 0
        ray, first = np.divmod((on_left[:-2] != on_left[2:]).nonzero()[0], len(points))
        state, column = np.divmod(first, count)
        seen = column < count - 2
        if track.crossings:
            back, ahead = np.array([track.sight(row, count // 4) for row in rows])[state].T
            seen &= (-back <= (away := column // 2 - count // 4)) & (away < ahead)
        start, end = points[first], points.take(first + 2, mode="clip")
        wall = (end - start).conj()
        hits = (wall * start).imag / np.where(seen, (wall * fan[ray]).imag, np.inf)
        found = np.full((len(states), len(fan)), self.reach_m)
        np.minimum.at(found.ravel(), state * len(fan) + ray, np.where(hits > 0, hits, np.inf))

        discs = [
            (i, (complex(each.x, each.y) - place) * turn, each.radius**2)
            for i, (place, turn) in enumerate(poses if track.spec.obstacles else ())
            for each in obstacles_near(track, states[i], self.reach_m)
        ]
        if discs:
            state, centres, squared_radii = map(np.array, zip(*discs, strict=True))
            centres = centres[:, None] * fan.conj()
            depth = squared_radii[:, None] - centres.imag**2
            disc, ray = ((depth > 0) & (centres.real > 0)).nonzero()
            hits = centres.real[disc, ray] - np.sqrt(depth[disc, ray])
            np.minimum.at(found.ravel(), state[disc] * len(fan) + ray, hits)
        np.maximum(found, NEAREST_M, out=found)
        return found


@lru_cache(maxsize=8)
def _fan(rays: Rays) -> tuple[Complexes, NDArray[np.float32]]:
    """Each ray's direction, and as (x, y) the direction to the left of it."""
    fan = np.exp(1j * np.radians(rays.all_angles_deg))
    return fan, np.column_stack([-fan.imag, fan.real]).astype("f")


@lru_cache(maxsize=64)
def _walls(track: Track, reach_m: float) -> Complexes:
    """For each sample, the edges' points that may be in reach: left and right in turn."""
    each_way = min(math.ceil(reach_m * WALLS_PER_REACH / track.spacing), track.samples // 2 + 1)
    rows = np.arange(-each_way, track.samples + each_way) % track.samples
    points = np.stack([track.left[rows], track.right[rows]], axis=1).ravel().view(complex)
    return np.lib.stride_tricks.sliding_window_view(points, 2 * (2 * each_way + 1))[::2]
