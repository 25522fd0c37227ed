"""The decks of bridges, where a track crosses itself."""

import numpy as np

from corrigo.tracks.crossings import Crossing, apart
from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, WHITE, Look
from corrigo.ui.draw.world.view import View
from corrigo.world.state import State

RAIL_M = 0.55
SHADOW_M = 1.6


def is_beneath(track: Track, crossing: Crossing, state: State) -> bool:
    """Whether the vehicle is nearer to the road under this bridge than to the bridge."""
    row = track.index(state.progress)
    to_under, to_over = (apart(row, at, track.samples) for at in (crossing.under, crossing.over))
    return bool(to_under < to_over)


def draw_deck(canvas: Canvas, view: View, track: Track, crossing: Crossing, look: Look) -> None:
    def strip(reach: int, wider_m: float) -> Floats:
        rows = (crossing.over + np.arange(-reach, reach + 1)) % track.samples
        out = track.normal[rows] * wider_m * track.size
        return view(np.vstack([track.left[rows] + out, (track.right[rows] - out)[::-1]]))

    reach = crossing.reach
    if view.near(track.centre[[crossing.over]], 2.0 * reach)[0]:
        canvas.polygon(strip(reach, SHADOW_M), look.road.mix(BLACK, 0.55))
        canvas.polygon(strip(reach + 1, RAIL_M), look.wall)
        canvas.polygon(strip(reach + 2, 0), look.road.mix(WHITE, 0.07))
        dashes = crossing.over + np.arange(-reach, reach - 1, 6)[:, None] + np.array([0, 2])
        canvas.lines(view(track.centre[dashes % track.samples]), look.line, 2)
