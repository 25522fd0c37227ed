"""`tapper`: a careful player who never holds a key, and taps it very briefly instead."""

import math
import random

from corrigo.drivers.driver import Cues
from corrigo.drivers.noise import drift
from corrigo.drivers.players.bearings import Bearings
from corrigo.drivers.players.eyes import Eyes
from corrigo.drivers.players.road import Road
from corrigo.world.state import NEUTRAL, TICK_S, Action, State, clip, ticks

TAP_TICKS = (1, 2, 2, 3)
PACE = {False: (5.0, 4.0, 17.0), True: (1.2, 1.0, 3.2)}
"""Its cornering, its braking and its top speed: on a road, and when flying."""
LOOK_AWAY_EVERY_S = 12.0
LOOK_AWAY_S = 0.3


class Tapper:
    """Its urge to press builds up, and each time that it is worth a tap, it taps.

    It wanders across the road and looks away now and then. It steps in when it is warned or is
    about to touch an edge, and then it only steers and brakes.
    """

    def __init__(self, track: Road, role: str, seed: int, delay_ms: float = 230.0) -> None:
        self._eyes, self._corrects = Eyes(track, delay_ms, anticipation=1.0), role == "correct"
        self._rng = rng = random.Random(f"tapper {seed}")
        self._wander, self._noise = drift(rng, 0.12), drift(rng, 0.04)
        self._bearings = Bearings(rng)
        self.reset()

    def reset(self) -> None:
        self._eyes.reset()
        self._bearings.lose()
        self._owed, self._taps = [0.0, 0.0], [list[float](), list[float]()]
        self._away = self._helping = self._parked = 0

    def press(self, state: State, cues: Cues) -> Action:
        eyes, rng = self._eyes, self._rng
        at, wander = eyes.look(state, cues), next(self._wander)
        if not self._bearings.are_found():
            return NEUTRAL
        speed = eyes.safe_speed(at, *PACE[eyes.flying])
        bearing = eyes.bearing(at, 4 * eyes.size + 0.55 * at.state.speed, wander)
        steering, throttle = eyes.urges(at, bearing, speed)
        self._away = (
            ticks(LOOK_AWAY_S) if rng.random() < TICK_S / LOOK_AWAY_EVERY_S else self._away - 1
        )
        if self._corrects:
            self._parked = self._parked + 1 if at.state.speed < 0.2 * speed else 0
            worried = at.warned or eyes.room(at, 0.3) < 0.2 or self._parked > ticks(1)
            self._helping = ticks(0.7) if worried else self._helping - 1
            if self._helping <= 0:
                return NEUTRAL
            throttle = throttle if eyes.flying or self._parked else min(throttle, 0.0)
        if self._away > 0:
            return NEUTRAL
        return self._tap(0, steering + next(self._noise)), self._tap(1, throttle)

    def _tap(self, axis: int, urge: float) -> float:
        self._owed[axis] = clip(0.97 * self._owed[axis] + clip(urge), 4)
        taps, owed = self._taps[axis], self._owed[axis]
        if not taps and abs(owed) >= 1.2:
            length = self._rng.choice(TAP_TICKS) + int(abs(owed) >= 4)
            taps += [0.0] + [math.copysign(1, owed)] * length
        key = taps.pop() if taps else 0.0
        self._owed[axis] -= key
        return key
