"""Dust and rotor wash: puffs that drift, slow down and fade."""

import numpy as np
from numpy.typing import ArrayLike

from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import Colour
from corrigo.ui.draw.world.view import View

MOST = 90
DRAG_PER_S = 2.5


class Puffs:
    def __init__(self, life_s: float, radius_m: float, fresh: Colour, faded: Colour) -> None:
        self._life_s, self._radius_m, self._fresh, self._faded = life_s, radius_m, fresh, faded
        self._places, self._speeds = np.zeros((MOST, 2)), np.zeros((MOST, 2))
        self._ages = np.ones(MOST)

    def add(self, place: ArrayLike, speed: ArrayLike) -> None:
        oldest = self._ages.argmax()
        self._places[oldest], self._speeds[oldest], self._ages[oldest] = place, speed, 0.0

    def update(self, dt: float) -> None:
        self._places += self._speeds * dt
        self._speeds *= np.exp(-DRAG_PER_S * dt)
        self._ages += dt / self._life_s

    def draw(self, canvas: Canvas, view: View) -> None:
        if (alive := self._ages < 1).any():
            ages = self._ages[alive]
            spots, scales = view.with_scale(self._places[alive])
            colours = self._fresh + ages[:, None] * np.subtract(self._faded, self._fresh)
            canvas.discs(spots, self._radius_m * (0.6 + ages) * scales, colours)
