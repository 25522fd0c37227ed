"""Paths drawn ahead of the vehicle: the learner's, and the one that the label would take."""

from numpy.typing import ArrayLike

from corrigo.learn.live import Live
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.draw.world.view import View
from corrigo.world.physics import imagine

LABEL_STEPS = 7
TICKS_A_STEP = 3


def draw_path(
    canvas: Canvas, view: View, path: ArrayLike, colour: Colour, fails: bool = False
) -> None:
    """One that ends in a failure is red, and ends in a cross as well."""
    points, colour = view(path), INK.danger if fails else colour
    canvas.line(points, colour, 3)
    if fails:
        canvas.cross(points[-1], 9, colour, 4)
    else:
        canvas.circle(points[-1], 4.5, colour)


def draw_intentions(canvas: Canvas, view: View, live: Live) -> None:
    run, foresight = live.run, live.run.foresight
    if foresight and foresight.path:
        path = [(state.x, state.y) for state in foresight.path]
        draw_path(
            canvas,
            view,
            path,
            INK.danger if foresight.trouble else INK.learner,
            bool(foresight.failure),
        )
    last = run.last
    if (
        live.method.recorded_as == "dagger"
        and last
        and last.teacher
        and (any(last.teacher) or last.hold)
    ):
        states = [run.state]
        for _ in range(LABEL_STEPS):
            states.append(
                imagine(live.track, run.world.vehicle, states[-1], [last.teacher] * TICKS_A_STEP)
            )
        draw_path(canvas, view, [(state.x, state.y) for state in states], INK.person)
