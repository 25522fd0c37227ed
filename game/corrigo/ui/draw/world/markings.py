"""The paint on a road: its centre line, its start line, the glints of ice, and a yard's bays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrigo.tracks.track import Track
from corrigo.ui.draw.theme import BLACK, WHITE, Colour, Look
from corrigo.ui.draw.world.mesh import Mesh
from corrigo.ui.draw.world.scenery import ICE, Rows

BEND_FROM_CURVATURE = 1 / 45
YARD_FROM_WIDTH = 1.9
"""A stretch that is this many times the track's usual width is dressed as a yard."""
BAY_M = 4.0
BAY_PAINT = Colour(244, 208, 84)


def bends_of(track: Track) -> NDArray[np.bool_]:
    return np.abs(track.curvature) > BEND_FROM_CURVATURE


def yards_of(track: Track) -> NDArray[np.bool_]:
    """The yards, each with the funnels at its ends."""
    usual = float(np.percentile(track.half_width, 35))
    marked = track.half_width > 1.25 * usual
    stretches = np.cumsum(~marked)
    wide = stretches[track.half_width > max(YARD_FROM_WIDTH * usual, 7.5)]
    return np.asarray(marked & np.isin(stretches, wide))


def road_paint(track: Track, look: Look) -> Mesh:
    rows, dry, half = np.arange(track.samples), track.grip >= 1, track.half_width
    yards, lane_m = yards_of(track), float(np.percentile(half, 35))

    def stripes(
        first: Rows, length_m: float, right_m: ArrayLike, left_m: ArrayLike, colour: Colour
    ) -> Mesh:
        """From each of these samples on, between two offsets from the centre line."""
        corners = [
            [(*track.place(row * track.spacing + along, across)[:2], 0) for along, across in
             ((0, right), (length_m, right), (length_m, left), (0, left))]
            for row, right, left in np.broadcast(first, right_m, left_m)
        ]  # fmt: skip
        return Mesh.of(corners, colour)

    bays = rows[yards & (rows % 3 == 0) & (half > lane_m + BAY_M + 0.5)]
    lane = rows[yards | np.roll(yards, -1)]
    icy = rows[~dry & ~np.roll(dry, -4) & (rows % 2 == 0)]
    glints = (icy * 0.618 % 1 * 1.7 - 0.85) * half[icy]
    across_m = half[1:6].min()
    cells = np.linspace(-across_m, across_m, max(round(across_m * 2 / 0.9), 3) + 1)
    return Mesh.joined(
        [
            stripes(lane, 1.4, -lane_m, lane_m, look.road),
            stripes(bays, 0.2, half[bays] - BAY_M, half[bays] - 0.3, BAY_PAINT),
            stripes(bays, 0.2, 0.3 - half[bays], BAY_M - half[bays], BAY_PAINT),
            stripes(rows[(rows % 6 == 0) & dry & (rows > 5)], 2.2, -0.08, 0.08, look.line),
            stripes(icy, 3.0, glints, glints + 0.1 + 0.25 * (icy % 3), ICE.mix(WHITE, 0.55)),
            stripes(rows[2:3], 2.0, -across_m, across_m, BLACK.mix(look.road, 0.3)),
            stripes(rows[2:3], 1.0, cells[:-1:2], cells[1::2], WHITE),
            stripes(rows[3:4], 1.0, cells[1:-1:2], cells[2::2], WHITE),
        ]
    )
