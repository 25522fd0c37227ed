"""A toy sensor: how far off the centre line three points ahead are."""

import math

import numpy as np
from msgspec import Struct

from corrigo.world.sensors.base import Sensor


class Whiskers(Struct, Sensor, frozen=True, tag="whiskers", tag_field="name"):
    name = "whiskers"
    shape = (3,)

    version: int = 1

    def view(self, track, state, facing):
        tips = [
            (state.x + 10 * math.cos(facing + turn), state.y + 10 * math.sin(facing + turn))
            for turn in (0.3, 0, -0.3)
        ]
        return np.float32([abs(track.locate(*tip, state.progress)[1]) for tip in tips])
