"""The 25x19 LAB pictures of the kart study."""

import math

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from corrigo.tracks.track import Floats
from corrigo.world.physics import World
from corrigo.world.sensors.camera import COLOURS, Camera
from corrigo.world.sensors.framing import ROAD
from corrigo.world.state import State

SIZE = (25, 19)
CAMERA = Camera(pixels=64, span_m=48.0)
FINE = (75, 57)
FIELD_OF_VIEW_RAD = 1.4
EYE_BEHIND_M, EYE_HEIGHT_M = 4.0, 2.5
HORIZON = 0.35
SKY_CONTRAST = 0.55
"""The spread of the clouds, as a share of the sky's mean level."""


def _sky() -> Floats:
    """Coloured clouds all the way round, and a view's width more so that it can be cut anywhere."""
    noise = np.random.default_rng(0).normal(
        size=(FINE[1], round(FINE[0] * math.tau / FIELD_OF_VIEW_RAD), 3)
    )
    clouds = gaussian_filter(noise, (6, 6, 0), mode="wrap")
    sky = 1 + SKY_CONTRAST * clouds / clouds.std()
    return np.hstack([sky, sky[:, : FINE[0]]])


def _ground() -> tuple[Floats, Floats]:
    """For each pixel of the chase view, the pixel of the view from above that it looks at."""
    focal = FINE[0] / 2 / math.tan(FIELD_OF_VIEW_RAD / 2)
    columns, rows = np.meshgrid(
        np.arange(FINE[0]) - FINE[0] / 2 + 0.5, np.arange(FINE[1]) - HORIZON * FINE[1]
    )
    depth, zoom = EYE_HEIGHT_M * focal / rows.clip(1e-3), CAMERA.pixels / CAMERA.span_m
    across = CAMERA.pixels / 2 - 0.5 + columns * depth / focal * zoom
    down = CAMERA.pixels * (1 - CAMERA.behind) - 0.5 - (depth - EYE_BEHIND_M) * zoom
    return across.clip(-9, 999).astype("f"), down.clip(-9, 999).astype("f")


_SKY, _GROUND = _sky(), _ground()


def from_behind(world: World, state: State, sky: int) -> Floats:
    """The view of Super Tux Kart, in RGB: the road, in front of a sky of this level out of 255."""
    above = CAMERA.picture(world, state)[..., 0]
    road = cv2.remap(above, *_GROUND, cv2.INTER_LINEAR)[..., None] / COLOURS[ROAD][0]
    left = int(-state.angle / math.tau % 1 * (_SKY.shape[1] - FINE[0]))
    clouds = (sky * _SKY[:, left : left + FINE[0]]).clip(0, 255)
    return np.asarray(road * COLOURS[ROAD] + (1 - road) * clouds)


def from_above(world: World, state: State) -> Floats:
    """The game's own camera: the road alone."""
    return CAMERA.picture(world, state).astype(float)


def features(rgb: Floats) -> Floats:
    """What the linear model is given."""
    small = cv2.resize(rgb, SIZE, interpolation=cv2.INTER_AREA).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2LAB).ravel() / 255)
