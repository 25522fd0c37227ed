"""The solids that draw each of the car's bodies.

Points are in halves of the car's length and width, and only those on its left are listed.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from corrigo.names import Body
from corrigo.tracks.track import Floats
from corrigo.world.vehicles.base import Finish, at_heights

Side = tuple[tuple[float, float], ...]
DECK_M = 0.66


class Shape(NamedTuple):
    outline: Side
    cabin: Side
    """Where the glass meets the deck."""
    roof: Side
    roof_m: float
    wing: Side = ()
    bed: Side = ()


_ROUNDED = (1, 0.55), (0.86, 0.84), (0.2, 0.94), (-0.8, 0.94), (-1, 0.76)
_SQUARE = (1, 0.78), (0.9, 0.94), (-1, 0.94)
SHAPES: dict[Body, Shape] = {
    "coupe": Shape(
        _ROUNDED, ((0.42, 0.72), (-0.68, 0.74)), ((0.08, 0.56), (-0.42, 0.56)), 1.22,
        wing=((-0.84, 0.96), (-1.04, 0.96)),
    ),
    "pickup": Shape(
        _SQUARE, ((0.56, 0.82), (-0.1, 0.82)), ((0.34, 0.7), (-0.08, 0.7)), 1.4,
        bed=((-0.18, 0.74), (-0.92, 0.74)),
    ),
    "wedge": Shape(
        ((1, 0.2), (0.1, 0.8), (-0.7, 0.98), (-1, 0.9)), ((0.34, 0.3), (-0.55, 0.5)),
        ((-0.05, 0.24), (-0.34, 0.3)), 1.0, wing=((-0.7, 1.1), (-1.08, 1.1)),
    ),
    "buggy": Shape(
        ((1, 0.3), (0.5, 0.52), (-0.7, 0.56), (-1, 0.36)), ((0.3, 0.46), (-0.5, 0.5)),
        ((0.1, 0.6), (-0.42, 0.6)), 1.5,
    ),
    "van": Shape(_SQUARE, ((0.74, 0.88), (-0.98, 0.88)), ((0.44, 0.84), (-0.98, 0.84)), 1.55),
}  # fmt: skip


@lru_cache(maxsize=256)
def car_sprite(
    body: Body,
    length_m: float,
    width_m: float,
    wheelbase_m: float,
    size: float,
    steering: float,
    braking: bool,
) -> list[tuple[Floats, Finish]]:
    def level(z: float, *left: tuple[float, float]) -> Floats:
        return at_heights([*left, *((x, -y) for x, y in left)], z)

    def solid(*levels: Floats) -> Floats:
        return np.asarray(np.vstack(levels) * (length_m / 2, width_m / 2, width_m / 1.8))

    shape, parts = SHAPES[body], list[tuple[Floats, Finish]]()
    for side in (1, -1):
        for axle, turn in ((1, steering * 0.45), (-1, 0.0)):
            tyre = size * np.vstack(
                [level(0, (0.2, 0.16), (-0.2, 0.16)), level(0.5, (0.36, 0.16), (-0.36, 0.16))]
            )
            cos, sin = np.cos(turn), np.sin(turn)
            tyre[:, :2] = tyre[:, :2] @ [[cos, sin], [-sin, cos]]
            parts.append(
                (tyre + np.array([axle * wheelbase_m, side * width_m * 0.94, 0]) / 2, "black")
            )
    deck, roof = level(DECK_M, *shape.outline), level(shape.roof_m, *shape.roof)
    parts += [(solid(level(0.2, *shape.outline), deck), "shade"), (solid(deck), "body")]
    parts.append((solid(level(DECK_M, (1, 0.16), (-1, 0.16))), "white"))
    nose, tail = shape.outline[1][1] if shape.outline[1][0] > 0.8 else 0.3, shape.outline[-1][1]
    for side in (1, -1):
        lamp = at_heights([(0.98, 0.5), (0.86, 0.93), (0.76, 0.9), (0.86, 0.5)], DECK_M)
        light = at_heights([(-1, 0.45), (-1, 1)], 0.62, 0.3 if braking else 0.5)
        parts.append((solid(lamp * (1, side * nose, 1)), "white"))
        parts.append((solid(light * (1, side * tail, 1)), "warning"))
    parts += [(solid(level(DECK_M, *shape.bed)), "black")] if shape.bed else []
    parts += [(solid(level(DECK_M, *shape.cabin), roof), "glass"), (solid(roof), "tint")]
    if shape.wing:
        parts.append((solid(level(1.02, *shape.wing), level(0.96, *shape.wing)), "tint"))
    return parts
