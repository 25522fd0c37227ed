"""The ray sensor: distances to edges and obstacles, in a fan about the way the vehicle faces."""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from corrigo.tracks.spec import Along
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.sensors.base import Sensor
from corrigo.world.state import State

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

    @property
    def shape(self) -> tuple[int, ...]:
        return (2 * len(self.angles_deg) + 1,)

    def view(self, track: Track, state: State, facing: float) -> NDArray[np.float32]:
        """Log distances, left to right: a metre matters more beside a wall than far from it."""
        return np.log(self.distances(track, state, facing), dtype=np.float32)

    @property
    def limits(self) -> tuple[float, float]:
        return math.log(NEAREST_M) - 0.01, math.log(self.reach_m) + 0.01

    @property
    def is_all_round(self) -> bool:
        even = np.arange(1, len(self.angles_deg) + 1) * 360 / self.shape[0]
        return np.allclose(sorted(self.angles_deg), even, atol=0.5)

    @property
    def grip_probes_m(self) -> tuple[float, ...]:
        return self.ice_ahead_m

    def beams(self, track: Track, state: State, facing: float) -> Floats:
        reach = _fan(self.angles_deg) * np.exp(1j * facing) * self.distances(track, state, facing)
        return np.column_stack([reach.real + state.x, reach.imag + state.y])

    def distances(self, track: Track, state: State, facing: float) -> Floats:
        """Metres along each ray to the first edge or obstacle, at most `reach_m`."""
        walls, count = _walls(track, self.reach_m)
        first, rays = 2 * track.index(state.progress), self.shape[0]
        if track.crossings:
            back, ahead = track.sight(first // 2, each_way := count // 4)
            first, count = first + 2 * (each_way - back), 2 * (back + ahead + 1)
        # One product gives every wall point in every ray's frame: first across it, then along.
        cos, sin, x, y = math.cos(facing), math.sin(facing), state.x, state.y
        own = np.array(((cos, sin, -x * cos - y * sin), (-sin, cos, x * sin - y * cos)))
        frames = _axes(self.angles_deg).dot(own)
        seen = frames.dot(walls[first : first + count].T)
        across, along = seen[:rays].ravel(), seen[rays:].ravel()
        # A wall is hit where it changes sides. The two edges alternate, so its end is 2 further.
        left = across > 0
        changes = left[:-2] != left[2:]
        changes[count - 2 :: count] = changes[count - 1 :: count] = False
        at = changes.nonzero()[0]
        ends = at + 2
        a, b = across[at], across[ends]
        hits = (a * along[ends] - b * along[at]) / (a - b)
        hits[hits < 0] = self.reach_m
        found = np.full(rays, self.reach_m)
        np.minimum.at(found, at // count, hits)
        for obstacle in obstacles_near(track, state, self.reach_m):
            centre = frames.dot((obstacle.x, obstacle.y, 1.0))
            depth = obstacle.radius**2 - centre[:rays] ** 2
            hit = (depth > 0) & (centre[rays:] > 0)
            np.minimum(found, centre[rays:] - np.sqrt(np.abs(depth)), out=found, where=hit)
        np.maximum(found, NEAREST_M, out=found)
        return found


@lru_cache(maxsize=8)
def _fan(angles_deg: tuple[float, ...]) -> Complexes:
    left = np.radians(sorted(angles_deg))
    fan: Complexes = np.exp(1j * np.concatenate([left[::-1], [0.0], -left]))
    return fan


@lru_cache(maxsize=8)
def _axes(angles_deg: tuple[float, ...]) -> Floats:
    """In the vehicle's frame: the direction to the left of each ray, then that of each ray."""
    axes = np.concatenate([1j * _fan(angles_deg), _fan(angles_deg)])
    return np.column_stack([axes.real, axes.imag])


@lru_cache(maxsize=16)
def _walls(track: Track, reach_m: float) -> tuple[Floats, int]:
    """Rows of (x, y, 1), left and right in turn. Those in reach of sample i start at row 2i."""
    each_way = min(math.ceil(reach_m * WALLS_PER_REACH / track.spacing), track.samples // 2 + 1)
    rows = np.arange(-each_way, track.samples + each_way + 1) % track.samples
    points = np.stack([track.left[rows], track.right[rows]], axis=1).reshape(-1, 2)
    return np.column_stack([points, np.ones(len(points))]), 2 * (2 * each_way + 1)
