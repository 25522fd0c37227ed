"""Showing what a learner sees, and which parts of that sway it."""

import cv2
import numpy as np

from corrigo.drivers.policy import Values
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, WHITE, Colour
from corrigo.ui.draw.view import View
from corrigo.world.camera import Camera
from corrigo.world.physics import World
from corrigo.world.rays import Rays
from corrigo.world.state import State

# Less than this is drawn faintly even when it is the most, so that noise does not flare up.
NOTABLE_SWAY = 0.15
HEAT = Colour(255, 235, 90)


def draw_rays(
    canvas: Canvas,
    view: View,
    world: World,
    rays: Rays,
    state: State,
    road: Colour,
    sway: Values | None,
) -> None:
    facing = world.vehicle.facing(state)
    reach = rays.directions(facing) * rays.distances(world.track, state, facing)
    origin = view((state.x, state.y))
    ends = view(np.column_stack([reach.real + state.x, reach.imag + state.y]))
    faint = road.mix(INK.learner, 0.38)
    canvas.lines(np.stack([np.broadcast_to(origin, ends.shape), ends], axis=1), faint)
    canvas.dots(ends, 2, INK.learner)
    if sway is not None:
        for end, heat in zip(ends, _heat(sway).tolist(), strict=True):
            canvas.line([origin, end], faint.mix(HEAT, heat), 1 + 1.6 * heat)
            canvas.circle(end, 2 + 3 * heat, INK.learner.mix(HEAT, heat))


def draw_picture(
    canvas: Canvas, box: Box, world: World, camera: Camera, state: State, sway: Values | None
) -> None:
    """The camera's own pixels, enlarged."""
    picture = camera.view(world.track, state, world.vehicle.facing(state)).transpose(1, 2, 0)
    if sway is not None:
        heat = cv2.resize(_heat(sway), (camera.pixels, camera.pixels))[..., None] * 0.85
        picture = (picture * (1 - heat) + np.array(HEAT) * heat).astype(np.uint8)
    canvas.picture(picture, box)
    canvas.circle((box.centre[0], box.bottom - box.height * camera.behind), 3, WHITE, 1)


def _heat(sway: Values) -> Values:
    return sway / max(float(sway.max()), NOTABLE_SWAY)
