"""Where a run starts, and under what physics."""

import cmath
import math
import random
from numbers import Integral
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from corrigo.errors import UserError
from corrigo.names import MOST_TRAFFIC, Starts
from corrigo.world.motion import scatter
from corrigo.world.physics import World
from corrigo.world.state import Other, State, StateRow, quantize
from corrigo.world.traffic import line_room_m

Spread = Annotated[float, Meta(ge=0, le=0.9)]
TRAFFIC_PACE, TRAFFIC_LINE = (0.35, 0.55), (0.2, 0.7)
"""The ranges of traffic's pace, and of how far to either side it keeps."""
LENGTHS_A_VEHICLE = 8
"""Each vehicle of the traffic needs this many of its lengths of the lap."""


class Randomization(Struct, frozen=True):
    """How runs differ. Grip, mass and wind are each scaled by 1 plus or minus up to this much."""

    starts: Starts = "onward"
    grip: Spread = 0.0
    mass: Spread = 0.0
    wind: Spread = 0.0
    traffic: Annotated[int, Meta(ge=0, le=MOST_TRAFFIC)] = 0
    """How many slower vehicles share the track."""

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
            row = StateRow.of(world.at_rest(rng.uniform(0, world.track.length), seed))
            draws = rng.random(), rng.random(), rng.random()
            scatter(world.vehicle, world.track.lane, world.plan.speeds_mps, row, draws)
            state = row.frozen()
        else:
            state = world.at_rest(left_off if self.starts == "onward" else 0.0, seed)
        return among_traffic(world, replace(state, grip=grip, mass=mass, gust=gust), self.traffic)


def require_room_for(world: World, traffic: int) -> None:
    most = min(int(world.track.length / world.vehicle.length_m / LENGTHS_A_VEHICLE), MOST_TRAFFIC)
    if not (isinstance(traffic, Integral) and 0 <= traffic <= most):
        raise UserError(f"Traffic on {world.track.name} must be from 0 to {most} vehicles.")


def among_traffic(world: World, state: State, count: int) -> State:
    """The state with this many slower vehicles, spread round the lap. Its seed fixes them."""
    vehicle, track, others = world.vehicle, world.track, []
    if not count:
        return state
    require_room_for(world, count)
    rng = random.Random(f"traffic {state.seed}")
    # They all have one pace, so they never catch up with one another.
    pace = quantize(rng.uniform(*TRAFFIC_PACE))
    for i in range(count):
        along_m = math.remainder((i + rng.uniform(0.3, 0.6)) / count * track.length, track.length)
        rest = world.at_rest(state.progress + along_m, state.seed)
        line = rng.choice((-1, 1)) * rng.uniform(*TRAFFIC_LINE)
        offset = line * line_room_m(vehicle, track.lane, rest.progress)
        x, y, heading = track.place(rest.progress, offset)
        velocity = cmath.rect(pace * world.plan.speed_at(rest.progress), heading)
        motion = map(quantize, (x, y, rest.angle, velocity.real, velocity.imag, 0.0))
        place = rest.progress, quantize(offset), quantize(line)
        others.append(Other._make((*motion, rest.actuators, *place, pace)))
    return replace(state, others=tuple(others))


NO_RANDOMIZATION = Randomization()
