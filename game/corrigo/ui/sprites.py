"""Drawing vehicles."""

import numpy as np
from numpy.typing import ArrayLike

from corrigo.ui.canvas import Canvas
from corrigo.ui.scenery import LIGHT
from corrigo.ui.theme import BLACK, INK, WHITE, Colour
from corrigo.ui.view import View, placed
from corrigo.world.car import Car
from corrigo.world.state import State

_TYRE = np.array([(0.4, 0.17), (-0.4, 0.17), (-0.4, -0.17), (0.4, -0.17)])


def _both_sides(*left: tuple[float, float]) -> list[tuple[float, float]]:
    return [*left, *((x, -y) for x, y in reversed(left))]


# In halves of the car's length and width.
_BODY = _both_sides((1, 0.5), (0.88, 0.8), (0.4, 0.86), (0.2, 0.97), (-0.8, 0.92), (-1, 0.7))
_GLASS = _both_sides((0.42, 0.5), (0.3, 0.68), (-0.55, 0.66), (-0.66, 0.45))
_ROOF = _both_sides((0.12, 0.56), (-0.42, 0.56))
_WING = _both_sides((-0.84, 0.98), (-1.02, 0.98))
_LAMP = np.array([(0.98, 0.36), (0.88, 0.72), (0.78, 0.72), (0.84, 0.36)])
_BRAKE = np.array([(-1.02, 0.3), (-1.02, 0.85), (-1.16, 0.8), (-1.16, 0.35)])


def draw_car(canvas: Canvas, view: View, car: Car, state: State, colour: Colour) -> None:
    half = np.array([car.length_m, car.width_m]) / 2

    def part(shape: ArrayLike, ink: Colour) -> None:
        canvas.polygon(view(placed(np.multiply(shape, half), state)), ink)

    canvas.polygon(view(placed(np.multiply(_BODY, half), state) + LIGHT * 0.45), INK.panel)
    turn = state.actuators[0] * 0.45
    for along, angle in ((car.wheelbase_m / 2, turn), (-car.wheelbase_m / 2, 0.0)):
        tyre = _TYRE @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        for side in (1, -1):
            canvas.polygon(
                view(placed(tyre + np.array([along, side * half[1] * 0.9]), state)), BLACK
            )
    part(_BODY, colour)
    part(_GLASS, INK.panel)
    part(_ROOF, colour.mix(WHITE, 0.35))
    part(_WING, colour.mix(BLACK, 0.4))
    for flip in ((1, 1), (1, -1)):
        part(_LAMP * flip, WHITE)
        if state.actuators[1] < -0.2:
            part(_BRAKE * flip, INK.danger)
