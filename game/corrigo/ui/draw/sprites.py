"""Drawing vehicles."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour
from corrigo.ui.draw.view import View, placed
from corrigo.world.car import Car
from corrigo.world.quad import Quad
from corrigo.world.state import State
from corrigo.world.vehicles import Vehicle

Part = Callable[[ArrayLike, Colour], None]

_BOX = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_TYRE = _BOX * (0.4, 0.17)
_HULL = np.array([(0.2, 0), (0.12, 0.11), (-0.12, 0.11), (-0.2, 0), (-0.12, -0.09), (0.12, -0.09)])


def _both_sides(*left: tuple[float, float]) -> list[tuple[float, float]]:
    return [*left, *((x, -y) for x, y in reversed(left))]


# In halves of the car's length and width.
_BODY = _both_sides((1, 0.5), (0.88, 0.8), (0.4, 0.86), (0.2, 0.97), (-0.8, 0.92), (-1, 0.7))
_GLASS = _both_sides((0.42, 0.5), (0.3, 0.68), (-0.55, 0.66), (-0.66, 0.45))
_ROOF = _both_sides((0.12, 0.56), (-0.42, 0.56))
_WING = _both_sides((-0.84, 0.98), (-1.02, 0.98))
_LAMP = np.array([(0.98, 0.36), (0.88, 0.72), (0.78, 0.72), (0.84, 0.36)])
_BRAKE = np.array([(-1.02, 0.3), (-1.02, 0.85), (-1.16, 0.8), (-1.16, 0.35)])


def draw_vehicle(
    canvas: Canvas, view: View, vehicle: Vehicle, state: State, colour: Colour, size: float = 1.0
) -> None:
    """A `size` under 1 is further from the eye, as when falling."""

    corners = view(placed([(0, 0), (size, 0), (0, size)], state))
    origin, axes = corners[0], corners[1:] - corners[0]

    def part(shape: ArrayLike, ink: Colour) -> None:
        canvas.polygon(np.dot(shape, axes) + origin, ink)

    if isinstance(vehicle, Car):
        _car(part, vehicle, state, colour)
    else:
        _quad(part, vehicle, state, colour)


def draw_ghost(canvas: Canvas, view: View, vehicle: Vehicle, state: State, colour: Colour) -> None:
    outline = view(placed(vehicle.outline(), state))
    canvas.line(outline, colour.mix(WHITE, 0.5), 2, closed=True)


def draw_tag(canvas: Canvas, view: View, vehicle: Vehicle, state: State, name: str) -> None:
    x, y = view((state.x, state.y)).tolist()
    width, y = canvas.measure(name, 13) + 12, y - vehicle.length_m * view.zoom / 2 - 14
    if Box(0, 0, canvas.width, canvas.height).holds((x, y)):
        canvas.panel(Box(x - width / 2, y - 9, width, 18), radius=6)
        canvas.text(name, (x, y), 13, align="centre")


def _quad(part: Part, quad: Quad, state: State, colour: Colour) -> None:
    top, half = quad.width_m / 2, quad.length_m / 2
    for side in (-1, 1):
        hub = np.array([side * (half - 0.17), top - 0.04])
        part(_BOX * (0.035, 0.06) + hub - (0, 0.06), INK.muted)
        part(_BOX * (0.17, 0.012) + hub, INK.faint)
        part(_BOX * (0.05 + 0.12 * abs(np.sin(state.clock * 1.1 + side)), 0.014) + hub, WHITE)
        part(
            [(side * 0.1, -0.05), (side * 0.24, -top), (side * 0.2, -top), (side * 0.06, -0.05)],
            INK.muted,
        )
    part(_BOX * (half - 0.15, 0.02) + (0, 0.03), colour.mix(BLACK, 0.25))
    part(_HULL, colour)
    part(_HULL * 0.4 + (0, 0.01), INK.panel)


def _car(in_metres: Part, car: Car, state: State, colour: Colour) -> None:
    half = np.array([car.length_m, car.width_m]) / 2

    def part(shape: ArrayLike, ink: Colour) -> None:
        in_metres(np.multiply(shape, half), ink)

    part(np.multiply(_BODY, (1.05, 1.12)), INK.panel)
    turn = state.actuators[0] * 0.45
    for along, angle in ((car.wheelbase_m / 2, turn), (-car.wheelbase_m / 2, 0.0)):
        tyre = _TYRE @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        for side in (1, -1):
            in_metres(tyre + np.array([along, side * half[1] * 0.9]), BLACK)
    part(_BODY, colour)
    part(_GLASS, INK.panel)
    part(_ROOF, colour.mix(WHITE, 0.35))
    part(_WING, colour.mix(BLACK, 0.4))
    for flip in ((1, 1), (1, -1)):
        part(_LAMP * flip, WHITE)
        if state.actuators[1] < -0.2:
            part(_BRAKE * flip, INK.danger)
