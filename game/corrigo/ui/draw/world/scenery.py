"""What a road's and a cave's scenery share: only the part in sight is ever drawn."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import shapely
from msgspec.structs import replace
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from corrigo.tracks.polyline import spans_of
from corrigo.tracks.reshape import scaled_spec
from corrigo.tracks.track import Floats, Track, build
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import Colour, look_of
from corrigo.ui.draw.world.mesh import Mesh
from corrigo.ui.draw.world.view import View
from corrigo.world.obstacles import obstacles_near, usual_places
from corrigo.world.state import State

Rows = NDArray[np.int64]
ICE = Colour(176, 226, 248)
ROAD_PIECE = 40
LONGEST_EDGE_M = 12.0
"""An edge that begins behind the camera must end before it comes into sight."""


class Nearby(NamedTuple):
    areas: list[tuple[list[Floats], Colour]]
    meshes: list[Mesh]


class Scenery(ABC):
    """`draw_ground` is what lies flat, and `draw_solids` what stands on it.

    Scenery is made for the standard size. Its `track` is a copy of that size, and the methods that
    a subclass writes are given the view and the state in that copy's units.
    """

    areas: list[tuple[BaseGeometry, Colour]]
    meshes: list[Mesh]
    boulder: Mesh

    def __init__(self, track: Track) -> None:
        self.size = size = track.size
        track = track if size == 1 else build(scaled_spec(track.spec, 1 / size, 1.0))
        self.track, self.look, self.scale = track, look_of(track), track.spec.terrain.size
        pieces = np.array_split(np.arange(track.samples), track.samples // ROAD_PIECE + 2)
        self.road = self.strips([np.arange(r[0], r[-1] + 3) % track.samples for r in pieces])
        shapely.prepare(self.road)
        self.cones = np.zeros((0, 2))
        self._nearby = list[tuple[Floats, float, Nearby]]()
        self._boulders: tuple[object, list[Mesh]] = None, []

    def draw_ground(self, canvas: Canvas, view: View, state: State | None) -> None:
        """Without a `state` it is drawn as a map."""
        self._draw_ground(canvas, view.in_units(self.size), state and self._in_units(state))

    def draw_solids(self, canvas: Canvas, view: View, state: State | None) -> None:
        self._draw_solids(canvas, view.in_units(self.size), state and self._in_units(state))

    def draw_overhead(self, canvas: Canvas, view: View, state: State) -> bool:
        """Draw what lies over the vehicle, and say whether that hides it."""
        return self._draw_overhead(canvas, view.in_units(self.size), self._in_units(state))

    @abstractmethod
    def _draw_ground(self, canvas: Canvas, view: View, state: State | None) -> None: ...

    @abstractmethod
    def _draw_solids(self, canvas: Canvas, view: View, state: State | None) -> None: ...

    def _draw_overhead(self, canvas: Canvas, view: View, state: State) -> bool:
        return False

    def _in_units(self, state: State) -> State:
        size = self.size
        return replace(state, x=state.x / size, y=state.y / size, progress=state.progress / size)

    def draw_map(self, canvas: Canvas, view: View) -> None:
        self.draw_ground(canvas, view, None)
        self.draw_solids(canvas, view, None)

    def boulders(self, state: State | None) -> list[Mesh]:
        """The obstacles where they are in this state, or in their usual places without one."""
        near = obstacles_near(self.track, state, 100) if state else usual_places(self.track)
        if not near:
            return []
        if near != self._boulders[0]:
            places, radii = [(o.x, o.y) for o in near], [o.radius for o in near]
            turns = [o.offset / o.radius for o in near]
            self._boulders = near, [self.boulder.placed(places, radii, turns).lit()]
        return self._boulders[1]

    def nearby(self, view: View) -> Nearby:
        """The areas and meshes, clipped to the view. The last two results are cached."""
        for middle, reach_m, nearby in self._nearby:
            if 0 < reach_m - view.radius_m - np.abs(view.middle - middle).max() < view.radius_m:
                return nearby
        middle, reach_m = view.middle, 1.3 * view.radius_m
        box = (*(middle - reach_m), *(middle + reach_m))
        nearby = Nearby(
            [(_rings(area, box), ink) for area, ink in self.areas],
            [mesh.within(middle, reach_m) for mesh in self.meshes],
        )
        self._nearby = [(middle, reach_m, nearby), *self._nearby[:1]]
        return nearby

    def beside(self, where: NDArray[np.bool_], width_m: float) -> BaseGeometry:
        """The ground within this distance of the marked pieces of the two edges."""
        edges = zip((self.track.left, self.track.right), where, strict=True)
        lines = [edge[run] for edge, marked in edges for run in runs_of(marked)]
        outline = shapely.MultiLineString(lines).simplify(0.02 * self.scale)
        return outline.buffer(width_m, quad_segs=3).simplify(0.03 * self.scale)

    def is_clear(self, places: Floats, by_m: Floats | float) -> NDArray[np.bool_]:
        """Which places are at least this far from the road."""
        near = shapely.dwithin(self.road, shapely.points(places), by_m)  # type: ignore[arg-type]
        return np.asarray(~near)

    def strips(self, runs: list[Rows]) -> BaseGeometry:
        """The road along each run of samples, as one area."""
        outlines = (np.vstack([self.track.left[run], self.track.right[run[::-1]]]) for run in runs)
        whole = shapely.union_all([shapely.make_valid(shapely.Polygon(each)) for each in outlines])
        return whole.simplify(0.03 * self.scale)


def runs_of(marked: NDArray[np.bool_]) -> list[Rows]:
    """The samples that bound each run of marked pieces of a closed line."""
    return [np.arange(begin, end + 1) % len(marked) for begin, end in spans_of(marked)]


def _rings(area: BaseGeometry, box: tuple[float, ...]) -> list[Floats]:
    """The outlines and holes of the part of `area` that is in the box."""
    parts = shapely.get_parts(shapely.clip_by_rect(area, *box))
    rings = shapely.segmentize(shapely.get_rings(parts), LONGEST_EDGE_M)
    return [shapely.get_coordinates(each) for each in rings]
