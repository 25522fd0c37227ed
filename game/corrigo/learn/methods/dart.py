"""DART (Laskey and others, 2017): noise knocks the teacher off line, and so it shows recoveries."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from corrigo.drivers.noise import drift
from corrigo.learn.data.rules import DEMONSTRATIONS
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.run.control import teacher_drives
from corrigo.world.state import TICK_S, Action

FIRST_SPREAD = 0.1
MOST_SPREAD = 0.35
"""Past this the teacher can no longer hold the road, and the error would feed on itself."""
MEMORY_S = 10.0


@dataclass(frozen=True)
class Dart(Method):
    name = "dart"
    full_name = "DART"
    labels = DEMONSTRATIONS

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """The noise is on the executed action. The label is the intended one."""
        noise = DartNoise(context.next_seed())
        for world, start, seconds in context.turns():
            yield Episode(context.run(world, start, teacher_drives, disturb=noise), seconds)


class DartNoise:
    """Noise as large as the learner's recent error, which is measured as the teacher drives.

    It drifts, as a learner's errors do. Fresh noise at each tick would average out.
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
