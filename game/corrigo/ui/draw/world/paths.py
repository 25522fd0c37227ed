"""Paths drawn ahead of the vehicle: the learner's, and the one that the label would take."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from corrigo.run.loop import Run
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.draw.world.view import View, unit_of
from corrigo.world.state import State

LABEL_TICKS = 21


def draw_ribbon(canvas: Canvas, view: View, path: ArrayLike, half_m: float, colour: Colour) -> None:
    """A band on the ground, through every third point of the path."""
    points = np.ascontiguousarray(path, float).view(complex).ravel()
    points = np.concatenate([points[:-1:3], points[-1:]])
    if len(points) > 1:
        padded = np.concatenate([points[:1], points, points[-1:]])
        along = padded[2:] - padded[:-2]
        across = 1j * half_m * along / (np.abs(along) + 1e-9)
        outline = np.concatenate([points + across, (points - across)[::-1]])
        canvas.polygon(view(outline.view(float).reshape(-1, 2)), colour)


def draw_path(
    canvas: Canvas,
    view: View,
    run: Run,
    states: Sequence[State],
    colour: Colour,
    fails: bool = False,
) -> None:
    """Draw a path with a dark edge, so that it shows on ice. If it `fails`, it ends in a cross."""
    path = [(state.x, state.y) for state in states]
    size = run.world.vehicle.terrain.size**1.4 * unit_of(run.world)
    draw_ribbon(canvas, view, path, 0.3 * size, INK.panel.mix(colour, 0.25))
    draw_ribbon(canvas, view, path, 0.16 * size, colour)
    if fails:
        canvas.cross(view(path[-1]), 11, INK.panel, 8)
        canvas.cross(view(path[-1]), 11, colour, 4)


def draw_intentions(canvas: Canvas, view: View, run: Run, labelling: bool = False) -> None:
    if (prediction := run.prediction) and prediction.path:
        colour = INK.danger if prediction.trouble else INK.learner
        draw_path(canvas, view, run, prediction.path, colour, bool(prediction.failure))
    if labelling and (last := run.last) and last.teacher and (any(last.teacher) or last.hold):
        states, world = [run.state], run.world
        for _ in range(LABEL_TICKS):
            states.append(world.foresee(states[-1], [last.teacher]))
        draw_path(canvas, view, run, states, INK.person)
