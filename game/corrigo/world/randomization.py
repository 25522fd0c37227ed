"""Where a run starts, and under what physics."""

import math
import random
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from corrigo.names import Starts
from corrigo.world.physics import World
from corrigo.world.state import State, quantize
from corrigo.world.vehicles.base import controller

ACROSS_SHARE = 0.4
ASKEW_RAD = 0.15
SPEED_SHARE = 0.6

Spread = Annotated[float, Meta(ge=0, le=0.9)]


class Randomization(Struct, frozen=True):
    """How runs differ. Grip, mass and wind are each scaled by 1 plus or minus up to this much."""

    starts: Starts = "onward"
    grip: Spread = 0.0
    mass: Spread = 0.0
    wind: Spread = 0.0

    @property
    def by_run(self) -> bool:
        """Whether each run differs, so that it takes many short runs to cover the range."""
        return self.starts == "varied" or any((self.grip, self.mass, self.wind))

    def anywhere(self, world: World, seed: int) -> State:
        """A varied start, under this randomization's physics."""
        return replace(self, starts="varied").start(world, seed)

    def start(self, world: World, seed: int, left_off: float = 0.0) -> State:
        """`fixed` is at rest on the line, and `onward` at rest at `left_off`."""
        rng = random.Random(f"start {seed}")
        grip, mass, gust = (
            quantize(1 + by * rng.uniform(-1, 1)) for by in (self.grip, self.mass, self.wind)
        )
        if self.starts == "varied":
            state = _anywhere(world, seed, rng)
        else:
            state = world.at_rest(left_off if self.starts == "onward" else 0.0, seed)
        return replace(state, grip=grip, mass=mass, gust=gust)


NO_RANDOMIZATION = Randomization()


def _anywhere(world: World, seed: int, rng: random.Random) -> State:
    """Off the line, askew and moving, but never past saving."""
    track, vehicle = world.track, world.vehicle
    state = world.at_rest(rng.uniform(0, track.length), seed)
    half_width = min(track.half_width_at(state.progress + ahead) for ahead in range(-2, 12))
    room = max(half_width - vehicle.length_m / 2, 0.0)
    x, y, heading = track.place(state.progress, ACROSS_SHARE * room * rng.uniform(-1, 1))
    heading += ASKEW_RAD * rng.uniform(-1, 1)
    speed = SPEED_SHARE * rng.random() * controller(track, vehicle).plan.speed_at(state.progress)
    vx, vy, angle = (
        speed * math.cos(heading),
        speed * math.sin(heading),
        vehicle.rest_angle(heading),
    )
    return replace(
        state, x=quantize(x), y=quantize(y), angle=quantize(angle), vx=quantize(vx), vy=quantize(vy)
    )
