"""Where a run starts, and under what physics."""

import random
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from corrigo.names import Starts
from corrigo.world.motion import scatter
from corrigo.world.physics import World
from corrigo.world.state import State, StateRow, quantize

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
            row = StateRow.of(world.at_rest(rng.uniform(0, world.track.length), seed))
            draws = rng.random(), rng.random(), rng.random()
            scatter(world.vehicle, world.track.lane, world.plan.speeds_mps, row, draws)
            state = row.frozen()
        else:
            state = world.at_rest(left_off if self.starts == "onward" else 0.0, seed)
        return replace(state, grip=grip, mass=mass, gust=gust)


NO_RANDOMIZATION = Randomization()
