"""A race: several vehicles on one track at once, in the same wind. They cannot touch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from corrigo.drivers.driver import Driver, Input, InputSource
from corrigo.drivers.policy import Policy, load_policy
from corrigo.errors import UserError
from corrigo.run.control import Intervention, policy_drives, teacher_drives
from corrigo.run.exam import laps_left
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.learners.learner import Paint, Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import PERSON, Control
from corrigo.tracks.track import Track
from corrigo.world.physics import Controller, World, world_of
from corrigo.world.referee import FAILURE_PENALTY_S
from corrigo.world.state import TICK_S, quantize, ticks
from corrigo.world.vehicles.base import Vehicle

LAPS = 2
TAKEOVERS = 3
TAKEOVER_S = 4.0
GRID_STEP, GRID_SIDE = 0.75, 0.7
"""Between places on the grid, in vehicle lengths, and from the centre line, in its widths."""
SEED = Stream.TEST.seed(2, 0, 0, 0)
"""Every race on a track has the same gusts and boulders, so that times can be compared."""


class Starter(NamedTuple):
    """Someone on the grid. With no policy or effort it is the person, who has no paint."""

    name: str
    paint: Paint | None
    policy: Policy | None
    effort: float | None = None
    """In place of a policy, the vehicle's `expert` drives at this share of its speed."""

    def entered(self, track: Track, vehicle: Vehicle) -> tuple[World, Driver | None]:
        """Its world and its driver. A policy brings its own vehicle. Others get this one."""
        if self.policy:
            return world_of(track, self.policy.config.vehicle), self.policy.on(track)
        world = world_of(track, vehicle)
        return world, Controller(world, self.effort) if self.effort else None


def starter_of(store: LearnerStore, round_: Round | None = None) -> Starter:
    """A learner with this round, or else its best."""
    learner = store.read()
    if not (round_ := round_ or learner.best):
        raise UserError(f"{store.name} has not learnt anything yet. Record a lap for it first.")
    return Starter(store.name, learner.paint, load_policy(store, round_))


class Takeovers(Intervention):
    """A fresh press of a key lets the person step in for some seconds, a few times a race."""

    def __init__(self) -> None:
        super().__init__()
        self.left, self.ticks_left, self._was_pressed = TAKEOVERS, 0, True

    def __call__(self, given: Input) -> Control:
        pressed, self.ticks_left = any(given.action) or given.hold, max(self.ticks_left - 1, 0)
        if pressed and not self._was_pressed and not self.ticks_left and self.left:
            self.left, self.ticks_left = self.left - 1, ticks(TAKEOVER_S)
        self._was_pressed = pressed
        return super().__call__(given if self.ticks_left else Input())


@dataclass
class Racer:
    name: str
    paint: Paint | None
    run: Run

    @property
    def to_go_m(self) -> float:
        return max(LAPS * self.run.world.track.length - self.run.state.progress, 0.0)

    @property
    def has_stopped(self) -> bool:
        """At the finish, or because it fails too often ever to get there."""
        hopeless = self.run.policy is not None and laps_left(self.run, LAPS + 1) == 0
        return not self.to_go_m or hopeless

    @property
    def total_s(self) -> float:
        """Its time and penalties, and the rest of the way at the expert's pace."""
        run = self.run
        pace_mps = run.world.plan.mean_pace_mps
        return run.ticks * TICK_S + FAILURE_PENALTY_S * run.failures + self.to_go_m / pace_mps

    @property
    def race_time_s(self) -> float | None:
        """Seconds a lap, with 10 s for each failure. None until it has finished."""
        return None if self.to_go_m else self.total_s / LAPS


class Race:
    """The last starter is the player's: the person, or a learner that they may take over."""

    def __init__(
        self,
        track: Track,
        vehicle: Vehicle,
        starters: Sequence[Starter],
        person: InputSource | None,
    ) -> None:
        self.racers = []
        for row, starter in enumerate(starters):
            world, driver = starter.entered(track, vehicle)
            start = world.at_rest(-GRID_STEP * vehicle.length_m * row, SEED)
            x, y, _ = track.place(start.progress, GRID_SIDE * vehicle.width_m * (-1) ** row)
            start = replace(start, x=quantize(x), y=quantize(y))
            teacher = person if row == len(starters) - 1 else None
            rule = policy_drives if not teacher else Takeovers() if driver else teacher_drives
            run = Run(
                world,
                start,
                rule,
                policy=driver,
                teacher=teacher,
                teacher_name=PERSON * bool(teacher),
            )
            self.racers.append(Racer(starter.name, starter.paint, run))
        self.own = self.racers[-1]

    @property
    def order(self) -> list[Racer]:
        """The running order, penalties included. Whoever has given up is last."""
        return sorted(self.racers, key=lambda r: (r.has_stopped and r.to_go_m > 0, r.total_s))

    @property
    def place(self) -> int:
        return self.order.index(self.own) + 1

    @property
    def is_over(self) -> bool:
        return all(racer.has_stopped for racer in self.racers)

    def tick(self) -> None:
        for racer in self.racers:
            if not racer.has_stopped:
                racer.run.tick()
