"""Drawing vehicles."""

import numpy as np

from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour
from corrigo.ui.draw.world.view import View
from corrigo.world.state import State, placed
from corrigo.world.vehicles.base import Paint, Vehicle


def draw_vehicle(
    canvas: Canvas, view: View, vehicle: Vehicle, state: State, colour: Colour, size: float = 1.0
) -> None:
    """A `size` below 1 shrinks the vehicle, as when it falls away from the viewer."""
    paints: dict[Paint, Colour] = {
        "body": colour, "shade": colour.mix(BLACK, 0.35), "tint": colour.mix(WHITE, 0.35),
        "glass": INK.panel, "metal": INK.muted, "faint": INK.faint, "warning": INK.danger,
        "black": BLACK, "white": WHITE,
    }  # fmt: skip
    corners = view(placed([(0, 0), (size, 0), (0, size)], state))
    origin, axes = corners[0], corners[1:] - corners[0]
    for shape, paint in vehicle.sprite(state):
        canvas.polygon(np.dot(shape, axes) + origin, paints[paint])


def draw_ghost(canvas: Canvas, view: View, vehicle: Vehicle, state: State, colour: Colour) -> None:
    outline = view(placed(vehicle.outline(), state))
    canvas.line(outline, colour.mix(WHITE, 0.5), 2, closed=True)


def draw_tag(canvas: Canvas, view: View, vehicle: Vehicle, state: State, name: str) -> None:
    x, y = view((state.x, state.y)).tolist()
    width, y = canvas.measure(name, 13) + 12, y - vehicle.length_m * view.zoom / 2 - 14
    if Box(0, 0, canvas.width, canvas.height).holds((x, y)):
        canvas.panel(Box(x - width / 2, y - 9, width, 18), radius=6)
        canvas.text(name, (x, y), 13, align="centre")
