"""Tracks packed into a few arrays, so that runs on different tracks share a compiled call."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from msgspec.structs import astuple
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import ArrayLike, NDArray

from corrigo.kernels import dtype_of, kernel
from corrigo.tracks.crossings import Crossing
from corrigo.tracks.lane import Lane, Sample
from corrigo.tracks.polyline import chords_of, steps_of
from corrigo.tracks.spec import Obstacle
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import Hazards
from corrigo.world.state import StateRow
from corrigo.world.vehicles.base import Vehicle

WALL_RADIUS_M = 0.3
"""A wall is a chain of capsules of this radius, which just touch the edge of the track."""
FLOOR_FROM_NORMAL = 0.64
"""In a cave, a wall that faces up this much (a slope under 50 degrees) is floor."""
NEAR_MISS_M = 0.5


class Point(NamedTuple):
    x: float
    y: float


class Wall(NamedTuple):
    """The capsule beside one sample. It ends where the next one begins."""

    x: float
    y: float
    is_open: bool
    is_floor: bool


class Side(NamedTuple):
    """One side of the vehicle's convex body, in its own frame, with its outward unit normal."""

    x: float
    y: float
    end_x: float
    end_y: float
    normal_x: float
    normal_y: float


class WorldRow(NamedTuple):
    """One track's place in the atlas's arrays, and its own numbers."""

    first_sample: int
    samples: int
    first_obstacle: int
    obstacles: int
    first_crossing: int
    crossings: int
    spacing: float
    length: float
    size: float
    gust_mps: float
    pace_mps: float
    """The mean pace of `expert`."""
    longest_wall_m: float
    longest_edge_m: float
    body_radius_m: float
    half_centre_m: float
    half_radius_m: float
    """Each half of the body fits into a disc that is this far from its middle, and this large."""
    margin_m: float
    """The vehicle nearly misses whatever its middle comes this close to."""


class Atlas(NamedTuple):
    """Some tracks, for one vehicle. Where a sample has two rows, all the left ones come first."""

    worlds: Sequence[WorldRow]
    samples: Sequence[Sample]
    edges: Sequence[Point]
    walls: Sequence[Wall]
    clearances_m: Sequence[float]
    """No wall is nearer than this to each sample."""
    planned_mps: Sequence[float]
    obstacles: Sequence[Obstacle]
    crossings: Sequence[Crossing]
    body: Sequence[Side]


@kernel
def lane_of(atlas: Atlas, state: StateRow) -> Lane:
    world = atlas.worlds[state.world]
    samples = atlas.samples[world.first_sample : world.first_sample + world.samples]
    return Lane(samples, world.spacing, world.length, world.size)


@kernel
def hazards_of(atlas: Atlas, state: StateRow, draws: Sequence[float]) -> Hazards:
    world = atlas.worlds[state.world]
    obstacles = atlas.obstacles[world.first_obstacle : world.first_obstacle + world.obstacles]
    return Hazards(obstacles, world.gust_mps, draws, 0.0)


@kernel
def plan_of(atlas: Atlas, state: StateRow) -> Sequence[float]:
    world = atlas.worlds[state.world]
    return atlas.planned_mps[world.first_sample : world.first_sample + world.samples]


@kernel
def crossings_of(atlas: Atlas, state: StateRow) -> Sequence[Crossing]:
    world = atlas.worlds[state.world]
    return atlas.crossings[world.first_crossing : world.first_crossing + world.crossings]


def atlas_of(track: Track, vehicle: Vehicle, planned_mps: ArrayLike, pace_mps: float) -> Atlas:
    from scipy.spatial import ConvexHull, KDTree

    spec, size, terrain = track.spec, track.lane.size, vehicle.terrain
    edges, walls = np.stack([track.left, track.right]), track.outside(WALL_RADIUS_M * size)
    is_floor = (track.facing_up() > FLOOR_FROM_NORMAL) & terrain.side_view
    # The nearest point of a wall is within half a spacing of one of these.
    dense = shapely.get_coordinates(shapely.segmentize(shapely.linearrings(walls), track.spacing))
    to_point_m = np.asarray(KDTree(dense).query(track.centre)[0])
    to_wall_m = np.sqrt(np.maximum(to_point_m**2 - track.spacing**2 / 4, 0))
    clearances_m = to_wall_m - WALL_RADIUS_M * size

    corners = np.array(vehicle.outline(), float)
    corners = corners[ConvexHull(corners).vertices]
    normals = chords_of(corners)[:, ::-1] * (1, -1) / steps_of(corners)[:, None]
    half = np.abs(corners).max(axis=0) * (0.5, 1)
    # In a cave the vehicle meets walls with its ends as well as with its top and bottom.
    across_m = vehicle.length_m if terrain.side_view else vehicle.width_m
    world = WorldRow(
        0, track.samples, 0, len(spec.obstacles), 0, len(track.crossings),
        track.spacing, track.length, size, spec.gust_mps, pace_mps,
        steps_of(walls).max(), steps_of(edges).max(), np.hypot(*corners.T).max(),
        half[0], np.hypot(*half),
        across_m / 2 + NEAR_MISS_M * terrain.size * vehicle.size,
    )  # fmt: skip
    arrays: list[Any] = [
        _rows(WorldRow, [world]),
        _columns(Sample, track.centre, track.tangent, track.half_width, track.grip),
        _columns(Point, edges.reshape(-1, 2)),
        _columns(Wall, walls.reshape(-1, 2), track.open.ravel(), is_floor.ravel()),
        clearances_m,
        np.array(planned_mps, float),
        _rows(Obstacle, map(astuple, spec.obstacles)),
        _rows(Crossing, track.crossings),
        _columns(Side, corners, np.roll(corners, -1, axis=0), normals),
    ]
    return Atlas(*arrays)


def joined_atlas(atlases: Sequence[Atlas]) -> Atlas:
    """One atlas of the worlds of several, which must be for the same vehicle."""
    parts = zip(*(atlas[:-1] for atlas in atlases), strict=True)
    worlds, *arrays = (np.concatenate(each).view(each[0].dtype) for each in parts)
    for part in ("sample", "obstacle", "crossing"):
        worlds[f"first_{part}"] = worlds[f"{part}s"].cumsum() - worlds[f"{part}s"]
    return Atlas._make([worlds, *arrays, atlases[0].body])


def _rows(row: type, values: Iterable[tuple[Any, ...]]) -> NDArray[Any]:
    return np.array([*map(tuple, values)], dtype_of(row))


def _columns(row: type, *columns: Floats | NDArray[np.bool_]) -> NDArray[Any]:
    return np.asarray(unstructured_to_structured(np.column_stack(columns), dtype_of(row)))
