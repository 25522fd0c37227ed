"""The 25x19 LAB pictures of the kart study."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from corrigo.tracks.track import Floats
from corrigo.world.batch import Batch, Rows
from corrigo.world.sensors.camera import COLOURS, Camera
from corrigo.world.sensors.framing import ROAD

Pictures = NDArray[np.uint8]
"""In red, green and blue."""

SIZE = (25, 19)
CAMERA = Camera(pixels=64, span_m=48.0)
FINE = (75, 57)
FIELD_OF_VIEW_RAD = 1.4
EYE_BEHIND_M, EYE_HEIGHT_M = 4.0, 2.5
HORIZON = 0.35
SKY_CONTRAST = 0.55
"""The spread of the clouds, as a share of the sky's mean level."""


@cache
def _sky(level: int) -> Pictures:
    """Coloured clouds all the way round, and a view's width more so that it can be cut anywhere."""
    noise = np.random.default_rng(0).normal(
        size=(FINE[1], round(FINE[0] * math.tau / FIELD_OF_VIEW_RAD), 3)
    )
    clouds = gaussian_filter(noise, (6, 6, 0), mode="wrap")
    sky = 1 + SKY_CONTRAST * clouds / clouds.std()
    return (level * np.hstack([sky, sky[:, : FINE[0]]])).clip(0, 255).round().astype(np.uint8)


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


_GROUND = cv2.convertMaps(*_ground(), cv2.CV_16SC2)
_ROAD = np.full((FINE[1], FINE[0], 3), COLOURS[ROAD], np.uint8)


def from_behind(batch: Batch, runs: Rows, sky: int) -> Pictures:
    """The view of Super Tux Kart: the road, in front of a sky of this level out of 255."""
    clouds, above, pictures = _sky(sky), from_above(batch, runs), []
    lefts = -batch.states["angle"][runs] / math.tau % 1 * (clouds.shape[1] - FINE[0])
    for picture, left in zip(above, lefts.astype(int).tolist(), strict=True):
        red = cv2.remap(cv2.extractChannel(picture, 0), *_GROUND, cv2.INTER_LINEAR)
        road = red / np.float32(COLOURS[ROAD][0])
        pictures.append(cv2.blendLinear(_ROAD, clouds[:, left : left + FINE[0]], road, 1 - road))
    return np.array(pictures)


def from_above(batch: Batch, runs: Rows) -> Pictures:
    """The game's own camera: the road alone."""
    return CAMERA.sense(batch, runs).view.transpose(0, 2, 3, 1)


def features(pictures: Pictures) -> Floats:
    """What the linear model is given, with a row for each picture."""
    small = np.concatenate([cv2.resize(x, SIZE, interpolation=cv2.INTER_AREA) for x in pictures])
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2LAB).reshape(len(pictures), -1) / 255)
