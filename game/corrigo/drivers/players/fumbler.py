"""`fumbler`: a beginner who can only think about one key at a time."""

import math
import random

from corrigo.drivers.driver import Cues
from corrigo.drivers.players.bearings import Bearings
from corrigo.drivers.players.eyes import Eyes
from corrigo.drivers.players.road import Road
from corrigo.world.state import NEUTRAL, TICK_S, Action, State, ticks

PACE = {False: (5.5, 6.0, 18.0), True: (4.0, 4.0, 6.5)}
"""Its cornering, its braking and its top speed: on a road, and when flying."""
MISJUDGED = 0.12
"""Every few seconds it guesses the safe speed anew, with this relative error."""
GUESS_EVERY_S = 4.0
LOOK_S = 0.8
THOUGHT_S = (0.07, 0.17)
PRESS_S = {False: 0.2, True: 0.4}
"""How long it presses for an urge of 1."""
NOTICED = 0.12
WATCHES_S, DAYDREAMS_S = 5.0, 1.5
"""While the learner drives, it watches and daydreams in turn, for about this long."""
FRIGHT_ROOM = 0.45
HELPS_S = 1.2


class Fumbler:
    """Each thought goes to the axis that seems more urgent, and sets how long its key stays down.

    So it forgets to brake while it is busy steering. A warning that comes while it daydreams is
    lost on it, and it grabs the wheel whenever the learner is merely off the middle of the road.
    """

    def __init__(self, track: Road, role: str, seed: int, delay_ms: float = 320.0) -> None:
        self._eyes, self._corrects = Eyes(track, delay_ms, anticipation=0.35), role == "correct"
        self._rng = random.Random(f"fumbler {seed}")
        self._bearings, self._guess = Bearings(self._rng), self._rng.lognormvariate(0, MISJUDGED)
        self._daydreams = self._rng.random() < DAYDREAMS_S / (WATCHES_S + DAYDREAMS_S)
        self.reset()

    def reset(self) -> None:
        self._eyes.reset()
        self._bearings.lose()
        self._keys, self._ticks_left, self._thinking, self._helping = [0.0, 0.0], [0, 0], 0, 0

    def press(self, state: State, cues: Cues) -> Action:
        eyes, rng = self._eyes, self._rng
        at = eyes.look(state, cues)
        if rng.random() < TICK_S / GUESS_EVERY_S:
            self._guess = rng.lognormvariate(0, MISJUDGED)
        if self._corrects:
            self._daydreams ^= rng.random() < TICK_S / (WATCHES_S, DAYDREAMS_S)[self._daydreams]
            worried = not self._daydreams and (at.warned or eyes.room(at, 0.5) < FRIGHT_ROOM)
            self._helping = ticks(HELPS_S) if worried else self._helping - 1
        if not self._bearings.are_found() or (self._corrects and self._helping <= 0):
            return NEUTRAL
        self._thinking -= 1
        if self._thinking <= 0:
            self._thinking = ticks(rng.uniform(*THOUGHT_S))
            speed = self._guess * eyes.safe_speed(at, *PACE[eyes.flying])
            bearing = eyes.bearing(at, 4 * eyes.size + LOOK_S * at.state.speed)
            self._think(eyes.urges(at, bearing, speed))
        self._ticks_left = [left - 1 for left in self._ticks_left]
        steering, throttle = (
            key if left >= 0 else 0.0
            for key, left in zip(self._keys, self._ticks_left, strict=True)
        )
        return steering, throttle

    def _think(self, urges: tuple[float, float]) -> None:
        # A key that is already down the right way needs no thought.
        unmet = [
            0.0 if left > 0 and key * urge > 0 else abs(urge)
            for urge, key, left in zip(urges, self._keys, self._ticks_left, strict=True)
        ]
        axis = int(unmet[1] > unmet[0] * (1 if self._eyes.flying else 2))
        if unmet[axis] > NOTICED:
            press_s = PRESS_S[self._eyes.flying] * min(unmet[axis], 1.5)
            self._keys[axis] = math.copysign(1, urges[axis])
            self._ticks_left[axis] = max(ticks(press_s * self._rng.lognormvariate(0, 0.3)), 2)
