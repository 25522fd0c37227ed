"""`leadfoot`: a hasty player who holds the throttle and brakes late, and who learns to drive."""

import math
import random

from corrigo.drivers.driver import Cues
from corrigo.drivers.players.bearings import Bearings
from corrigo.drivers.players.eyes import Eyes
from corrigo.drivers.players.road import Road
from corrigo.world.state import NEUTRAL, Action, State, ticks

PACE = {False: (5.4, 5.5, 20.0), True: (1.6, 1.5, 4.0)}
"""Its cornering, its braking and its top speed: on a road, and when flying."""
NOTICED = 0.2
"""It ignores any weaker urge."""
OVERSHOOT_MPS = 2.0
"""It has learnt that with the throttle down it goes this much faster than it saw."""
PRESS_S = (0.1, 0.3)
CLUMSY_S = 45.0
"""Its clumsiness fades over this much of the world's clock, which runs on from round to round."""
SLIP_EVERY_S = 6.0


class Leadfoot:
    """It decides on a press and its length, and does not think again until that press is over.

    On a road it never coasts: the throttle is down unless the brake is. At first it misjudges its
    presses, and now and then hits the wrong key. It only steps in when it is warned.
    """

    def __init__(self, track: Road, role: str, seed: int, delay_ms: float = 280.0) -> None:
        self._eyes, self._corrects = Eyes(track, delay_ms, anticipation=1.0), role == "correct"
        self._rng = random.Random(f"leadfoot {seed}")
        self._bearings = Bearings(self._rng)
        self.reset()

    def reset(self) -> None:
        self._eyes.reset()
        self._bearings.lose()
        self._plans, self._helping, self._parked = [list[float](), list[float]()], 0, 0

    def press(self, state: State, cues: Cues) -> Action:
        eyes, clumsy = self._eyes, max(1 - state.clock / ticks(CLUMSY_S), 0.0)
        at = eyes.look(state, cues)
        if not self._bearings.are_found():
            return NEUTRAL
        speed = eyes.safe_speed(at, *PACE[eyes.flying])
        bearing = eyes.bearing(at, 3 * eyes.size + 0.7 * at.state.speed)
        steering, throttle = eyes.urges(at, bearing, speed)
        if self._corrects:
            self._parked = self._parked + 1 if at.state.speed < 0.15 * speed else 0
            self._helping = (
                ticks(1.5) if at.warned or self._parked > ticks(1) else self._helping - 1
            )
            if self._helping <= 0:
                return NEUTRAL
        pedal = self._plans[1]
        if not eyes.flying and not pedal:
            excess = at.state.speed + OVERSHOOT_MPS * eyes.tempo - speed
            pedal += (
                [1.0] * 3 + [-1.0] * ticks(min(0.1 + excess / 7, 0.6)) if excess > 0.5 else [1.0]
            )
        return self._next_key(0, steering, clumsy), self._next_key(1, throttle, clumsy)

    def _next_key(self, axis: int, urge: float, clumsy: float) -> float:
        plan, rng = self._plans[axis], self._rng
        if not plan and abs(urge) > NOTICED:
            meant_s = min(max(0.3 * abs(urge), PRESS_S[0]), PRESS_S[1])
            length = max(ticks(meant_s * rng.lognormvariate(0, 0.15 + 0.35 * clumsy)), 1)
            slips = rng.random() < clumsy * PRESS_S[1] / SLIP_EVERY_S
            pause = ticks(min(meant_s * (1 / min(abs(urge), 1.0) - 1), 0.25))
            plan += [0.0] * pause + [math.copysign(1, -urge if slips else urge)] * length
        return plan.pop() if plan else 0.0
