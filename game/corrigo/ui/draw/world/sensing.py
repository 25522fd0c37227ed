"""Showing what a learner sees, and which parts of that it is using."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from corrigo.learn.analysis.saliency import Saliency
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, Colour

NOTABLE_SALIENCY = 0.15
"""Saliency below this is drawn faintly even if it is the highest, so noise does not flare up."""
HEAT = Colour(255, 235, 90)


def draw_beams(canvas: Canvas, origin: Floats, ends: Floats, saliency: Saliency | None) -> None:
    faint = INK.learner.mix(INK.muted, 0.4)
    canvas.lines(np.stack([np.broadcast_to(origin, ends.shape), ends], axis=1), faint)
    canvas.dots(ends, 2, INK.learner)
    if saliency is not None:
        for end, heat in zip(ends, _heat(saliency).tolist(), strict=True):
            canvas.line([origin, end], faint.mix(HEAT, heat), 1 + 1.6 * heat)
            canvas.circle(end, 2 + 3 * heat, INK.learner.mix(HEAT, heat))


def draw_picture(
    canvas: Canvas, box: Box, picture: NDArray[np.uint8], saliency: Saliency | None
) -> None:
    """Draw the camera's pixels enlarged, with saliency over them as a square grid of patches."""
    if saliency is not None:
        patches = _heat(saliency).reshape(math.isqrt(len(saliency)), -1)
        heat = cv2.resize(patches, picture.shape[1::-1])[..., None] * 0.85
        picture = (picture * (1 - heat) + np.array(HEAT) * heat).astype(np.uint8)
    canvas.picture(picture, box)


def _heat(saliency: Saliency) -> Saliency:
    return saliency / max(float(saliency.max()), NOTABLE_SALIENCY)
