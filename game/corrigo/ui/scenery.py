"""Drawing a track: the ground, the road with its kerbs and walls, and what stands beside it."""

import math

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.check import road_area
from corrigo.tracks.track import Floats, Track
from corrigo.ui.canvas import Canvas
from corrigo.ui.theme import BLACK, WHITE, look_of
from corrigo.ui.view import View

Rows = NDArray[np.int64]

KERB_FROM_CURVATURE = 1 / 70
KERB_M = 0.7
WALL_M = 0.55
VERGE_M = 2.2
STRIPE_M = 14.0
ARROW_EVERY = 40
PROPS_PER_M = 0.45
PROP_RADIUS_M = (1.4, 3.2)
LIGHT = np.array([0.5, -0.6])


class Scenery:
    """Only the stretches in sight are drawn, so a frame costs the same on any length of track."""

    def __init__(self, track: Track) -> None:
        self._track, self._look = track, look_of(track)
        road, look = road_area(track), self._look
        self._props, self._prop_sizes = _scatter(track, road)
        flare = np.abs(np.roll(track.half_width, -2) - track.half_width)
        self._kerbed = (np.abs(track.curvature) > KERB_FROM_CURVATURE) & (flare < 0.5)
        self._layers = [
            (road.buffer(beyond_m, quad_segs=4).simplify(0.01), colour)
            for beyond_m, colour in (
                (VERGE_M, look.verge),
                (WALL_M + 0.25, look.verge.mix(BLACK, 0.3)),
                (WALL_M, look.wall),
                (0.0, look.road),
            )
        ]

    def draw(self, canvas: Canvas, view: View) -> None:
        self._ground(canvas, view)
        sight = (*(view.middle - view.radius_m), *(view.middle + view.radius_m))
        for area, colour in self._layers:
            rings = shapely.get_rings(shapely.get_parts(shapely.clip_by_rect(area, *sight)))
            canvas.polygons([view(shapely.get_coordinates(ring)) for ring in rings], colour)
        track = self._track
        self._markings(canvas, view, np.flatnonzero(view.near(track.centre, track.half_width)))
        self._draw_props(canvas, view)

    def _at(self, rows: Rows, offset: ArrayLike) -> Floats:
        rows = rows % self._track.samples
        across = self._track.normal[rows] * np.asarray(offset)[..., None]
        return np.asarray(self._track.centre[rows] + across)

    def _ground(self, canvas: Canvas, view: View) -> None:
        canvas.clear(self._look.ground)
        (x, y), reach = view.middle, view.radius_m
        first = math.floor((x - reach) / (2 * STRIPE_M)) * 2 * STRIPE_M
        stripe = np.array([(0, -reach), (STRIPE_M, -reach), (STRIPE_M, reach), (0, reach)])
        stripes = [stripe + np.array([at, y]) for at in np.arange(first, x + reach, 2 * STRIPE_M)]
        canvas.polygons(view(stripes), self._look.patch)

    def _markings(self, canvas: Canvas, view: View, rows: Rows) -> None:
        look, track = self._look, self._track
        bends = rows[self._kerbed[rows]]
        for phase, colour in ((0, look.kerb), (2, look.wall.mix(look.road, 0.15))):
            ends = bends[bends % 4 == phase][:, None] + (0, 1, 2, 2, 1, 0)
            across = track.half_width[ends % track.samples] - np.repeat([0, KERB_M], 3)
            for side in (1, -1):
                canvas.polygons(view(self._at(ends, side * across)), colour)

        dashes = rows[(rows % 6 == 3) & (rows % ARROW_EVERY < ARROW_EVERY - 7)][:, None]
        dash = self._at(dashes + np.array([0, 2, 2, 0]), [0.07, 0.07, -0.07, -0.07])
        canvas.polygons(view(dash), look.line)
        arrows = rows[rows % ARROW_EVERY == ARROW_EVERY - 3][:, None]
        arrow = self._at(arrows + np.array([0, 2, 0, 1]), [0.8, 0, -0.8, 0])
        canvas.polygons(view(arrow), look.line)

        if len(rows) and rows[0] == 0:
            count = round(track.half_width[0] * 2 / 0.8)
            size = track.half_width[0] * 2 / count
            cells = np.array([(i, j) for i in range(3) for j in range(count) if (i + j) % 2])
            local = (cells[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])) * size
            frame = np.array([track.tangent[0], track.normal[0]])
            canvas.polygons(view(local @ frame + track.right[0] + 2.2 * frame[0]), look.wall)

    def _draw_props(self, canvas: Canvas, view: View) -> None:
        look, seen = self._look, view.near(self._props, 5.0)
        places, sizes = self._props[seen], self._prop_sizes[seen]
        for colour, towards_light, share in (
            (look.ground.mix(BLACK, 0.22), -0.45, 1.0),
            (look.prop, 0.0, 1.0),
            (look.prop.mix(WHITE, 0.1), 0.3, 0.62),
        ):
            spots = view(places - LIGHT * towards_light * sizes[:, None]).tolist()
            for spot, size in zip(spots, sizes.tolist(), strict=True):
                canvas.circle(spot, size * share * view.zoom, colour)


def _scatter(track: Track, road: shapely.Polygon) -> tuple[Floats, Floats]:
    """Places and radii of props, clear of the road."""
    rng = np.random.default_rng(0)
    count = int(track.length * PROPS_PER_M)
    places = track.centre[rng.integers(track.samples, size=count)] + rng.normal(0, 26, (count, 2))
    sizes = rng.uniform(*PROP_RADIUS_M, count)
    clear = ~shapely.contains_xy(road.buffer(VERGE_M + PROP_RADIUS_M[1] + 0.5), *places.T)
    return places[clear], sizes[clear]
