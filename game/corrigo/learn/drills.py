"""Finding drills: the moments just before a policy fails, or nearly does."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corrigo.drivers.actor import Actor
from corrigo.drivers.expert import controller
from corrigo.run.exam import between_respawns, practice_lap
from corrigo.run.seeds import Stream
from corrigo.tracks.spec import TrackSpec
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import Failure, World
from corrigo.world.state import NEUTRAL, State, ticks

COUNTDOWN_S = 1.0
DRIVE_S = 3.0
TRIES = 2
PRACTICE_LAPS = 8
LEADS_S = (1.2, 1.6, 2.0, 2.5, 3.0, 4.0)
"""How long before the trouble a drill starts: the first of these from which it can be saved."""
HESITATION_S = 0.25
RESCUER_EFFORT = 0.8
SAME_PLACE_LAPS = 0.04
NEAR_MISS_WIDTHS = 0.2


@dataclass(frozen=True)
class Drill:
    track: TrackSpec
    start: State
    path: tuple[tuple[float, float], ...]
    """Where the policy went from there."""
    failure: Failure | None
    """What the path ends in. None is a close call."""
    room_m: float

    @property
    def needed(self) -> bool:
        return self.failure is not None or self.room_m < 0


def find_drills(
    policy: Actor, worlds: Sequence[World], count: int, seed: int, at_random: bool = False
) -> list[Drill]:
    """Failures first, then the closest calls. Each place has a turn before any has a second.

    `at_random` is the control for experiments: the same drills, from anywhere on the practice laps.
    """
    rng, found = random.Random(f"drills {seed}"), []
    for i in range(max(PRACTICE_LAPS, len(worlds))):
        world = worlds[i % len(worlds)]
        lines = practice_lap(policy, world, Stream.PRACTICE.seed(seed, i))
        for states, failure in between_respawns(lines):
            rooms = [rng.random() if at_random else _spare_room(world, state) for state in states]
            moments = _moments(rooms, None if at_random else failure)
            found += [(room, world, states[: at + 1], kind) for at, room, kind in moments]

    drills, put_off = list[Drill](), list[Drill]()
    for room, world, states, kind in sorted(found, key=lambda moment: moment[0]):
        if drill := _saveable(world, states, kind, room):
            again = any(_same_place(world, drill, other) for other in drills)
            if not again:
                drills.append(drill)
            elif drill.failure and not any(_same_place(world, drill, other) for other in put_off):
                put_off.append(drill)
        if len(drills) >= count:
            break
    return sorted(drills + put_off, key=lambda drill: drill.failure is None)[:count]


def _moments(
    rooms: list[float], failure: Failure | None
) -> Iterator[tuple[int, float, Failure | None]]:
    """The tightest tick of each few seconds, and the failure at the end if there is one."""
    step = ticks(DRIVE_S)
    end = len(rooms) - (step if failure else 0)
    for first in range(0, end, step):
        at = min(range(first, min(first + step, end)), key=rooms.__getitem__)
        yield at, rooms[at], None
    if failure:
        yield len(rooms) - 1, -math.inf, failure


def _spare_room(world: World, state: State) -> float:
    """Metres to the nearest edge or obstacle, beyond what would be a near miss."""
    track = world.track
    _, offset = track.locate(state.x, state.y, state.progress)
    room = track.half_width_at(state.progress) - abs(offset)
    for obstacle in obstacles_near(track, state, 10.0):
        room = min(room, math.hypot(obstacle.x - state.x, obstacle.y - state.y) - obstacle.radius)
    return room - world.vehicle.width_m * (0.5 + NEAR_MISS_WIDTHS)


def _saveable(
    world: World, states: list[State], failure: Failure | None, room: float
) -> Drill | None:
    """Start where a careful driver who hesitates first still gets through.

    A failure that nobody could save still gets its longest lead, so it is never taken for clean.
    """
    rescuer = controller(world.track, world.vehicle, RESCUER_EFFORT)
    for lead_s in LEADS_S:
        lead_up = states[-ticks(lead_s) :]
        state, impact = lead_up[0], None
        for tick in range(ticks(DRIVE_S)):
            state, impact = world.step(
                state, NEUTRAL if tick < ticks(HESITATION_S) else rescuer.act(state)
            )
            if impact:
                break
        if not impact:
            break
    if impact and not failure:
        return None
    path = tuple((each.x, each.y) for each in lead_up)
    return Drill(world.track.spec, lead_up[0], path, failure, room)


def _same_place(world: World, drill: Drill, other: Drill) -> bool:
    laps_apart = math.remainder(
        (drill.start.progress - other.start.progress) / world.track.length, 1
    )
    return drill.track == other.track and abs(laps_apart) < SAME_PLACE_LAPS
