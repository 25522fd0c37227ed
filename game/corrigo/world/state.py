"""The state of the world, and the action that moves it on."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike, NDArray

from corrigo.kernels import kernel
from corrigo.names import MOST_TRAFFIC

TICKS_PER_S = 30
TICK_S = 1 / TICKS_PER_S
GRAVITY_MPS2 = 9.81
MOST_RATE = 1e3
"""No velocity in m/s and no spin in rad/s is ever larger than this."""

Unit = Annotated[float, Meta(ge=-1, le=1)]
Action = tuple[Unit, Unit]
"""(steering, throttle), each from -1 to 1. Positive is left, and faster."""
NEUTRAL: Action = (0.0, 0.0)

Real = Annotated[float, Meta(ge=-1e9, le=1e9)]
Size = Annotated[float, Meta(ge=0.05, le=100)]
Factor = Annotated[float, Meta(ge=0.1, le=2)]
Rate = Annotated[float, Meta(ge=-MOST_RATE, le=MOST_RATE)]


class Other(NamedTuple):
    """Another vehicle on the track, of the same kind. Its progress is within half a lap."""

    x: Real
    y: Real
    angle: Real
    vx: Rate
    vy: Rate
    spin: Rate
    actuators: tuple[Unit, Unit]
    progress: Real
    offset: Real
    line: Unit
    """Where across the road it keeps to, from -1 on the right to 1 on the left."""
    pace: Annotated[float, Meta(gt=0, le=2)]
    """Its share of the speed that `expert` plans."""

    @property
    def speed(self) -> float:
        return math.hypot(self.vx, self.vy)

    def beside(self, own: State) -> State:
        """Its own state, at the time of this one."""
        return State(*self[:8], own.clock, own.seed)


class State(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that is needed to put the world back. SI units, y up, angles counter-clockwise.

    `progress` is metres along the centre line and keeps counting across laps. `clock` is in
    ticks; with `seed` it fixes the wind and the obstacles. `grip`, `mass` and `gust` are this
    run's multiples of the usual. `others` are the vehicles that share the track.
    """

    x: Real
    y: Real
    angle: Real
    vx: Rate
    vy: Rate
    spin: Rate
    actuators: tuple[Unit, Unit]
    progress: Real
    clock: Annotated[int, Meta(ge=0, le=2**40)]
    seed: Annotated[int, Meta(ge=0, le=2**53)]
    grip: Factor = 1.0
    mass: Factor = 1.0
    gust: Factor = 1.0
    others: Annotated[tuple[Other, ...], Meta(max_length=MOST_TRAFFIC)] = ()

    @property
    def speed(self) -> float:
        return math.hypot(self.vx, self.vy)


@dataclass(slots=True)
class StateRow:
    """A state as kernels change it. A batch's array has these fields, with a row for each run."""

    x: float
    y: float
    angle: float
    vx: float
    vy: float
    spin: float
    actuators: Annotated[list[float], 2]
    progress: float
    clock: int
    seed: int
    grip: float
    mass: float
    gust: float
    world: int = 0
    """Which of the batch's worlds the run is in."""

    @classmethod
    def of(cls, s: State) -> StateRow:
        motion = s.x, s.y, s.angle, s.vx, s.vy, s.spin
        return cls(*motion, [*s.actuators], s.progress, s.clock, s.seed, s.grip, s.mass, s.gust)

    def frozen(self) -> State:
        return State(
            self.x, self.y, self.angle, self.vx, self.vy, self.spin,
            (self.actuators[0], self.actuators[1]),
            self.progress, self.clock, self.seed, self.grip, self.mass, self.gust,
        )  # fmt: skip


@dataclass(slots=True)
class OtherRow(StateRow):
    """An `Other` as kernels change it. One whose pace is 0 is an empty place in its array."""

    offset: float = 0.0
    line: float = 0.0
    pace: float = 0.0


type AnyState = State | StateRow
"""What a kernel takes if it only reads the state."""


class Surroundings(NamedTuple):
    """What a vehicle meets in one tick: the wind in m/s, and multiples of its grip and mass."""

    wind: tuple[float, float] = (0.0, 0.0)
    grip: float = 1.0
    mass: float = 1.0


@kernel
def norm(x: float, y: float) -> float:
    """The length of a vector. Compiled, this is several times as fast as `math.hypot`."""
    return math.sqrt(x * x + y * y)


@kernel
def quantize_state(state: StateRow) -> None:
    state.x, state.y, state.angle = quantize(state.x), quantize(state.y), quantize(state.angle)
    state.vx, state.vy, state.spin = quantize(state.vx), quantize(state.vy), quantize(state.spin)
    state.actuators[0] = quantize(state.actuators[0])
    state.actuators[1] = quantize(state.actuators[1])
    state.progress = quantize(state.progress)


def placed(points: ArrayLike, state: State) -> NDArray[np.float64]:
    """Points in the vehicle's own frame, moved into the world's."""
    cos, sin = math.cos(state.angle), math.sin(state.angle)
    turned = np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]])
    return np.asarray(turned + np.array([state.x, state.y]))


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_S)


@kernel
def clip(value: float, limit: float = 1.0) -> float:
    return -limit if value < -limit else limit if value > limit else value


@kernel
def quantize_action(action: Action) -> Action:
    steering, throttle = action
    return quantize(clip(steering)), quantize(clip(throttle))


@kernel
def quantize(value: float) -> float:
    """Round to five decimals. States and actions are kept so: recordings are exact and short."""
    return round(value * 1e5) / 1e5
