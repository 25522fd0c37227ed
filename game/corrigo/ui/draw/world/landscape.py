"""A road's scenery: the ground, its barriers, and the world that stands beside it."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from corrigo.tracks.crossings import apart
from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, WHITE, Colour
from corrigo.ui.draw.world import props
from corrigo.ui.draw.world.bridges import draw_deck, is_beneath
from corrigo.ui.draw.world.markings import bends_of, road_paint, yards_of
from corrigo.ui.draw.world.mesh import SHADOW_PER_M, Mesh, lathe, ring
from corrigo.ui.draw.world.scenery import ICE, Scenery, runs_of
from corrigo.ui.draw.world.view import View
from corrigo.world.state import State

WALL_M, WALL_HEIGHT_M = 0.6, 0.85
VERGE_M, PIT_M = 2.4, 5.0
PROPS_PER_M = 0.3
LANDMARK_EVERY_M, LAMP_EVERY_M = 70, 30
HIDES_PER_M = 1.1
"""How much ground a prop hides behind it, for each metre of its height. None may hide the road."""
DUSK, RIVER = Colour(24, 28, 72), Colour(46, 128, 178)
STARS = np.random.default_rng(0).random((240, 3))
STAR_FIELD_M = 420.0


class Landscape(Scenery):
    def __init__(self, track: Track) -> None:
        super().__init__(track)
        track = self.track
        look, self._rng = self.look, np.random.default_rng(track.samples)
        self._in_space, self._around = look.props == "stars", props.SURROUNDINGS[look.props]
        self._taken = np.zeros((0, 3))
        """The place and radius of each landmark."""
        self._shadows = list[Mesh]()
        self._lamps = np.zeros((0, 2))
        solids = Mesh.joined([*self._barriers(), *self._props()]).lit()
        flats = Mesh.joined([] if self._in_space else [self._patches(), *self._shadows])
        below = solids.corners[..., 2].max(axis=1) <= 0
        self.meshes = [Mesh.joined([flats, solids[below]]), road_paint(track, look), solids[~below]]
        self.areas = [(area, ink) for area, ink in self._areas() if area]
        self.boulder = lathe(
            ring(7, 1.04), look.rock.mix(WHITE, 0.12), (0, 1), (0.7, 1), (1.4, 0.55)
        )
        rows = np.flatnonzero(bends_of(track) & (np.arange(track.samples) % 3 == 0))
        outer = -np.sign(track.curvature[rows]) * (track.half_width[rows] - 0.3)
        walled = ~track.open[(outer < 0).astype(int), rows]
        self.cones = (track.centre[rows] + track.normal[rows] * outer[:, None])[walled]

    def _draw_ground(self, canvas: Canvas, view: View, state: State | None) -> None:
        nearby, track = self.nearby(view), self.track
        canvas.clear(self.look.ground)
        if self._in_space:
            self._draw_stars(canvas, view)
        nearby.meshes[0].draw(canvas, view, sort=False)
        for rings, colour in nearby.areas:
            canvas.polygons(map(view, rings), colour)
        nearby.meshes[1].draw(canvas, view, sort=False)
        lamps = self._lamps[view.near(self._lamps, 7.0)]
        for spot, scale in zip(*view.with_scale(lamps), strict=True):
            canvas.glow(spot, 7 * scale, Colour(62, 36, 0), squash=0.65)
        for crossing in track.crossings:
            if not (state and is_beneath(track, crossing, state)):
                draw_deck(canvas, view, track, crossing, self.look)

    def _draw_solids(self, canvas: Canvas, view: View, state: State | None) -> None:
        self.nearby(view).meshes[2].draw(canvas, view)
        for boulders in self.boulders(state):
            feet = np.unique(boulders.anchors, axis=0)
            shadows = feet[:, None, :2] + ring(10, 0.72) * feet[:, None, 3:] + SHADOW_PER_M / 2
            canvas.faces(view(shadows[view.near(feet[:, :2], 5.0)]), _shaded(self.look.road))
            boulders.draw(canvas, view)
        if state:
            canvas.haze(self.look.haze)

    def _draw_overhead(self, canvas: Canvas, view: View, state: State) -> bool:
        track, hidden = self.track, False
        for crossing in track.crossings:
            if is_beneath(track, crossing, state):
                draw_deck(canvas, view, track, crossing, self.look)
                row = track.index(state.progress)
                hidden |= bool(apart(row, crossing.under, track.samples) <= crossing.reach)
        return hidden

    def _areas(self) -> Iterator[tuple[BaseGeometry, Colour]]:
        track, look = self.track, self.look
        if not self._in_space:
            yield self.beside(~track.open, VERGE_M), look.verge
            # A chasm: its far rim, ledges that go down into shadow, and water at the bottom.
            for reach_m, colour in (
                (PIT_M + 0.7, look.rock.mix(WHITE, 0.15)),
                (PIT_M, look.rock.mix(DUSK, 0.25)),
                (0.78 * PIT_M, look.rock.mix(DUSK, 0.55)),
                (0.56 * PIT_M, RIVER.mix(DUSK, 0.45)),
                (0.36 * PIT_M, RIVER.mix(DUSK, 0.15)),
            ):
                yield self.beside(track.open, reach_m), colour
        else:
            yield self.beside(track.open, 0.8), look.kerb.mix(look.ground, 0.7)
        yield self.beside(track.open, 0.25), look.kerb
        yield self.road, look.road
        yield self.strips(runs_of(yards_of(track))), look.road.mix(look.wall, 0.3)
        shadow = translate(self.beside(~track.open, 0.35), *SHADOW_PER_M * WALL_HEIGHT_M * 0.45)
        yield shadow & self.road, _shaded(look.road)
        yield self.strips(runs_of(track.grip < 1)), ICE

    def _barriers(self) -> Iterator[Mesh]:
        """Blocks along each walled edge, which are short and striped in the bends.

        An open edge has the side of the road instead, which drops away.
        """
        track, look, rows = self.track, self.look, np.arange(self.track.samples)
        curved = (np.abs(track.curvature) > 1 / 90) | (np.abs(np.gradient(track.half_width)) > 0.03)
        crossed = np.any([c.holds(rows, track.samples) for c in track.crossings], axis=0)
        for side, (edge, outer) in enumerate(
            zip((track.left, track.right), track.outside(WALL_M), strict=True)
        ):
            kinds = track.open[side] + 2 * crossed
            first = np.flatnonzero(
                (rows % np.where(curved, 2, 6) == 0) | (kinds != np.roll(kinds, 1))
            )
            ends = np.column_stack([first, np.roll(first, -1)])[:, :: -1 if side else 1]
            even = (np.arange(len(first)) % 2 == 0)[:, None]
            stripe = np.where(
                bends_of(track)[first, None], look.kerb, look.wall.mix(look.road, 0.12)
            )
            colours, walled = np.where(even, stripe, look.wall), kinds[first] == 0
            profile = (edge, 0.0), (edge, WALL_HEIGHT_M), (outer, WALL_HEIGHT_M), (outer, 0.0)
            for i in (0, 2, 1):
                yield _band(ends[walled], profile[i], profile[i + 1], colours[walled])
            drop = look.road.mix(look.kerb, 0.3)
            yield _band(ends[kinds[first] == 1], (edge, 0.0), (edge, -1.2), drop)

    def _props(self) -> Iterator[Mesh]:
        track, rng, around = self.track, self._rng, self._around
        yards = np.flatnonzero(yards_of(track))[::9]
        if not self._in_space:
            yield self._roadside(props.grandstand, np.array([4, 4]), np.array([1, -1]))
            yield self._roadside(props.containers, yards, rng.choice([-1, 1], len(yards)))
        rows = np.arange(LANDMARK_EVERY_M // 2, track.samples, LANDMARK_EVERY_M)
        for i, make in enumerate(around.landmarks):
            own = rows[i :: len(around.landmarks)]
            yield self._roadside(make, own, np.where(track.curvature[own] > 0, -1, 1))
        if around.has_lamps:
            rows = np.arange(0, track.samples, LAMP_EVERY_M)
            out = track.normal[rows] * ((-1) ** np.arange(len(rows)))[:, None]
            edges = track.centre[rows] + out * track.half_width[rows, None]
            self._lamps = edges - out
            yield Mesh.joined(props.lamp(self.look)).placed(edges + 1.2 * out)
        count = int(track.length * PROPS_PER_M / max(len(around.scattered), 2))
        for make in around.scattered:
            places = track.centre[rng.integers(track.samples, size=count)]
            places = places + rng.normal(0, 20, (count, 2))
            yield self._stand(make, places, rng.uniform(0.8, 1.3, count), rng.uniform(0, 7, count))

    def _roadside(
        self, make: props.Maker, rows: NDArray[np.int64], sides: NDArray[np.int64]
    ) -> Mesh:
        """A landmark beside each of these samples, facing the road. 1 is the left side."""
        track, (radius, clear_m) = self.track, _room_for(Mesh.joined(make(self.look)))
        out = track.normal[rows] * sides[:, None]
        places = track.centre[rows] + out * (track.half_width[rows, None] + clear_m + 1.5)
        mesh = self._stand(make, places, np.ones(len(rows)), np.arctan2(-out[:, 1], -out[:, 0]))
        self._taken = np.vstack([self._taken, np.column_stack([places, [radius] * len(rows)])])
        return mesh

    def _stand(self, make: props.Maker, places: Floats, sizes: Floats, turns: Floats) -> Mesh:
        """Stand the prop at each place that has room for it, and add its shadow to `_shadows`."""
        model = Mesh.joined(make(self.look))
        radius, clear_m = _room_for(model)
        if radius < 3 and self.track.open.any() and not self._in_space:
            clear_m += PIT_M / 2
        gaps = np.linalg.norm(places[:, None] - self._taken[:, :2], axis=2) - self._taken[:, 2]
        free = self.is_clear(places, clear_m * sizes)
        free &= (gaps > radius).all(axis=1)
        if not free.any():
            return Mesh.joined([])
        mesh = model.placed(places[free], sizes[free], turns[free])
        corners = mesh.corners.reshape(free.sum(), -1, 3)
        cast = shapely.multipoints(corners[..., :2] + corners[..., 2:] * SHADOW_PER_M)
        for hull in shapely.orient_polygons(shapely.simplify(shapely.convex_hull(cast), 0.45)):
            outline = shapely.get_coordinates(hull)[:-1]
            self._shadows.append(lathe(outline, _shaded(self.look.ground), (0, 1)))
        return mesh

    def _patches(self) -> Mesh:
        """Fields, dunes and drifts, so that the ground is seen to move."""
        track, rng, count = self.track, self._rng, self.track.samples // 9
        places = track.centre[rng.integers(track.samples, size=count)] + rng.normal(
            0, 30, (count, 2)
        )
        shape = lathe(ring(6, (1, 0.55)), self.look.patch, (0, 1))
        return shape.placed(places, rng.uniform(5, 13, count), rng.uniform(0.3, 0.9, count))

    def _draw_stars(self, canvas: Canvas, view: View) -> None:
        """The stars lie far below the road, so they pass slowly."""
        field = max(STAR_FIELD_M, 3 * view.radius_m)
        places = (STARS[:, :2] * field - view.middle) % field - field / 2 + view.middle
        stars = np.column_stack([places, -25 - 70 * STARS[:, 2]])
        spots, seen = view(stars), view.near(stars)
        for spot in spots[:14][seen[:14]]:
            canvas.glow(spot, 300, self.look.verge.mix(BLACK, 0.45))
        for third in range(3):
            rows = seen & ((STARS[:, 2] * 3).astype(int) == third)
            canvas.dots(
                spots[rows], 1.6 - 0.6 * third, self.look.patch.mix(self.look.ground, third / 4)
            )


def _band(
    ends: NDArray[np.int64],
    low: tuple[Floats, float],
    high: tuple[Floats, float],
    colours: Floats | Colour,
) -> Mesh:
    """A face for each pair of samples, from one line and height to another."""
    near, far = (np.insert(line[ends], 2, z, axis=2) for line, z in (low, high))
    return Mesh.of(np.concatenate([near, far[:, ::-1]], axis=1), colours)


def _room_for(model: Mesh) -> tuple[float, float]:
    """A prop's radius, and how far it must stand from the road."""
    radius = float(np.linalg.norm(model.corners[..., :2], axis=2).max())
    hidden_m = HIDES_PER_M * max(float(model.corners[..., 2].max()), 0)
    return radius, float(model.corners[..., 0].max()) + max(hidden_m, VERGE_M)


def _shaded(colour: Colour) -> Colour:
    return colour.mix(DUSK, 0.24)
