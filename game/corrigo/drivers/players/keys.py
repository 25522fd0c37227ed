"""`keys`: a simulated keyboard player. It is late and noisy, and has three values an axis."""

import random
from collections import deque

from corrigo.drivers.driver import Cues
from corrigo.drivers.noise import drift
from corrigo.drivers.players.bearings import Bearings
from corrigo.drivers.players.intervention_gate import InterventionGate
from corrigo.drivers.players.road import Road
from corrigo.names import REACTION_MS
from corrigo.world.physics import Controller
from corrigo.world.state import NEUTRAL, Action, State, clip, ticks

DELAY_JITTER = 0.2
"""The delay drifts about its mean with this relative spread."""
EFFORT = (0.80, 0.85)
NOISE = 0.2
MIN_HOLD_S = 0.1
PATIENCE_S = 0.5
"""It also steps in once it has wanted full throttle for this long."""


class Keys:
    """Wants what a slower `expert` wants, from the state as it was about `delay_ms` ago.

    While it steers it makes up for its usual delay by predicting, with the true vehicle model,
    what its own keys have done since. While it only watches, it cannot.
    """

    def __init__(self, track: Road, role: str, seed: int, delay_ms: float = REACTION_MS) -> None:
        self._road, self._delay_s, rng = track, delay_ms / 1000, random.Random(f"keys {seed}")
        self._wish = Controller(track.world, rng.uniform(*EFFORT))
        self._gate = InterventionGate(track) if role == "correct" else None
        self._past: deque[tuple[State, bool, Action]] = deque(maxlen=ticks(2 * self._delay_s))
        """Each recent state, whether it was warned then, and what it pressed."""
        self._jitter = drift(rng, DELAY_JITTER)
        self._held_back = 0
        self._fingers, self._bearings = (_Finger(rng), _Finger(rng)), Bearings(rng)

    def press(self, state: State, cues: Cues) -> Action:
        past, delay_s = self._past, self._delay_s * cues.game_speed
        late = min(ticks(delay_s * (1 + next(self._jitter))), len(past))
        seen, warned, _ = past[-late] if late > 0 else (state, cues.warned, NEUTRAL)
        if cues.in_control:
            since = [past[i][2] for i in range(-min(ticks(delay_s), len(past)), 0)]
            seen = self._road.world.foresee(seen, since)
        steering, throttle = self._wish.act(seen)
        keys = self._fingers[0].press(steering), self._fingers[1].press(throttle)
        keys = keys if self._bearings.are_found() else NEUTRAL
        past.append((state, cues.warned, keys))
        self._held_back = self._held_back + 1 if throttle >= 1 else 0
        urged = warned or self._held_back > ticks(PATIENCE_S)
        return keys if not self._gate or self._gate.steps_in(seen, urged) else NEUTRAL

    def reset(self) -> None:
        self._past.clear()
        self._bearings.lose()


class _Finger:
    """Turns a wish into -1, 0 or 1."""

    def __init__(self, rng: random.Random) -> None:
        self._noise = drift(rng, NOISE)
        self._key, self._wait = 0.0, 0

    def press(self, wish: float) -> float:
        self._wait -= 1
        key = float(clip(round(wish + next(self._noise))))
        if key != self._key and self._wait <= 0:
            self._key, self._wait = key, ticks(MIN_HOLD_S)
        return self._key
