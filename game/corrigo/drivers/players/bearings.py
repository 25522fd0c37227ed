"""The moment that a player needs after a cut, before it can press anything."""

import random

from corrigo.world.state import ticks

LOST_S = (0.4, 0.7)


class Bearings:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self.lose()

    def lose(self) -> None:
        """A run has begun, or the vehicle has been moved."""
        self._lost_ticks = ticks(self._rng.uniform(*LOST_S))

    def are_found(self) -> bool:
        """Call this once a tick."""
        self._lost_ticks -= 1
        return self._lost_ticks < 0
