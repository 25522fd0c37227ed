"""Medals. Their pips tell them apart, so that nobody needs their colours."""

from typing import get_args

import numpy as np

from corrigo.store.progress import Medal
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour

METALS: dict[Medal, Colour] = {
    "bronze": Colour(205, 127, 70),
    "silver": Colour(200, 208, 222),
    "gold": Colour(255, 208, 70),
}
_TURNS = np.linspace(0, 2 * np.pi, 10, endpoint=False)
_STAR = np.column_stack([np.sin(_TURNS), -np.cos(_TURNS)]) * np.tile([1, 0.45], 5)[:, None]
_RIBBON = np.array([(-0.75, 0), (-0.05, 0.3), (-0.4, 1.55), (-0.62, 1.2), (-1.05, 1.3)])
_PIPS = ([(0, 0)], [(-0.33, 0), (0.33, 0)], [(0, -0.3), (-0.34, 0.24), (0.34, 0.24)])


def draw_medal(canvas: Canvas, at: tuple[float, float], radius: float, medal: Medal) -> None:
    metal, pips = METALS[medal], _PIPS[get_args(Medal).index(medal)]
    for flip, colour in ((1, INK.learner), (-1, INK.person)):
        canvas.polygon(_RIBBON * (flip * radius, radius) + at, colour)
    canvas.circle(at, radius, metal.mix(BLACK, 0.25))
    canvas.circle(at, radius * 0.86, metal.mix(WHITE, 0.1))
    for pip in pips:
        size = 0.5 if len(pips) == 1 else 0.33
        canvas.polygon((_STAR * size + pip) * radius + at, metal.mix(BLACK, 0.6))
