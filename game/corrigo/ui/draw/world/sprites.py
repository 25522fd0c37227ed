"""Drawing vehicles and traffic cones."""

import math
from functools import lru_cache

import numpy as np

from corrigo.names import Body
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour
from corrigo.ui.draw.world.mesh import SHADOW_PER_M
from corrigo.ui.draw.world.view import View
from corrigo.world.state import State, placed
from corrigo.world.vehicles.base import Finish, Vehicle

CONE = Colour(255, 116, 48)
_CONE = np.array([(-0.24, 0), (0, 0.1), (0.24, 0), (0.03, -0.62), (-0.03, -0.62)])
_CONE_BAND = np.array([(-0.15, -0.25), (0.15, -0.25), (0.1, -0.4), (-0.1, -0.4)])
_OUTLINE = np.array([(1.8, 0), (0, 1.8), (-1.8, 0), (0, -1.8)])
ROLL_HEIGHT_M = 0.6
GHOST_OPACITY = 0.45


def draw_vehicle(
    canvas: Canvas,
    view: View,
    vehicle: Vehicle,
    state: State,
    colour: Colour,
    body: Body = "coupe",
    lift_m: float = 0.0,
    roll: float = 0.0,
) -> None:
    """A wreck is thrown `lift_m` into the air, and rolls about its length."""
    parts, finishes = vehicle.sprite(state, body), _finishes(colour)
    cos, sin, c, s = math.cos(state.angle), math.sin(state.angle), math.cos(roll), math.sin(roll)
    # Upside down, its top is hidden.
    parts = parts if c > 0 else [each for each in parts if each[1] in ("black", "shade")]
    axes = np.array([(cos, sin, 0), (-sin * c, cos * c, s), (sin * s, -cos * s, c)])
    axis_m = ROLL_HEIGHT_M * vehicle.size
    origin = (state.x, state.y, lift_m + axis_m) - axis_m * axes[2]
    shapes, names = zip(*parts, strict=True)
    spots, counts = view(np.concatenate(shapes) @ axes + origin), np.array([*map(len, shapes)])
    if vehicle.terrain.side_view:
        grown = (spots[:, None] + _OUTLINE).reshape(-1, 2)
        canvas.hulls(grown, counts * len(_OUTLINE), [finishes["black"]] * len(counts), lines=1)
    canvas.hulls(spots, counts, [finishes[name] for name in names])


@lru_cache(maxsize=32)
def _finishes(colour: Colour) -> dict[Finish, Floats]:
    colours: dict[Finish, Colour] = {
        "body": colour, "shade": colour.mix(BLACK, 0.38), "tint": colour.mix(WHITE, 0.3),
        "glass": Colour(24, 34, 62), "metal": INK.muted, "faint": INK.faint,
        "black": Colour(14, 15, 22), "warning": Colour(255, 52, 60), "white": WHITE,
    }  # fmt: skip
    return {finish: np.array(each, float) for finish, each in colours.items()}


def draw_shadow(canvas: Canvas, view: View, vehicle: Vehicle, state: State, ground: Colour) -> None:
    if not vehicle.terrain.side_view:
        outline = (
            placed(np.multiply(vehicle.outline(), 1.08), state) + SHADOW_PER_M * 0.35 * vehicle.size
        )
        canvas.hulls(view(outline), [len(outline)], ground.mix(BLACK, 0.4))


def draw_ghost(
    canvas: Canvas, view: View, vehicle: Vehicle, state: State, colour: Colour, body: Body = "coupe"
) -> None:
    """Draw the vehicle pale and translucent."""
    around = box_round(view, vehicle, state)
    with canvas.translucent(around.inset(-max(around.width, around.height) / 3), GHOST_OPACITY):
        draw_vehicle(canvas, view, vehicle, state, colour.mix(WHITE, 0.25), body)
    if not vehicle.terrain.side_view:
        outline = view(placed(vehicle.outline(), state))
        canvas.line(outline, colour.mix(WHITE, 0.5), 1, closed=True)


def draw_tag(
    canvas: Canvas, view: View, vehicle: Vehicle, state: State, name: str, clear_of: list[Box]
) -> None:
    """Draw a name above a vehicle and add its box to `clear_of`, unless it would overlap one."""
    if not view.near(np.array([(state.x, state.y)]))[0]:
        return
    around, width = box_round(view, vehicle, state), canvas.measure(name, 14) + 14
    box = Box(around.centre[0] - width / 2, around.y - 22, width, 20)
    # A name beside the player's own vehicle, which has the first box, would be taken for its own.
    if not (around.meets(clear_of[0]) or any(box.meets(other) for other in clear_of)):
        canvas.panel(box, opacity=0.7, radius=7)
        canvas.text(name, box.centre, 14, align="centre")
        clear_of.append(box)


def box_round(view: View, vehicle: Vehicle, state: State) -> Box:
    spot, scale = view.with_scale((state.x, state.y))
    (x, y), half = spot.tolist(), 0.55 * vehicle.length_m * float(scale)
    width, height = (half, half / 2) if vehicle.terrain.side_view else (half * 0.6, half)
    return Box(x - width, y - height, 2 * width, 2 * height)


def draw_cones(canvas: Canvas, view: View, cones: Floats, size: float) -> None:
    """Each row is a cone's x, y, height above the road, and how far it has toppled."""
    if not len(cones := cones[view.near(cones[:, :3], size)]):
        return
    spots, scales = view.with_scale(cones[:, :3])
    turns = (size * scales * np.exp(1j * cones[:, 3]))[:, None]
    for shape, colour in ((_CONE, CONE), (_CONE_BAND, WHITE)):
        points = shape.view(complex).T * turns
        canvas.faces(np.stack([points.real, points.imag], -1) + spots[:, None], colour)
