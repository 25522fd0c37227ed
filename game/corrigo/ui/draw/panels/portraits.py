"""Pictures of things by themselves: a vehicle on its turntable, and a whole track."""

import math

import numpy as np

from corrigo.names import Body
from corrigo.tracks.track import Track
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import minimap
from corrigo.ui.draw.theme import BLACK, INK, Colour, look_of
from corrigo.ui.draw.world.mesh import ring
from corrigo.ui.draw.world.sprites import draw_vehicle
from corrigo.ui.draw.world.view import View
from corrigo.world.state import State, ticks
from corrigo.world.vehicles.base import Vehicle

PITCH = 1.0


def draw_portrait(
    canvas: Canvas,
    vehicle: Vehicle,
    paint: Colour,
    at: tuple[float, float],
    size: float,
    age_s: float,
    body: Body = "coupe",
) -> None:
    """Draw a car that turns, or a quadcopter that hovers. `size` is its length on the canvas."""
    flies, length_m = vehicle.terrain.side_view, vehicle.length_m
    view = View((0, 0), size / length_m, (at[0] / canvas.width, at[1] / canvas.height))
    view.pitch = PITCH
    view.aim(canvas)
    canvas.polygon(view(ring(40, 0.68 * length_m)) + np.array([0, 5]), INK.raised.mix(BLACK, 0.4))
    canvas.polygon(view(ring(40, 0.68 * length_m)), INK.raised.mix(INK.faint, 0.5))
    angle, y = 3.9 + 0.5 * age_s, 0.0
    if flies:
        view.pitch, angle, y = 0.0, 0.08 * math.sin(1.3 * age_s), 0.3 + 0.04 * math.sin(2 * age_s)
        view.aim(canvas)
    draw_vehicle(
        canvas, view, vehicle, State(0, y, angle, 0, 0, 0, (0, 0), 0, ticks(age_s), 0), paint, body
    )


def draw_thumbnail(canvas: Canvas, box: Box, track: Track) -> None:
    """Draw a track's outline and hazards, in its world's colours."""
    look = look_of(track)
    canvas.panel(box, look.ground, 1, 8)
    is_dark = sum(look.ground) < 200
    road = look.road.mix(look.wall, 0.25) if is_dark else look.road
    minimap(canvas, box.inset(10), track, colour=road)
