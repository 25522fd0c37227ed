"""Slowly drifting noise, as a hand's or a learner's errors are."""

import math
import random
from collections.abc import Iterator

from corrigo.world.state import TICK_S

DRIFT_S = 0.7


def drift(rng: random.Random, spread: float) -> Iterator[float]:
    """A value for each tick, with this standard deviation."""
    keep = math.exp(-TICK_S / DRIFT_S)
    value, fresh = rng.gauss(0, spread), spread * math.sqrt(1 - keep**2)
    while True:
        yield value
        value = keep * value + rng.gauss(0, fresh)
