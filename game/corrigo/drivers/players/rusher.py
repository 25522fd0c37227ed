"""`rusher`: a beginner who holds the throttle down, and brakes only when a wall looms."""

import math
import random

from corrigo.drivers.driver import Cues
from corrigo.drivers.noise import drift
from corrigo.drivers.players.bearings import Bearings
from corrigo.drivers.players.eyes import Eyes, Glimpse
from corrigo.drivers.players.road import Road
from corrigo.world.state import NEUTRAL, TICK_S, Action, State, ticks

LOOMS_S = {False: 2.0, True: 1.45}
"""It is alarmed once the wall straight ahead is this near: on a road, and when flying."""
SIGHT_M = range(3, 39, 3)
LEAST_CLEAR_M = 15
FEAR = 0.7
"""Ice or a boulder on the way makes the wall seem this much nearer."""
STAB_S, STAB_S_PER_MPS, LONGEST_STAB_S = 0.1, 0.09, 0.6
BETWEEN_STABS_S = 0.13
BEAT_S = 0.2
GAIN = 0.85
"""It presses once in each beat. An urge of 1 holds the key for this share of the beat."""
MISSED_WARNINGS = 0.25
WHIM_EVERY_S = 20.0
HELPS_S = 1.6


class Rusher:
    """It never judges a bend. It goes flat out until the wall ahead looms, and stabs the brake.

    It misses some warnings altogether, and now and then takes over on a whim.
    """

    def __init__(self, track: Road, role: str, seed: int, delay_ms: float = 360.0) -> None:
        self._road, self._eyes = track, Eyes(track, delay_ms, anticipation=0.3)
        self._rng = rng = random.Random(f"rusher {seed}")
        self._corrects, self._bearings = role == "correct", Bearings(rng)
        self._nerve, self._noise = drift(rng, 0.12), drift(rng, 0.06)
        self.reset()

    def reset(self) -> None:
        self._eyes.reset()
        self._bearings.lose()
        self._beat, self._presses = 0, [(0.0, 0), (0.0, 0)]
        """How far it is into the beat, and for each axis the key and its length in ticks."""
        self._dares_mps, self._braking = 0.0, 0
        self._helping, self._was_warned, self._heeds = 0, False, True

    def press(self, state: State, cues: Cues) -> Action:
        eyes = self._eyes
        at, nerve = eyes.look(state, cues), 1 + next(self._nerve)
        if not self._bearings.are_found() or (self._corrects and not self._steps_in(at)):
            self._beat = 0
            return NEUTRAL
        if not self._beat:
            self._dares_mps = nerve * self._clear_m(at) / LOOMS_S[eyes.flying]
            self._dares_mps = min(self._dares_mps, nerve * eyes.following_speed(at))
            bearing = eyes.bearing(at, 4 * eyes.size + 0.9 * at.state.speed)
            steering, climb = eyes.urges(at, bearing, self._dares_mps)
            self._presses = [_pulse(steering + next(self._noise)), _pulse(climb)]
        steering, climb = (key if self._beat < length else 0.0 for key, length in self._presses)
        self._beat = (self._beat + 1) % ticks(BEAT_S)
        return steering, climb if eyes.flying else self._pedal(at)

    def _pedal(self, at: Glimpse) -> float:
        self._braking -= 1
        excess_mps = (at.state.speed - self._dares_mps) / self._eyes.tempo
        if excess_mps > 0 and self._braking <= -ticks(BETWEEN_STABS_S):
            self._braking = ticks(min(STAB_S + STAB_S_PER_MPS * excess_mps, LONGEST_STAB_S))
        return -1.0 if self._braking > 0 else 1.0

    def _clear_m(self, at: Glimpse) -> float:
        """How far off the wall seems, straight down the piece of road that it is on."""
        road, size, heading = self._road, self._eyes.size, self._road.place(at.progress)[2]
        progress, is_icy = at.progress, False
        for ahead_m in SIGHT_M:
            clear_m = ahead_m * size
            x, y = at.x + clear_m * math.cos(heading), at.y + clear_m * math.sin(heading)
            progress, offset = road.locate(x, y, progress + SIGHT_M.step * size)
            is_icy = is_icy or road.grip_at(progress) < 1
            if abs(offset) > road.half_width_at(progress) and ahead_m >= LEAST_CLEAR_M:
                break
        boulders = (each.progress - at.progress for each in road.obstacles(at.state))
        return clear_m * (FEAR if is_icy or any(0 < m < clear_m for m in boulders) else 1.0)

    def _steps_in(self, at: Glimpse) -> bool:
        if at.warned and not self._was_warned:
            self._heeds = self._rng.random() > MISSED_WARNINGS
        self._was_warned = at.warned
        on_a_whim = self._rng.random() < TICK_S / WHIM_EVERY_S
        is_moved = (at.warned and self._heeds) or on_a_whim
        self._helping = ticks(HELPS_S) if is_moved else self._helping - 1
        return self._helping > 0


def _pulse(urge: float) -> tuple[float, int]:
    """The key for this urge, and how many ticks of a beat it is down for."""
    length = ticks(BEAT_S * GAIN * abs(urge))
    return math.copysign(1, urge), length if length > 1 else 0
