"""A race. Vehicles are solid and see each other, unless the track makes it a time trial."""

import math
import random
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from corrigo.career.co_driving import Meter
from corrigo.career.habits import WithHabit
from corrigo.career.starters import Starter
from corrigo.drivers.driver import InputSource, vehicles_near
from corrigo.drivers.noise import drift
from corrigo.run.control import policy_drives, teacher_drives
from corrigo.run.loop import Run
from corrigo.store.lines import PERSON
from corrigo.tracks.track import Track
from corrigo.world.physics import World, world_of
from corrigo.world.state import TICK_S, Action, Other, clip, quantize
from corrigo.world.traffic import line_room_m
from corrigo.world.vehicles.base import Vehicle

RACE_S = 50.0
"""A race has as many laps as `expert` would drive in about this time."""
GIVEN_UP_AFTER = 4.0
"""A learner that has not finished in this multiple of `expert`'s time is stopped."""
LEAST_WIDTHS = 3.0
"""On a road that is mostly narrower than this many vehicles, nobody could pass."""
GRID_STEP, GRID_LINE = 1.7, 0.5
"""Between places on the grid, in vehicle lengths, and how far to either side they are."""
FORM = (0.92, 1.06)
"""In each race, a rival's pace is multiplied by something in this range."""
MOST_HURRY, HURRY_S = 0.2, 2.0
"""A rival speeds up by this share when it is this long behind the player. None ever waits."""
NERVES = 0.05
"""The spread of the drifting noise on a rival's actions, so that no two races are the same."""
LEAST_PACE = 0.3
TRAFFIC = Starter("", "white", None, 0.45, "van")


def laps_of(world: World) -> int:
    return max(round(RACE_S / world.lap_s), 1)


def is_time_trial(track: Track, vehicle: Vehicle) -> bool:
    """In a cave, or on a road without room for two, the others are ghosts.

    A vehicle of another size races experts. They are ghosts too, as they would crash in passing.
    """
    width_m = 2 * float(np.median(track.half_width))
    return (
        vehicle.terrain.side_view or vehicle.size != 1 or width_m < LEAST_WIDTHS * vehicle.width_m
    )


@dataclass(eq=False)
class Racer:
    starter: Starter
    run: Run
    finish_m: float
    furthest_m: list[float] = field(default_factory=list)
    """How far it had got before each tick."""
    failures: int = 0
    bumps: int = 0
    """These two are counted up to its finish."""

    @property
    def name(self) -> str:
        return self.starter.name

    @property
    def reached_m(self) -> float:
        return self.furthest_m[-1] if self.furthest_m else self.run.state.progress

    @property
    def time_s(self) -> float | None:
        """When it crossed the finish line. A failure costs only the time that it took."""
        return self.seconds_at(self.finish_m)

    def seconds_at(self, progress: float) -> float | None:
        """When it first got this far, or None if it has not."""
        at = bisect_left(self.furthest_m, progress)
        if at in (0, len(self.furthest_m)):
            return None if at else 0.0
        before, after = self.furthest_m[at - 1 : at + 1]
        return (at - (after - progress) / (after - before)) * TICK_S

    def note_progress(self) -> None:
        if self.reached_m < self.finish_m:
            self.failures, referee = self.run.failures, self.run.referee
            self.bumps = sum(lap.counts["bump"] for lap in (*referee.finished, referee.lap))
        self.furthest_m.append(max(self.reached_m, self.run.state.progress))


class Race:
    """`grid` is in starting order. The player's place on it is `own`, and the last by default."""

    def __init__(
        self,
        track: Track,
        vehicle: Vehicle,
        grid: Sequence[Starter],
        seed: int,
        person: InputSource | None = None,
        own: int = -1,
        traffic: int = 0,
        has_ghosts: bool = False,
    ) -> None:
        world, own = world_of(track, vehicle), own % len(grid)
        rng = random.Random(f"form {seed}")
        in_form = (x._replace(habit=x.habit and x.habit.at(rng.uniform(*FORM))) for x in grid)
        entries = [starter.entered(track, vehicle) for starter in in_form]
        is_alike = all(its.vehicle == vehicle for its, _ in entries)
        self.is_solid = is_alike and not (has_ghosts or is_time_trial(track, vehicle))
        traffic = traffic if self.is_solid else 0
        entries += [TRAFFIC.entered(track, vehicle) for _ in range(traffic)]
        self.laps, self.ticks, self.racers = laps_of(world), 0, list[Racer]()
        self._most_ticks = GIVEN_UP_AFTER * self.laps * world.lap_s / TICK_S
        places = _grid(world, seed, len(grid)) if self.is_solid else [0.0] * len(grid)
        places += [(i + 1) / (traffic + 1) * track.length for i in range(traffic)]
        for row, ((its, driver), progress) in enumerate(zip(entries, places, strict=True)):
            start = its.at_rest(progress, seed)
            if self.is_solid:
                side_m = GRID_LINE * (-1) ** row * line_room_m(vehicle, track.lane, start.progress)
                x, y, _ = track.place(start.progress, side_m)
                start = replace(start, x=quantize(x), y=quantize(y))
            if row != own:
                run = Run(its, start, policy_drives, policy=driver, disturb=_nerves(seed, row))
            elif not person:
                run = Run(its, start, policy_drives, policy=driver)
            else:
                rule = Meter() if driver else teacher_drives
                run = Run(its, start, rule, policy=driver, teacher=person, teacher_name=PERSON)
            starter = grid[row] if row < len(grid) else TRAFFIC
            self.racers.append(Racer(starter, run, self.laps * track.length))
            self.racers[-1].note_progress()
        self.own, self.vehicles = self.racers[own], self.racers
        """`vehicles` are the racers and any traffic."""
        self.racers = self.racers[: len(grid)]
        self.own.run.traffic = len(self.vehicles) - 1 if self.is_solid else 0
        self._show_each_the_others()

    @property
    def order(self) -> list[Racer]:
        """Those who have finished, by their times, and then the others by how far they have got."""
        return sorted(self.racers, key=lambda each: (each.time_s or math.inf, -each.reached_m))

    @property
    def place(self) -> int:
        return self.order.index(self.own) + 1

    def has_stopped(self, racer: Racer) -> bool:
        has_given_up = racer.run.policy is not None and self.ticks > self._most_ticks
        return racer.reached_m >= racer.finish_m or has_given_up

    def is_on_track(self, racer: Racer) -> bool:
        """The person's own vehicle has no driver after the finish, and is taken off."""
        return bool(racer.run.policy) or not self.has_stopped(racer)

    @property
    def is_over(self) -> bool:
        return all(map(self.has_stopped, self.racers))

    def gap_s(self, racer: Racer, leader: Racer) -> float | None:
        """How long ago the leader was where this racer is, or None if it started beyond there."""
        here_m = min(racer.reached_m, racer.finish_m)
        now_s = racer.time_s or self.ticks * TICK_S
        return now_s - then_s if (then_s := leader.seconds_at(here_m)) else None

    def tick(self, tick_own: Callable[[], object] | None = None) -> None:
        """`tick_own` ticks the player's run, if a course does that. Finished policies drive on."""
        for racer in self.vehicles:
            if racer is self.own and tick_own:
                tick_own()
            elif self.is_on_track(racer):
                racer.run.tick()
            racer.note_progress()
        self.ticks += 1
        for racer in self.racers:
            if isinstance(driver := racer.run.policy, WithHabit) and self.is_solid:
                behind_m = self.own.reached_m - racer.reached_m
                behind_s = behind_m / racer.run.world.plan.mean_pace_mps
                driver.hurry = 1 + MOST_HURRY * min(max(behind_s / HURRY_S, 0.0), 1.0)
        self._show_each_the_others()

    def leave_to_itself(self) -> None:
        """The co-driver has gone, so their keys do nothing more."""
        if (run := self.own.run).policy:
            run.rule, run.prediction = policy_drives, None

    def finish(self) -> Race:
        while not self.is_over:
            self.tick()
        return self

    def _show_each_the_others(self) -> None:
        """Each run solves its own half of a bump, from the same states as the other run does."""
        if not self.is_solid:
            return
        runs = [x.run for x in self.vehicles if self.is_on_track(x)]
        everyone, track = [_as_other(run) for run in runs], self.own.run.world.track
        for run, itself in zip(runs, everyone, strict=True):
            here = run.state.progress
            others = tuple(_near(x, here, track.length) for x in everyone if x is not itself)
            run.state = replace(
                run.state, others=vehicles_near(track, replace(run.state, others=others))
            )


def _grid(world: World, seed: int, count: int) -> list[float]:
    """The progress of each place. None is at a boulder."""
    places, step_m = [0.0], GRID_STEP * world.vehicle.length_m
    while len(places) <= count:
        progress = quantize(places[-1] - (step_m if len(places) > 1 else step_m / 3))
        while world.at_rest(progress, seed).progress != progress and progress > -world.track.length:
            progress = quantize(progress - step_m)
        places.append(progress)
    return places[1:]


def _nerves(seed: int, row: int) -> Callable[[Action, Action], Action]:
    rng = random.Random(f"nerves {seed} {row}")
    steering, throttle = drift(rng, NERVES), drift(rng, 3 * NERVES)
    return lambda _, action: (action[0] + next(steering), action[1] + next(throttle))


def _as_other(run: Run) -> Other:
    """This run's vehicle as the others see it. Predictions assume it keeps its line and pace."""
    world, s = run.world, run.state
    offset = world.track.locate(s.x, s.y, s.progress)[1]
    line = clip(offset / max(line_room_m(world.vehicle, world.track.lane, s.progress), 1e-3))
    pace = min(max(s.speed / world.plan.speed_at(s.progress), LEAST_PACE), 2.0)
    motion = s.x, s.y, s.angle, s.vx, s.vy, s.spin, s.actuators, s.progress
    return Other(*motion, quantize(offset), quantize(line), quantize(pace))


def _near(other: Other, progress: float, lap_m: float) -> Other:
    """The same vehicle, with its progress in the lap that is nearest to this one."""
    laps = round((other.progress - progress) / lap_m)
    return other._replace(progress=quantize(other.progress - laps * lap_m)) if laps else other
