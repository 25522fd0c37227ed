"""A cave's scenery: a lit tunnel in dark rock, with crystals, and gates that show the way."""

import numpy as np

from corrigo.tracks.track import Track
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE
from corrigo.ui.draw.world.mesh import Mesh, lathe, ring
from corrigo.ui.draw.world.scenery import Scenery
from corrigo.ui.draw.world.view import View
from corrigo.world.atlas import FLOOR_FROM_NORMAL
from corrigo.world.gates import gate_spacing, next_gate
from corrigo.world.state import State

DEPTH_M = 2.6
"""How far the tunnel's walls are seen to run back from the plane that is flown in."""
PILLAR_DEPTHS_M = (22.0, 9.0)
CRYSTAL_EVERY_M = 5
_CHEVRON = np.array([(-0.3, 0.42), (0.2, 0), (-0.3, -0.42)])


class Cave(Scenery):
    def __init__(self, track: Track) -> None:
        super().__init__(track)
        track = self.track
        look, self._rng = self.look, np.random.default_rng(track.samples)
        floor = track.facing_up() > FLOOR_FROM_NORMAL
        rims = (
            (~track.open, 0.75, look.verge),
            (~track.open, 0.16, look.wall),
            (floor, 0.24, look.kerb),
        )
        self.areas = [(self.road, look.ground)] + [
            (self.beside(where, width_m) - self.road, ink) for where, width_m, ink in rims
        ]
        sides, rows = np.nonzero(~track.open & (np.arange(track.samples) % CRYSTAL_EVERY_M == 0))
        some = self._rng.random(len(rows)) < 0.55
        sides, rows = sides[some], rows[some]
        out = track.normal[rows] * (1 - 2 * sides[:, None])
        places = track.centre[rows] + out * (track.half_width[rows, None] + 0.4)
        clear = self.is_clear(places + out, 1.0)
        self._crystals, turns = places[clear], np.arctan2(out[clear, 1], out[clear, 0])
        behind = Mesh.joined(
            [*map(self._pillars, PILLAR_DEPTHS_M), self._tunnel_walls(), self._dripstones()]
        )
        self.meshes = [behind, Mesh.joined([self._stones(), self._clusters(turns)])]
        self.boulder = lathe(ring(8, 1.04), look.wall, (0, 1), (0.5, 0.55))

    def _draw_ground(self, canvas: Canvas, view: View, state: State | None) -> None:
        nearby, look = self.nearby(view), self.look
        canvas.clear(look.road)
        nearby.meshes[0].draw(canvas, view, sort=False)
        if state:
            spot, scale = view.with_scale((state.x, state.y))
            canvas.glow(spot, 5 * float(scale), look.haze)
        whole = (
            np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (canvas.width + 4, canvas.height + 4) - 2
        )
        for number, (rings, colour) in enumerate(nearby.areas):
            # The rock is the whole window, with the tunnel as its hole.
            rock = [whole] if number == 0 else []
            canvas.polygons([*map(view, rings), *rock], colour)
        self._draw_gates(canvas, view, state)

    def _draw_solids(self, canvas: Canvas, view: View, state: State | None) -> None:
        self.nearby(view).meshes[1].draw(canvas, view, sort=False)
        crystals = self._crystals[view.near(self._crystals, 2.0)]
        for spot, scale in zip(*view.with_scale(crystals), strict=True):
            canvas.glow(spot, 2.1 * scale, self.look.accent.mix(BLACK, 0.68))
        for boulders in self.boulders(state):
            boulders.draw(canvas, view)

    def _pillars(self, depth_m: float) -> Mesh:
        """Stalactites that have met their stalagmites, far behind the tunnel."""
        track, rng, count = self.track, self._rng, self.track.samples // 4
        places = track.centre[rng.integers(track.samples, size=count)] + rng.normal(
            0, 5, (count, 2)
        )
        half = np.array([(-0.18, 0, 0), (0.18, 0, 0), (1.1, 9, 0), (-1.3, 9, 0)])
        colour = self.look.road.mix(self.look.ground, 0.14 if depth_m > 15 else 0.32)
        shape = Mesh.of([half, half * (-1, -1, 1)], colour)
        return shape.placed(np.insert(places, 2, -depth_m, axis=1), rng.uniform(0.8, 1.6, count))

    def _tunnel_walls(self) -> Mesh:
        track, faces = self.track, []
        for side, edge in enumerate((track.left, track.right)):
            front = np.insert(edge, 2, 0, axis=1)
            back = np.insert(edge, 2, -DEPTH_M * self._rng.uniform(0.7, 1.2, len(edge)), axis=1)
            quads = np.stack([front, back, np.roll(back, -1, 0), np.roll(front, -1, 0)], axis=1)
            faces.append(quads[~track.open[side], :: -1 if side else 1])
        corners = np.concatenate(faces)
        shades = self._rng.uniform(0.9, 1.1, (len(corners), 1))
        return Mesh.of(corners, shades * self.look.road.mix(self.look.verge, 0.6))

    def _dripstones(self) -> Mesh:
        """Stalactites and stalagmites. They are behind the tunnel's walls, and as dim."""
        track, rng, look = self.track, self._rng, self.look
        facing_up = track.facing_up()
        sides, rows = np.nonzero((np.abs(facing_up) > 0.6) & (rng.random(facing_up.shape) < 0.6))
        places = np.where(sides[:, None], track.right[rows], track.left[rows])
        facet = np.array([(-0.6, 0, 0), (1.0, 0, 0), (0.35, 0.13, 0), (-0.6, 0.34, 0)])
        shades = [look.road.mix(look.wall, 0.2), look.road.mix(look.ground, 0.45)]
        spike = Mesh.of([facet, facet[::-1] * (1, -1, 1)], shades)
        turns = np.sign(facing_up[sides, rows]) * np.pi / 2
        sizes = rng.uniform(0.5, 1.3, len(rows))
        return spike.placed(np.insert(places, 2, -DEPTH_M, axis=1), sizes, turns)

    def _stones(self) -> Mesh:
        """Rubble in the rock. It is paler near the tunnel, whose light falls on it."""
        track, rng, look, parts = self.track, self._rng, self.look, []
        for (near_m, far_m), count, colour in (
            ((2.4, 8.0), 2 * track.samples, look.patch),
            ((0.8, 2.2), 2 * track.samples, look.verge.mix(look.ground, 0.15)),
        ):
            rows, out_m = rng.integers(track.samples, size=count), rng.uniform(near_m, far_m, count)
            offsets = rng.choice((-1, 1), count) * (track.half_width[rows] + out_m)
            places = track.centre[rows] + track.normal[rows] * offsets[:, None]
            sizes = rng.uniform(0.25, 0.55, count) * np.sqrt(out_m)
            clear = self.is_clear(places, sizes + 0.2)
            stone = lathe(ring(5, (1, 0.75)), colour, (0, 1), (0.35, 0))
            parts.append(stone.placed(places[clear], sizes[clear], rng.uniform(0, 7, clear.sum())))
        return Mesh.joined(parts).lit()

    def _clusters(self, turns: np.ndarray) -> Mesh:
        """Crystals. They point into the rock, so that none is mistaken for an obstacle."""
        facet = np.array([(0, 0, 0), (1.0, 0, 0), (0.72, 0.17, 0), (0, 0.12, 0)])
        accent = self.look.accent
        shard = Mesh.of([facet, facet[::-1] * (1, -1, 1)], [accent.mix(WHITE, 0.45), accent])
        cluster = shard.placed([(0, -0.12), (0, 0.12), (0, 0)], [0.7, 0.6, 1.1], [-0.65, 0.6, 0])
        return cluster.placed(self._crystals, self._rng.uniform(0.7, 1.25, len(turns)), turns)

    def _draw_gates(self, canvas: Canvas, view: View, state: State | None) -> None:
        track, spacing = self.track, gate_spacing(self.track.lane)
        gates = np.arange(round(track.length / spacing)) * spacing
        lit = round(next_gate(track.lane, state.progress) / spacing) % len(gates) if state else None
        centres = track.centre[[track.index(gate) for gate in gates]]
        for number in np.flatnonzero(view.near(centres, 4.0)):
            x, y, heading = track.place(gates[number])
            half, cos, sin = track.half_width_at(gates[number]), np.cos(heading), np.sin(heading)
            frame = np.array([[cos, sin], [-sin, cos]])
            colour = INK.good if number == lit else self.look.line if number else WHITE
            beads = np.linspace((0, 0.2 - half), (0, half - 0.2), round(half * 5))
            spots, scales = view.with_scale(beads @ frame + (x, y))
            canvas.discs(spots, 0.05 * scales, colour)
            if number == lit:
                canvas.glow(view((x, y)), 1.6 * scales[0], INK.good.mix(BLACK, 0.72))
            canvas.line(view(_CHEVRON @ frame + (x, y)), colour, 0.07 * scales[0])
