"""Medals, stars and confetti. A medal's pips tell which it is, so nobody needs its colour."""

from collections.abc import Collection
from typing import get_args

import numpy as np

from corrigo.store.progress import Medal, Star
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, PAINTS, WHITE, Colour

METALS: dict[Medal, Colour] = {
    "bronze": Colour(205, 127, 70),
    "silver": Colour(200, 208, 222),
    "gold": Colour(255, 208, 70),
}
_TURNS = np.linspace(0, 2 * np.pi, 10, endpoint=False)
_STAR = np.column_stack([np.sin(_TURNS), -np.cos(_TURNS)]) * np.tile([1, 0.45], 5)[:, None]
_RIBBON = np.array([(-0.75, 0), (-0.05, 0.3), (-0.4, 1.55), (-0.62, 1.2), (-1.05, 1.3)])
_CUP = np.array(
    [(0.66, -1), (0.62, -0.45), (0.45, -0.05), (0.12, 0.2), (0.1, 0.62), (0.45, 0.78), (0.45, 1)]
)
_HANDLE = np.array([(0.6, -0.8), (0.95, -0.8), (0.9, -0.4), (0.45, -0.1)])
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


def draw_trophy(canvas: Canvas, at: tuple[float, float], radius: float, medal: Medal) -> None:
    metal = METALS[medal]
    for flip in (1, -1):
        canvas.line(_HANDLE * (flip * radius, radius) + at, metal.mix(BLACK, 0.3), radius / 9)
    canvas.polygon(np.vstack([_CUP, _CUP[::-1] * (-1, 1)]) * radius + at, metal.mix(BLACK, 0.18))
    canvas.polygon(np.vstack([_CUP * (-1, 1), _CUP[::-1] * (0.3, 1)]) * radius + at, metal)
    canvas.polygon((_STAR * 0.28 + (0, -0.48)) * radius + at, metal.mix(BLACK, 0.55))


def draw_star(canvas: Canvas, at: tuple[float, float], radius: float, won: bool) -> None:
    """Draw a gold star, or only its outline if it has not been won."""
    if won:
        canvas.polygon(_STAR * radius + at, METALS["gold"])
    else:
        canvas.line(_STAR * radius + at, INK.muted.mix(INK.faint, 0.5), 1, closed=True)


def draw_stars(
    canvas: Canvas, at: tuple[float, float], radius: float, won: Collection[Star]
) -> None:
    """Draw an event's three stars, from `at` to the right."""
    for i, star in enumerate(get_args(Star)):
        draw_star(canvas, (at[0] + radius * (1 + 2.2 * i), at[1]), radius, star in won)


def draw_confetti(canvas: Canvas, age_s: float) -> None:
    across, down, pace = np.random.default_rng(0).random((3, len(PAINTS), 12))
    x = across * canvas.width + 22 * np.sin(3 * age_s * pace + 9 * down)
    y = (down + age_s * (0.16 + 0.16 * pace)) % 1 * canvas.height
    turns = np.exp(1j * (age_s * 6 * pace + 9 * across))[..., None]
    points = (x + 1j * y)[..., None] + np.array([5 + 3j, -5 + 3j, -5 - 3j, 5 - 3j]) * turns
    for pieces, colour in zip(points, PAINTS.values(), strict=True):
        canvas.polygons(np.stack([pieces.real, pieces.imag], -1), colour)
