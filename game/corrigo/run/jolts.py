"""DART's noise: the teacher is jolted by about as much as the learner errs."""

import math
import random

from corrigo.drivers.keys import drift
from corrigo.world.state import TICK_S, Action

FIRST_SPREAD = 0.1
MOST_SPREAD = 0.35
"""Past this the teacher can no longer hold the road, and the error would feed on itself."""
MEMORY_S = 10.0


class Jolts:
    """The error is measured as the teacher drives, so on states that the learner has not learnt.

    The noise drifts, as a learner's errors do. Fresh noise at each tick would average out.
    """

    def __init__(self, seed: int) -> None:
        rng = random.Random(f"dart {seed}")
        self._noise = drift(rng, 1.0), drift(rng, 1.0)
        self._mean_squares = [FIRST_SPREAD**2] * 2

    def __call__(self, proposed: Action, intended: Action) -> Action:
        """The action to execute."""
        executed = list(intended)
        for axis, noise in enumerate(self._noise):
            square = (proposed[axis] - intended[axis]) ** 2
            self._mean_squares[axis] += (square - self._mean_squares[axis]) * TICK_S / MEMORY_S
            executed[axis] += min(math.sqrt(self._mean_squares[axis]), MOST_SPREAD) * next(noise)
        return executed[0], executed[1]
