"""The state of the world, and the action that moves it on."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike, NDArray

TICKS_PER_S = 30
TICK_S = 1 / TICKS_PER_S
GRAVITY_MPS2 = 9.81
RUNS_AT_ONCE = 4096
"""Gusts and boulder positions are cached for this many runs, as in a vector of environments."""
_NO_FRACTION = 1.5 * 2**52
"""A float this large has no fraction, so adding it rounds as `round` does, only sooner."""

Unit = Annotated[float, Meta(ge=-1, le=1)]
Action = tuple[Unit, Unit]
"""(steering, throttle), each from -1 to 1. Positive is left, and faster."""
NEUTRAL: Action = (0.0, 0.0)

Real = Annotated[float, Meta(ge=-1e9, le=1e9)]
Size = Annotated[float, Meta(ge=0.05, le=100)]
Factor = Annotated[float, Meta(ge=0.1, le=2)]
Rate = Annotated[float, Meta(ge=-1e3, le=1e3)]


class State(Struct, frozen=True, omit_defaults=True, gc=False):
    """All that is needed to put the world back. SI units, y up, angles counter-clockwise.

    `progress` is metres along the centre line and keeps counting across laps. `clock` is in
    ticks; with `seed` it fixes the wind and the obstacles. `grip`, `mass` and `gust` are this
    run's multiples of the usual.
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

    @property
    def speed(self) -> float:
        return math.hypot(self.vx, self.vy)


class Surroundings(Struct, frozen=True, gc=False):
    """What a vehicle meets in one tick: the wind in m/s, and multiples of its grip and mass."""

    wind: tuple[float, float] = (0.0, 0.0)
    grip: float = 1.0
    mass: float = 1.0


def placed(points: ArrayLike, state: State) -> NDArray[np.float64]:
    """Points in the vehicle's own frame, moved into the world's."""
    cos, sin = math.cos(state.angle), math.sin(state.angle)
    turned = np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]])
    return np.asarray(turned + np.array([state.x, state.y]))


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_S)


def clip(value: float, limit: float = 1.0) -> float:
    return -limit if value < -limit else limit if value > limit else value


def quantize_action(action: Action) -> Action:
    steering, throttle = action
    return quantize(clip(steering)), quantize(clip(throttle))


def quantize(value: float) -> float:
    """Round to five decimals. States and actions are kept so: recordings are exact and short."""
    return (value * 1e5 + _NO_FRACTION - _NO_FRACTION) / 1e5
