"""Solid scenery: four-cornered faces, lit once, and drawn from the furthest to the nearest."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import Colour
from corrigo.ui.draw.world.view import View

SUN = np.array([-0.52, 0.4, 0.755])
"""The direction towards the light."""
SHADOW_PER_M = -1.5 * SUN[:2] / SUN[2]
SHADE, SUNLIT = np.array([0.52, 0.56, 0.7]), np.array([1.14, 1.1, 1.02])
"""What red, green and blue are multiplied by. Shade is bluer than sunlight."""


@dataclass(frozen=True)
class Mesh:
    """A face is seen from the side on which its corners run anticlockwise."""

    corners: Floats
    """Shape (n, 4, 3). A triangle repeats a corner."""
    colours: Floats
    anchors: Floats
    """Shape (n, 4): where the thing that a face belongs to stands, and how far it reaches.

    Things are sorted by this. The faces of one thing are drawn in their order.
    """

    @classmethod
    def of(cls, corners: ArrayLike, colours: ArrayLike) -> Mesh:
        """A mesh whose faces are each sorted and culled separately."""
        corners = np.asarray(corners, float).reshape(-1, 4, 3)
        middles = corners.mean(axis=1)
        reach = np.linalg.norm(corners - middles[:, None], axis=2).max(axis=1, initial=0)
        colours = np.broadcast_to(np.asarray(colours, float), (len(corners), 3))
        return cls(corners, colours, np.column_stack([middles, reach]))

    @classmethod
    def joined(cls, parts: Iterable[Mesh]) -> Mesh:
        parts = [cls.of(np.zeros((0, 4, 3)), (0, 0, 0)), *parts]
        columns = zip(*((p.corners, p.colours, p.anchors) for p in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __getitem__(self, rows: NDArray[np.bool_]) -> Mesh:
        return Mesh(self.corners[rows], self.colours[rows], self.anchors[rows])

    def placed(self, places: ArrayLike, sizes: ArrayLike = 1.0, turns: ArrayLike = 0.0) -> Mesh:
        """A copy of this, as one thing, at each place: (x, y) or (x, y, height)."""
        places = np.atleast_2d(np.asarray(places, float))
        places = np.pad(places, ((0, 0), (0, 3 - places.shape[1])))
        sizes, turns = (np.broadcast_to(each, len(places)) for each in (sizes, turns))
        flat = (self.corners[..., 0] + 1j * self.corners[..., 1]) * np.exp(1j * turns)[
            :, None, None
        ]
        heights = np.broadcast_to(self.corners[..., 2], flat.shape)
        corners = np.stack([flat.real, flat.imag, heights], -1) * sizes[:, None, None, None]
        reach = sizes * np.linalg.norm(self.corners, axis=2).max()
        return Mesh(
            (corners + places[:, None, None]).reshape(-1, 4, 3),
            np.tile(self.colours, (len(places), 1)),
            np.column_stack([places, reach]).repeat(len(self.corners), axis=0),
        )

    def lit(self) -> Mesh:
        a, b, c, d = self.corners.swapaxes(0, 1)
        normals = np.cross(c - a, d - b)
        facing = normals @ SUN / np.linalg.norm(normals, axis=1).clip(1e-9)
        light = SHADE + (SUNLIT - SHADE) * ((facing[:, None] + 0.55) / 1.55).clip(0, 1)
        return Mesh(self.corners, (self.colours * light).clip(0, 255), self.anchors)

    def within(self, middle: Floats, reach_m: float) -> Mesh:
        return self[np.abs(self.anchors[:, :2] - middle).max(axis=1) < reach_m + self.anchors[:, 3]]

    def draw(self, canvas: Canvas, view: View, sort: bool = True) -> None:
        rows = view.near(self.anchors[:, :3], self.anchors[:, 3]).nonzero()[0]
        if sort:
            rows = rows[view.with_scale(self.anchors[rows, :3])[1].argsort(kind="stable")]
        spots = view(self.corners[rows])
        one, other = spots[:, 2] - spots[:, 0], spots[:, 3] - spots[:, 1]
        # Twice the area on the canvas, where y runs down. Specks are left out too.
        shown = one[:, 1] * other[:, 0] - one[:, 0] * other[:, 1] > 6
        canvas.faces(spots[shown], self.colours[rows[shown]])


def ring(sides: int, radius: ArrayLike, at: tuple[float, float] = (0, 0)) -> Floats:
    """A regular polygon, anticlockwise. With two radii it is stretched along x and y."""
    turns = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.asarray(np.column_stack([np.cos(turns), np.sin(turns)]) * radius + at)


def lathe(outline: Floats, colour: Colour, *levels: tuple[float, float]) -> Mesh:
    """A solid through copies of the outline. A level is a height, and the outline's size there."""
    middle, count = outline.mean(axis=0), len(outline)
    loops = np.array(
        [np.column_stack([middle + (outline - middle) * size, [z] * count]) for z, size in levels]
    )
    after = np.roll(loops, -1, axis=1)
    sides = np.stack([loops[:-1], after[:-1], after[1:], loops[1:]], axis=2).reshape(-1, 4, 3)
    fan = [(0, i, i + 1, min(i + 2, count - 1)) for i in range(1, count - 1, 2)]
    return Mesh.of(np.concatenate([sides, loops[-1][fan]]) if levels[-1][1] else sides, colour)


def block(
    size: tuple[float, float],
    colour: Colour,
    z: tuple[float, float],
    at: tuple[float, float] = (0, 0),
) -> Mesh:
    """A box, from one height to another."""
    return lathe(ring(4, np.divide(size, 2**0.5), at), colour, (z[0], 1), (z[1], 1))


def sheet(corners: ArrayLike, colour: Colour) -> Mesh:
    """Faces that are seen from both sides."""
    corners = np.asarray(corners, float).reshape(-1, 4, 3)
    return Mesh.of([corners, corners[:, ::-1]], colour)
