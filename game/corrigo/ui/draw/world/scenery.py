"""Drawing a track: the ground, the road or cave with its walls, and what stands beside it."""

import math
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from corrigo.tracks.crossings import apart
from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour, look_of
from corrigo.ui.draw.world.bridges import draw_deck, is_beneath
from corrigo.ui.draw.world.markings import ICE, CaveMarkings, RoadMarkings, Rows, runs_of
from corrigo.ui.draw.world.view import View
from corrigo.world.obstacles import obstacles_near, usual_places
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

ROAD_PIECE = 40
WALL_M = 0.55
VERGE_M = 2.2
GLOW_M = 0.22
STRIPE_M = 14.0
PROPS_PER_M = 0.28
PROP_RADIUS_M = (1.4, 3.2)
STARS = np.random.default_rng(0).random((170, 3))
LIGHT = np.array([0.5, -0.6])
_ROCK = np.array(
    [(1, 0.1), (0.62, 0.8), (-0.15, 1), (-0.9, 0.5), (-0.92, -0.4), (-0.2, -1), (0.7, -0.72)]
)


class Scenery:
    """Draws the part of a track and its surroundings that is in view."""

    def __init__(self, track: Track, vehicle: Vehicle) -> None:
        cave = vehicle.terrain.side_view
        self._track, self._look = track, look_of(track)
        self._scale = vehicle.terrain.size
        self._markings = (CaveMarkings if cave else RoadMarkings)(track, self._look)
        pieces = np.array_split(np.arange(track.samples), track.samples // ROAD_PIECE + 2)
        road = _strips(track, [np.arange(rows[0], rows[-1] + 3) % track.samples for rows in pieces])
        self._props, self._prop_sizes = self._scatter_props(road)
        self._layers = [
            (area.simplify(0.03 * self._scale), ink) for area, ink in self._areas(road) if area
        ]
        self._middle, self._reach_m = np.zeros(2), 0.0
        self._nearby: list[tuple[list[Floats], Colour]] = []

    def draw_ground(self, canvas: Canvas, view: View) -> None:
        canvas.clear(self._look.ground)
        if self._look.props == "stars":
            self._draw_stars(canvas, view)
            return
        (x, y), reach, width = view.middle, view.radius_m, STRIPE_M * self._scale
        first = math.floor((y - reach) / (2 * width)) * 2 * width
        stripe = np.array([(-reach, 0), (-reach, width), (reach, width), (reach, 0)])
        stripes = [stripe + np.array([x, at]) for at in np.arange(first, y + reach, 2 * width)]
        canvas.polygons(view(stripes), self._look.patch, smooth=False)
        seen = view.near(self._props, 1.5 * self._prop_sizes)
        shadow = self._look.ground.mix(BLACK, 0.22)
        self._draw_props(canvas, view, self._props[seen], self._prop_sizes[seen], shadow)

    def draw_track(self, canvas: Canvas, view: View, state: State | None = None) -> None:
        """Without a `state` it draws a map, with each obstacle in its usual place."""
        for rings, colour in self._layers_near(view):
            canvas.polygons(map(view, rings), colour)
        self._markings.draw(canvas, view, state)
        for crossing in self._track.crossings:
            if not (state and is_beneath(self._track, crossing, state)):
                draw_deck(canvas, view, self._track, crossing, self._look)
        near = obstacles_near(self._track, state, min(2 * view.radius_m, 120)) if state else None
        for obstacle in usual_places(self._track) if near is None else near:
            at, radius = np.array([obstacle.x, obstacle.y]), obstacle.radius * view.zoom
            canvas.circle(view(at), radius, INK.danger)
            canvas.circle(view(at), radius * 0.84, self._look.prop)
            top = view(at - LIGHT * 0.2 * obstacle.radius + _ROCK * 0.5 * obstacle.radius)
            canvas.polygon(top, self._look.prop.mix(WHITE, 0.2))

    def draw_overhead(self, canvas: Canvas, view: View, state: State) -> bool:
        """Draw the bridges above the vehicle's road, and say whether one hides the vehicle."""
        track, hidden = self._track, False
        for crossing in track.crossings:
            if is_beneath(track, crossing, state):
                draw_deck(canvas, view, track, crossing, self._look)
                row = track.index(state.progress)
                hidden |= bool(apart(row, crossing.under, track.samples) <= crossing.reach)
        return hidden

    def _layers_near(self, view: View) -> list[tuple[list[Floats], Colour]]:
        """The layers, clipped to the view so that a long track draws as fast as a short one."""
        spare_m = self._reach_m - view.radius_m - np.abs(view.middle - self._middle).max()
        if not 0 < spare_m < view.radius_m:
            self._middle, self._reach_m = view.middle, 1.2 * view.radius_m
            box = (*(self._middle - self._reach_m), *(self._middle + self._reach_m))
            self._nearby = [(_rings(area, box), ink) for area, ink in self._layers]
        return self._nearby

    def _areas(self, road: BaseGeometry) -> list[tuple[BaseGeometry, Colour]]:
        track, look, scale = self._track, self._look, self._scale

        def beside(where: NDArray[np.bool_], width_m: float) -> BaseGeometry:
            edges = zip((track.left, track.right), where, strict=True)
            lines = [edge[run] for edge, marked in edges for run in runs_of(marked)]
            outline = shapely.MultiLineString(lines).simplify(0.02 * scale)
            return outline.buffer(width_m * scale, quad_segs=4)

        return [
            (beside(~track.open, VERGE_M), look.verge),
            (beside(~track.open, WALL_M), look.wall),
            (beside(self._markings.floor, 1.3 * WALL_M), look.kerb),
            (beside(track.open, GLOW_M), look.kerb),
            (road, look.road),
            (_strips(track, runs_of(track.grip < 1)), ICE),
        ]

    def _scatter_props(self, road: BaseGeometry) -> tuple[Floats, Floats]:
        """Places and radii of props, clear of the road."""
        track, scale, rng = self._track, self._scale, np.random.default_rng(0)
        count = int(track.length * PROPS_PER_M / scale)
        places = track.centre[rng.integers(track.samples, size=count)]
        places += rng.normal(0, 26 * scale, (count, 2))
        sizes = rng.uniform(*PROP_RADIUS_M, count) * scale
        taken = road.simplify(0.3 * scale).buffer((VERGE_M + PROP_RADIUS_M[1] + 0.5) * scale)
        shapely.prepare(taken)
        clear = ~shapely.contains_xy(taken, *places.T)
        return places[clear], sizes[clear]

    def _draw_props(
        self, canvas: Canvas, view: View, places: Floats, sizes: Floats, shadow: Colour
    ) -> None:
        look = self._look
        for colour, towards_light, share in (
            (shadow, -0.45, 1.0),
            (look.prop, 0.0, 1.0),
            (look.prop.mix(WHITE, 0.1), 0.3, 0.62),
        ):
            spots = places - LIGHT * towards_light * sizes[:, None]
            if look.props == "rocks":
                rocks = spots[:, None] + _ROCK * (0.7 * share * sizes)[:, None, None]
                canvas.blobs(view(rocks), colour)
            else:
                canvas.discs(view(spots), sizes * share * view.zoom, colour)

    def _draw_stars(self, canvas: Canvas, view: View) -> None:
        """The deeper a star lies, the more slowly it passes."""
        field, depth = 190.0, 0.15 + 0.4 * STARS[:, 2:]
        places = (STARS[:, :2] * field - view.middle * depth) % field - field / 2 + view.middle
        spots, seen = view(places), view.near(places, 1.0)
        for third in range(3):
            rows, near = seen & ((STARS[:, 2] * 3).astype(int) == third), (third + 0.5) / 3
            colour = self._look.prop.mix(self._look.patch, 0.3 + 0.7 * near)
            canvas.dots(spots[rows], 0.3 + 1.3 * near, colour)


def _rings(area: BaseGeometry, box: tuple[float, ...]) -> list[Floats]:
    """The outlines and holes of the part of `area` that is in the box."""
    parts = shapely.get_parts(shapely.clip_by_rect(area, *box))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(parts)]


def _strips(track: Track, runs: list[Rows]) -> BaseGeometry:
    """The road along each run of samples, as one area."""
    outlines = (np.vstack([track.left[run], track.right[run[::-1]]]) for run in runs)
    return shapely.union_all([shapely.make_valid(shapely.Polygon(each)) for each in outlines])


@lru_cache(maxsize=8)
def scenery_of(track: Track, vehicle: Vehicle) -> Scenery:
    return Scenery(track, vehicle)
