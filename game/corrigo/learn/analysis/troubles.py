"""Finding a policy's troubles: it practises alone, and we note where it fails or nearly does."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corrigo.drivers.policy import Policy
from corrigo.run.exam import Report, alone, between_respawns, logged, part_of
from corrigo.run.loop import Run
from corrigo.run.randomization import Randomization
from corrigo.run.seeds import Stream
from corrigo.tracks.track import Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import Failure, World, world_of
from corrigo.world.referee import Score, score
from corrigo.world.state import State, ticks

PRACTICE_LAPS = 8
LEAD_UP_S = 6.0
STRETCH_S = 3.0
"""Each stretch of this length gives its closest call."""
SAME_PLACE_LAPS = 0.04
NEAR_MISS_WIDTHS = 0.2
MOST_TROUBLES = 24
CAPTIONS = {"crash": "It crashed here.", "fall": "It fell here.", "stall": "It stalled here."}


@dataclass(frozen=True)
class Trouble:
    track: Track
    lead_up: tuple[State, ...]
    """The policy's last few seconds, which end at the trouble."""
    failure: Failure | None
    """None is a close call."""
    room_m: float
    """How much room it had beyond a near miss. A failure has minus infinity."""

    @property
    def caption(self) -> str:
        return CAPTIONS.get(self.failure or "", "A close call.")

    def before(self, seconds: float) -> State:
        """From this state the policy gets into the same trouble again."""
        return self.lead_up[-ticks(seconds) :][0]

    def is_beside(self, other: "Trouble") -> bool:
        apart_m = self.lead_up[-1].progress - other.lead_up[-1].progress
        laps_apart = math.remainder(apart_m / self.track.length, 1)
        return self.track.spec == other.track.spec and abs(laps_apart) < SAME_PLACE_LAPS


@dataclass
class Practice:
    """What some laps alone showed."""

    troubles: list[Trouble]
    """Failures first, then the closest calls. Each place has a turn before any has a second."""
    score: Score
    _taken: int = 0

    @property
    def is_clean(self) -> bool:
        """Whether it had no failure and no near miss."""
        return all(trouble.room_m >= 0 for trouble in self.troubles)

    def next_set(self, least: int, most: int) -> list[Trouble]:
        """The next few troubles in turn: as many as are failures or near misses, within limits."""
        count = min(max(sum(each.room_m < 0 for each in self.troubles), least), most)
        first, self._taken = self._taken, self._taken + count
        return list(itertools.islice(itertools.cycle(self.troubles), first, self._taken))


def practice_run(policy: Policy, track: Track, *seed_keys: int) -> Run:
    """The policy alone, from somewhere on the track."""
    world, seed = world_of(track, policy.config.vehicle), Stream.PRACTICE.seed(*seed_keys)
    return alone(policy, world, Randomization("varied").start(world, seed))


def practise(
    policy: Policy, tracks: Sequence[Track], seed: int, report: Report, at_random: bool = False
) -> Practice:
    """`at_random` is a control for experiments: it picks moments from anywhere in those laps."""
    rng, found = random.Random(f"troubles {seed}"), list[Trouble]()
    count = max(PRACTICE_LAPS, len(tracks))
    runs = [practice_run(policy, tracks[i % len(tracks)], seed, i) for i in range(count)]
    for i, run in enumerate(runs):
        for states, failure in between_respawns(logged(run, 1, part_of(report, i, count))):
            rooms = [-rng.random() if at_random else _spare_room(run.world, s) for s in states]
            for at, room, kind in _moments(rooms, None if at_random else failure):
                lead_up = tuple(states[: at + 1][-ticks(LEAD_UP_S) :])
                found.append(Trouble(run.world.track, lead_up, kind, room))
    firsts, seconds = list[Trouble](), list[Trouble]()
    for trouble in sorted(found, key=lambda each: each.room_m):
        if not any(map(trouble.is_beside, firsts)):
            firsts.append(trouble)
        elif trouble.failure and not any(map(trouble.is_beside, seconds)):
            seconds.append(trouble)
    troubles = sorted(firsts + seconds, key=lambda each: each.failure is None)[:MOST_TROUBLES]
    return Practice(troubles, score([run.referee for run in runs], 1))


def _moments(
    rooms: list[float], failure: Failure | None
) -> Iterator[tuple[int, float, Failure | None]]:
    """The tightest tick of each few seconds, and the failure at the end if there is one."""
    step = ticks(STRETCH_S)
    end = len(rooms) - (step if failure else 0)
    for first in range(step, end, step):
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
