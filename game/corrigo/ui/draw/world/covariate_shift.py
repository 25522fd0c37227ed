"""Drawing covariate shift: a band where the teacher has been, and lines where the learner went."""

import numpy as np

from corrigo.learn.analysis.covariate_shift import CovariateShift
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, WHITE, Colour
from corrigo.ui.draw.world.scenery import runs_of
from corrigo.ui.draw.world.view import View

BAND = INK.person.mix(INK.panel, 0.35)
LEGEND_HEIGHT = 116


def draw_covariate_shift(canvas: Canvas, view: View, shift: CovariateShift) -> None:
    def draw(paths: tuple[Floats, ...], colour: Colour, width: float) -> None:
        if paths:
            points = np.vstack(paths)
            shown = view.near(points, 4.0)
            shown[np.cumsum([len(path) for path in paths]) - 1] = False
            canvas.lines([view(points[run]) for run in runs_of(shown)], colour, width)

    draw(shift.taught, BAND, max(2 * shift.known_m * view.zoom, 3))
    draw(shift.inside, INK.learner, 1)
    draw(shift.outside, WHITE, 2)
    for failure in shift.failures:
        at = view((failure.state.x, failure.state.y))
        canvas.cross(at, 8, INK.panel, 7)
        canvas.cross(at, 8, INK.danger, 4)


def draw_legend(canvas: Canvas, box: Box) -> None:
    rows = (
        ("Where you taught it", BAND, 12),
        ("Where it drove, on your line", INK.learner, 1),
        ("Where it drove, off your line", WHITE, 3),
        ("Where it failed", INK.danger, 0),
    )
    for row, (words, colour, width) in enumerate(rows):
        y = box.y + 19 + 26 * row
        if width:
            canvas.bar(Box(box.x, y - width / 2, 26, width + 0.5), colour)
        else:
            canvas.cross((box.x + 13, y), 6, colour, 3)
        canvas.text(words, (box.x + 36, y), 15)
