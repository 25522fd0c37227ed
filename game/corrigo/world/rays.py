"""The ray sensor: distances to edges and obstacles, in a fan about the way the vehicle faces."""

import math
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from corrigo.tracks.spec import Along
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.state import State

Complexes = NDArray[np.complex128]

# A ray that cuts a bend passes more centre line than its own length.
WALLS_PER_REACH = 1.3
NEAREST_M = 0.1


class Rays(Struct, frozen=True, tag="rays", tag_field="name", forbid_unknown_fields=True):
    """A fan that is symmetric about straight ahead. `angles_deg` lists its left half."""

    name: ClassVar[str] = "rays"
    VERSION: ClassVar[int] = 1

    version: int = VERSION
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

    def directions(self, facing: float) -> Complexes:
        """Each ray's unit vector in the world, as x + iy."""
        return _fan(self.angles_deg) * complex(math.cos(facing), math.sin(facing))

    def distances(self, track: Track, state: State, facing: float) -> Floats:
        """Metres along each ray to the first edge or obstacle, at most `reach_m`."""
        walls, count = _walls(track, self.reach_m)
        first = track.index(state.progress)
        near = walls[:, first : first + count] - complex(state.x, state.y)
        # Turned so that each ray is the +x axis, a wall is hit where its y changes sign.
        turns = self.directions(facing).conj()
        turned = (turns[:, None, None] * near).ravel()
        above = turned.imag > 0
        changes = above[:-1] != above[1:]
        changes[count - 1 :: count] = False
        at = changes.nonzero()[0]
        a, b = turned[at], turned[at + 1]
        along = (a.conj() * b).imag / (b.imag - a.imag)
        along[along < 0] = self.reach_m
        distances = np.full(self.shape, self.reach_m)
        np.minimum.at(distances, at // (2 * count), along)
        for obstacle in obstacles_near(track, state, self.reach_m):
            centre = turns * complex(obstacle.x - state.x, obstacle.y - state.y)
            depth = obstacle.radius**2 - centre.imag**2
            hit = (depth > 0) & (centre.real > 0)
            np.minimum(distances, centre.real - np.sqrt(np.abs(depth)), out=distances, where=hit)
        np.maximum(distances, NEAREST_M, out=distances)
        return distances


@lru_cache(maxsize=8)
def _fan(angles_deg: tuple[float, ...]) -> Complexes:
    left = np.radians(sorted(angles_deg))
    fan: Complexes = np.exp(1j * np.concatenate([left[::-1], [0.0], -left]))
    return fan


@lru_cache(maxsize=16)
def _walls(track: Track, reach_m: float) -> tuple[Complexes, int]:
    """Both edges, padded so that those in reach of sample i are columns i to i + count."""
    each_way = min(math.ceil(reach_m * WALLS_PER_REACH / track.spacing), track.samples // 2 + 1)
    rows = np.arange(-each_way, track.samples + each_way + 1) % track.samples
    return np.stack([track.left[rows], track.right[rows]]) @ np.array([1, 1j]), 2 * each_way + 1
