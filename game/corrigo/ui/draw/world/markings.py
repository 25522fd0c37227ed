"""What shows the way: kerbs, dashes and arrows on a road, and gates in a cave."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.polyline import spans_of
from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK, WHITE, Colour, Look
from corrigo.ui.draw.world.view import View
from corrigo.world.gates import gate_spacing, next_gate
from corrigo.world.physics import FLOOR_FROM_NORMAL
from corrigo.world.state import State

Rows = NDArray[np.int64]

ICE = Colour(150, 208, 236)
KERB_FROM_CURVATURE = 1 / 70
KERB_M = 0.7
ARROW_EVERY = 40
_CHEVRON = np.array([(-0.3, 0.42), (0.2, 0), (-0.3, -0.42)])


def runs_of(marked: NDArray[np.bool_]) -> list[Rows]:
    """The samples that bound each run of marked pieces of a closed line."""
    return [np.arange(begin, end + 1) % len(marked) for begin, end in spans_of(marked)]


class RoadMarkings:
    def __init__(self, track: Track, look: Look) -> None:
        self._track, self._look = track, look
        self.floor = np.zeros_like(track.open)
        self._paint = list(self._lay_paint())

    def draw(self, canvas: Canvas, view: View, state: State | None) -> None:
        look, track = self._look, self._track
        seen = view.near(track.centre, track.half_width + 3)
        for at, shapes, colour in self._paint:
            canvas.polygons(view(shapes[seen[at]]), colour)
        if track.spec.ice:
            self._draw_ice_glints(canvas, view, np.flatnonzero(seen))
        _chequers(canvas, view, track, 0.8, 2.2, WHITE.mix(look.road, 0.1))

    def _lay_paint(self) -> Iterator[tuple[Rows, Floats, Colour]]:
        """Each kind of marking: the sample that each piece starts at, their shapes, and its ink."""
        look, track, rows = self._look, self._track, np.arange(self._track.samples)
        flare = np.abs(np.roll(track.half_width, -2) - track.half_width)
        kerbed = (np.abs(track.curvature) > KERB_FROM_CURVATURE) & (flare < 0.5)
        for phase, colour in ((0, look.kerb), (2, WHITE.mix(look.road, 0.2))):
            sides, bends = np.nonzero(kerbed & ~track.open & (rows % 4 == phase))
            ends = bends[:, None] + np.array([0, 1, 2, 2, 1, 0])
            across = track.half_width[ends % track.samples] - np.repeat([0, KERB_M], 3)
            yield bends, self._at(ends, (1 - 2 * sides[:, None]) * across), colour
        dashes = rows[(rows % 6 == 3) & (rows % ARROW_EVERY < ARROW_EVERY - 7)]
        ends = dashes[:, None] + np.array([0, 2, 2, 0])
        yield dashes, self._at(ends, [0.07, 0.07, -0.07, -0.07]), look.line
        arrows = rows[rows % ARROW_EVERY == ARROW_EVERY - 3]
        ends = arrows[:, None] + np.array([0, 2, 0, 1])
        yield arrows, self._at(ends, [0.8, 0, -0.8, 0]), look.line

    def _draw_ice_glints(self, canvas: Canvas, view: View, rows: Rows) -> None:
        track = self._track
        icy = rows[(track.grip[rows] < 1) & (track.grip[rows + 1 - track.samples] < 1)][:, None]
        glint = (icy * 0.618 % 1 * 1.5 - 0.8) * track.half_width[icy] + np.array([0, 0.7])
        canvas.lines(view(self._at(icy + np.array([0, 1]), glint)), WHITE)

    def _at(self, rows: Rows, offset: ArrayLike) -> Floats:
        rows = rows % self._track.samples
        across = self._track.normal[rows] * np.asarray(offset)[..., None]
        return np.asarray(self._track.centre[rows] + across)


class CaveMarkings:
    def __init__(self, track: Track, look: Look) -> None:
        self._track, self._look = track, look
        self.floor = track.facing_up() > FLOOR_FROM_NORMAL

    def draw(self, canvas: Canvas, view: View, state: State | None) -> None:
        track, spacing = self._track, gate_spacing(self._track)
        _chequers(canvas, view, track, 0.25, 0.7, self._look.line)
        gates = np.arange(round(track.length / spacing)) * spacing
        lit = round(next_gate(track, state.progress) / spacing) % len(gates) if state else None
        centres = track.centre[[track.index(gate) for gate in gates]]
        for number in np.flatnonzero(view.near(centres, 8.0)):
            gate, colour = gates[number], INK.good if number == lit else self._look.line
            x, y, heading = track.place(gate)
            frame = np.array(
                [[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]]
            )
            half = track.half_width_at(gate)
            posts = np.array([[(0, side * half), (0, side * (half - 0.7))] for side in (1, -1)])
            canvas.lines(view(posts @ frame + (x, y)), colour, 4)
            canvas.line(view(posts[:, 1] @ frame + (x, y)), colour.mix(self._look.road, 0.7))
            canvas.line(view(_CHEVRON @ frame + (x, y)), colour, 3)


def _chequers(
    canvas: Canvas, view: View, track: Track, cell_m: float, ahead_m: float, colour: Colour
) -> None:
    if view.near(track.centre[:1], track.half_width[0] + 5)[0]:
        count = round(track.half_width[0] * 2 / cell_m)
        cells = np.array([(i, j) for i in range(3) for j in range(count) if (i + j) % 2])
        corners = cells[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        frame = np.array([track.tangent[0], track.normal[0]])
        size = track.half_width[0] * 2 / count
        canvas.polygons(view(corners * size @ frame + track.right[0] + ahead_m * frame[0]), colour)
