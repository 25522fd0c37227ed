"""Players who pay the road no attention. They must never win a star."""

import random

from corrigo.drivers.driver import Cues
from corrigo.tracks.track import Track
from corrigo.world.state import NEUTRAL, Action, State

CHANGE_CHANCE = 0.15
"""At each tick. It comes to four or five presses a second."""


class Nothing:
    def __init__(self, track: Track, role: str, seed: int) -> None:
        self._rng, self._keys = random.Random(seed), NEUTRAL

    def press(self, state: State, cues: Cues) -> Action:
        return NEUTRAL


class OnlyUp(Nothing):
    def press(self, state: State, cues: Cues) -> Action:
        return 0, 1


class TappingLeft(Nothing):
    def press(self, state: State, cues: Cues) -> Action:
        return int(state.clock % 6 == 0), 0


class AtRandom(Nothing):
    def press(self, state: State, cues: Cues) -> Action:
        if self._rng.random() < CHANGE_CHANCE:
            self._keys = self._rng.choice((-1, 0, 1)), self._rng.choice((-1, 0, 1, 1))
        return self._keys


THOUGHTLESS = {
    "nothing": Nothing,
    "only Up": OnlyUp,
    "tapping Left": TappingLeft,
    "at random": AtRandom,
}
