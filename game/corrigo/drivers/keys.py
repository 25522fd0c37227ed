"""`keys`: a simulated keyboard player. It is late and noisy, and has three values an axis."""

import math
import random
from collections import deque
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from corrigo.drivers.driver import Input
from corrigo.drivers.expert import controller
from corrigo.store.lines import Line, Paced, Rewound, Tick
from corrigo.tracks.track import Track
from corrigo.world.physics import SUBSTEPS
from corrigo.world.state import TICK_S, Action, State, Surroundings, clip, ticks
from corrigo.world.vehicles import Vehicle

DELAY_JITTER = 0.2
"""The delay drifts about its mean with this relative spread."""
EFFORT = (0.80, 0.85)
NOISE = 0.2
DRIFT_S = 0.7
MIN_HOLD_S = 0.1


class Keys:
    """Wants what a slower `expert` wants, from the state as it was about `delay_ms` ago.

    While it steers it makes up for its usual delay by imagining what its own keys have done
    since, though not the wind. While it only watches, it cannot.
    """

    def __init__(self, track: Track, vehicle: Vehicle, seed: int, delay_ms: float) -> None:
        self._track, self._vehicle = track, vehicle
        rng = random.Random(f"keys {seed}")
        self._controller = controller(track, vehicle, rng.uniform(*EFFORT))
        self._real_delay_s = self._delay_s = delay_ms / 1000
        self._past: deque[Tick] = deque(maxlen=ticks(2 * self._delay_s))
        self._jitter = drift(rng, DELAY_JITTER)
        self._fingers = (_Finger(rng), _Finger(rng))
        self.seen: State | None = None

    def respond(self, state: State, last: Tick | None) -> Input:
        if last:
            self._past.append(last)
        late = min(ticks(self._delay_s * (1 + next(self._jitter))), len(self._past))
        self.seen = self._past[-late].state if late > 0 else state
        if last and last.control[0] == 1:
            usual = min(ticks(self._delay_s), len(self._past))
            actions = (self._past[i].action for i in range(-usual, 0))
            self.seen = imagine(self._track, self._vehicle, self.seen, actions)
        steering, throttle = self._controller.act(self.seen)
        return Input((self._fingers[0].press(steering), self._fingers[1].press(throttle)), True)

    def hear(self, line: Line) -> None:
        if isinstance(line, Paced):
            self._delay_s = self._real_delay_s * line.speed
        elif isinstance(line, Rewound):
            # The scene stands still for a moment, so it starts from what is really there.
            self._past.clear()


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


def drift(rng: random.Random, spread: float) -> Iterator[float]:
    """Slowly drifting noise, a value a tick."""
    keep = math.exp(-TICK_S / DRIFT_S)
    value = rng.gauss(0, spread)
    while True:
        yield value
        value = keep * value + rng.gauss(0, spread * math.sqrt(1 - keep**2))


def imagine(track: Track, vehicle: Vehicle, state: State, actions: Iterable[Action]) -> State:
    """A player's feel for the vehicle: still air and no walls."""
    x, y, angle, vx, vy, spin = state.x, state.y, state.angle, state.vx, state.vy, state.spin
    actuators, clock = state.actuators, state.clock
    around = Surroundings(grip=state.grip * track.grip_at(state.progress), mass=state.mass)
    dt = TICK_S / SUBSTEPS
    for action in actions:
        for _ in range(SUBSTEPS):
            actuators = vehicle.actuate(actuators, action, angle, math.hypot(vx, vy), spin, dt)
            ax, ay, turn = vehicle.accelerate(angle, (vx, vy), spin, actuators, around)
            x, y, angle = x + vx * dt, y + vy * dt, angle + spin * dt
            vx, vy, spin = vx + ax * dt, vy + ay * dt, spin + turn * dt
        clock += 1
    progress, _ = track.locate(x, y, state.progress)
    return replace(
        state, x=x, y=y, angle=angle, vx=vx, vy=vy, spin=spin, actuators=actuators,
        progress=progress, clock=clock,
    )  # fmt: skip
