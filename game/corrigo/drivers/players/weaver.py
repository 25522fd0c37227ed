"""`weaver`: a nervous player who over-corrects, and so weaves from side to side."""

import math
import random

from corrigo.drivers.driver import Cues
from corrigo.drivers.noise import drift
from corrigo.drivers.players.bearings import Bearings
from corrigo.drivers.players.eyes import Eyes
from corrigo.drivers.players.road import Road
from corrigo.world.state import NEUTRAL, TICK_S, Action, State, ticks

PACE = {False: (5.5, 4.5, 18.0), True: (1.3, 1.1, 3.5)}
"""Its cornering, its braking and its top speed: on a road, and when flying."""
PRESS_AT, RELEASE_AT = 0.2, 0.1
"""A key goes down when the urge passes the first, and stays down until it is under the second."""
LEAST_HOLD_S = 0.13
FEEL = 0.85
FEEL_S = 0.35
"""It remembers its own presses for about this long, and expects them to be having an effect."""


class Weaver:
    """An on-off controller that answers too strongly, so each press calls for the opposite one.

    It steps in early: at a warning, and whenever the learner is well off its own line.
    """

    def __init__(self, track: Road, role: str, seed: int, delay_ms: float = 250.0) -> None:
        self._eyes, self._corrects = Eyes(track, delay_ms, anticipation=0.8), role == "correct"
        rng = random.Random(f"weaver {seed}")
        self._gain, self._noise = rng.uniform(1.5, 1.8), (drift(rng, 0.08), drift(rng, 0.08))
        self._bearings = Bearings(rng)
        self.reset()

    def reset(self) -> None:
        self._eyes.reset()
        self._bearings.lose()
        self._keys, self._felt, self._held, self._helping = [0.0, 0.0], [0.0, 0.0], [0, 0], 0

    def press(self, state: State, cues: Cues) -> Action:
        eyes = self._eyes
        at = eyes.look(state, cues)
        if not self._bearings.are_found():
            return NEUTRAL
        speed = eyes.safe_speed(at, *PACE[eyes.flying])
        urges = eyes.urges(at, eyes.bearing(at, 4 * eyes.size + 0.55 * at.state.speed), speed)
        if self._corrects:
            astray = abs(at.offset - eyes.line(at, at.progress)) > 2 * eyes.leeway
            worried = at.warned or astray or at.state.speed < 0.15 * speed
            self._helping = ticks(1.0) if worried else self._helping - 1
        for axis, urge in enumerate(urges):
            wish = self._gain * (urge - FEEL * self._felt[axis]) + next(self._noise[axis])
            key = self._keys[axis]
            self._held[axis] = self._held[axis] + 1 if key else 0
            if wish * key < RELEASE_AT and not 0 < self._held[axis] < ticks(LEAST_HOLD_S):
                key = math.copysign(1, wish) if abs(wish) > PRESS_AT and not key else 0.0
            self._keys[axis] = 0.0 if self._corrects and self._helping <= 0 else key
            self._felt[axis] += (self._keys[axis] - self._felt[axis]) * TICK_S / FEEL_S
        return self._keys[0], self._keys[1]
