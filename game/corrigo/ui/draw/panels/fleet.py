"""Many runs at once on a map, and where they have failed."""

from collections.abc import Sequence

import numpy as np

from corrigo.run.solo import Solos
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, Colour
from corrigo.ui.draw.world.view import View
from corrigo.world.state import State

RING_S = 0.5
BUMP = Colour(255, 226, 90)
MARKER = 26.0
"""The length of each vehicle on the map, in layout units."""
MOST_MARKS = 80
_CABIN = np.array([(0.2, 0.17), (-0.22, 0.17), (-0.22, -0.17), (0.2, -0.17)])


def draw_failures(
    canvas: Canvas, view: View, failed_at: Sequence[State], ages_s: Sequence[float]
) -> None:
    """A cross for each failure, and a widening ring round those that have just happened."""
    if not failed_at:
        return
    spots = _spots(view, failed_at)
    strokes = np.array([[(-6, -6), (6, 6)], [(-6, 6), (6, -6)]]) + spots[:, None, None]
    canvas.lines(strokes.reshape(-1, 2, 2), INK.panel, 5)
    canvas.lines(strokes.reshape(-1, 2, 2), INK.danger, 2.5)
    for spot, age_s in zip(spots[::-1][:8], ages_s[::-1], strict=False):
        if age_s < RING_S:
            canvas.circle(spot, 8 + 26 * age_s / RING_S, INK.danger, 2)


def draw_rings(canvas: Canvas, view: View, failed_at: Sequence[State]) -> None:
    for state in failed_at[-MOST_MARKS:]:
        canvas.circle(view((state.x, state.y)), 15, INK.text, 2)


def draw_crosses_gone(canvas: Canvas, view: View, failed_at: Sequence[State]) -> None:
    """A green check mark at each place where the learner no longer fails."""
    if failed_at:
        spots = _spots(view, failed_at)
        strokes = np.array([(-7, 0), (-2, 6), (8, -7)]) + spots[:, None]
        canvas.lines(strokes, INK.panel, 5)
        canvas.lines(strokes, INK.good, 2.5)


def draw_bumps(canvas: Canvas, view: View, bumped_at: Sequence[State]) -> None:
    if bumped_at:
        spots = _spots(view, bumped_at)
        canvas.discs(spots, np.full(len(spots), 6), INK.panel)
        canvas.discs(spots, np.full(len(spots), 4), BUMP)


def draw_vehicles(canvas: Canvas, view: View, runs: Solos, paint: Colour) -> None:
    """Draw the vehicles whose runs have not ended."""
    if not len(runs.going):
        return
    vehicle, states = runs.batch.worlds[0].vehicle, runs.batch.states[runs.going]
    poses = np.column_stack([states["x"], states["y"], states["angle"]])
    turns = np.exp(1j * poses[:, 2:]) * max(MARKER / view.zoom, vehicle.length_m)

    def at_each(shape: Floats) -> Floats:
        points = np.ascontiguousarray(shape).view(complex).T * turns
        return view(np.stack([points.real, points.imag], -1) + poses[:, None, :2])

    body = np.divide(vehicle.outline(), vehicle.length_m)
    for shape, colour in ((body * (1.12, 1.25), BLACK), (body, paint), (_CABIN * 0.8, INK.panel)):
        canvas.faces(at_each(shape), colour)


def _spots(view: View, states: Sequence[State]) -> Floats:
    return view([(state.x, state.y) for state in states[-MOST_MARKS:]])
