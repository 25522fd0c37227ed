"""Finding a policy's troubles: the places where it fails, or nearly does, when it drives alone.

It first drives whole laps. Then it tries the tightest places again and again, each time with other
gusts, boulders and a slightly different approach, which finds rare failures far sooner.
"""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from msgspec.structs import replace

from corrigo.drivers.policy import Policy
from corrigo.learn.config import TeachingConfig
from corrigo.run.exam import Report, exam_laps, exam_starts, in_parts, part_of
from corrigo.run.prediction import HELD_UP_S
from corrigo.run.seeds import Stream
from corrigo.run.solo import Solos, Start, Stretch, Until, is_fast
from corrigo.store.learners.learner import Learner
from corrigo.tracks.track import Track
from corrigo.world.batch import BUMP_ROOM_M, States
from corrigo.world.physics import Failure, World, world_of
from corrigo.world.referee import Lap
from corrigo.world.state import NEUTRAL, State, ticks

SEARCH_LAPS = 8
MOST_SEARCHED_S = 8000
"""A fast policy drives more laps, by `search_effort`, but within this much simulated time."""
FURTHER_LAPS = 40
"""A thorough search drives this many more laps, under exam conditions but with practice seeds."""
RETRIES = 128
RETRIED_PLACES = 32
RETRY_SPREAD, RETRY_SPEED = 0.8, 1.3
"""A retry is displaced this far, in standard deviations, and is up to this many times as fast."""
RETRY_S = (4.5, 0.8)
"""A retry starts this long before its place, and goes on this long after."""
LEAD_UP_S = 7.0
LEAST_LEAD_UP_S = 3.0
"""A trouble has at least this much run-up, unless the vehicle began at rest."""
STRETCH_S = 3.0
"""A run is cut into windows of this length. The tightest tick of each is a candidate trouble."""
SAME_PLACE_LAPS = 0.04
PASSING_S = 2.0
TURNS_A_PLACE = 2
MOST_TROUBLES = 24
ENCOUNTERS = {BUMP_ROOM_M: "bump", (HELD_UP_ROOM_M := BUMP_ROOM_M - 1): "held up"}
"""Values of `room_m` that stand for a trouble with another vehicle. Only failures rank as worse."""
CAPTIONS = {
    "crash": "In practice, it crashed here.",
    "fall": "In practice, it fell here.",
    "stall": "In practice, it stalled here.",
    "bump": "In practice, it bumped this one.",
    "held up": "In practice, it was stuck behind this one.",
    None: "In practice, this was a close call.",
}


@dataclass(frozen=True)
class Trouble:
    track: Track
    lead_up: States
    """The policy's last few seconds, which end at the trouble."""
    failure: Failure | None
    """None is a close call."""
    room_m: float
    """How much room it had beyond a near miss. A failure has minus infinity."""

    @property
    def caption(self) -> str:
        return CAPTIONS[ENCOUNTERS.get(self.room_m, self.failure)]

    @property
    def is_encounter(self) -> bool:
        """Whether it is with another vehicle, so that it is not over until that has been passed."""
        return self.room_m in ENCOUNTERS

    def past_m(self, seconds: float) -> float:
        """The progress that is this long after the trouble, or a car's length if it was at rest."""
        seconds += PASSING_S if self.is_encounter else 0.0
        return self.progress + max(
            seconds * self.lead_up[-1].speed,
            4 * self.track.spec.terrain.size * self.track.lane.size,
        )

    @cached_property
    def progress(self) -> float:
        return self.lead_up[-1].progress

    def before(self, seconds: float) -> State:
        """From this state the policy gets into the same trouble again."""
        return self.lead_up[-ticks(seconds) :][0]

    def is_beside(self, other: Trouble) -> bool:
        track = self.track
        return track is other.track and is_same_place(track, self.progress, other.progress)


def is_same_place(track: Track, one_m: float, other_m: float) -> bool:
    """Whether two progresses are at about the same place on the track, in whichever laps."""
    return abs(math.remainder((one_m - other_m) / track.length, 1)) < SAME_PLACE_LAPS


@dataclass(frozen=True)
class TroubleSearch:
    """What a search for troubles found."""

    troubles: list[Trouble]
    """Failures, then near misses, then the closest calls. Within each, the places take turns."""
    laps: list[Lap]
    """The whole laps, which tell its true failures per lap."""

    @property
    def needed(self) -> list[Trouble]:
        """The failures and the near misses."""
        return [trouble for trouble in self.troubles if trouble.room_m < 0]


def search_starts(
    policy: Policy, teaching: TeachingConfig, laps: int, seed: int, clock: int = 0
) -> list[Start]:
    """Varied starts on the tracks in turn, with at least one on each."""
    worlds = [world_of(track, policy.config.vehicle) for track in teaching.tracks]
    anywhere = teaching.recipe.randomization.anywhere
    return [
        (world, replace(anywhere(world, Stream.PRACTICE.seed(seed, i)), clock=clock))
        for i, world in zip(range(max(laps, len(worlds))), itertools.cycle(worlds))
    ]


def search_for_troubles(
    policy: Policy,
    learner: Learner,
    teaching: TeachingConfig,
    seed: int,
    report: Report,
    at_random: bool = False,
) -> TroubleSearch:
    """`at_random` is a control for experiments: it picks moments from anywhere in the laps."""
    rng, clock = random.Random(f"troubles {seed}"), ticks(learner.teacher_seconds)
    worlds = [world_of(track, policy.config.vehicle) for track in teaching.tracks]
    affordable = max(int(MOST_SEARCHED_S / SEARCH_LAPS / fmean(x.lap_s for x in worlds)), 1)
    effort = min(teaching.search_effort, affordable) if is_fast(policy) else 1
    starts = search_starts(policy, teaching, SEARCH_LAPS * effort, seed, clock)
    laps = Solos(policy, starts, keeps_paths=True).finish(part_of(report, 0, 2))
    found = _troubles(laps)
    if at_random:
        ends = (rng.randint(len(each.lead_up) // 2, len(each.lead_up)) for each in found)
        found = [
            Trouble(each.track, each.lead_up[:end], None, -rng.random())
            for each, end in zip(found, ends, strict=True)
        ]
    elif places := _in_turn(found, 1)[:RETRIED_PLACES]:
        retried = itertools.islice(itertools.cycle(places), RETRIES)
        starts = [
            nearby_start(
                world_of(x.track, policy.config.vehicle), x.before(RETRY_S[0]), rng, RETRY_SPEED
            )
            for x in retried
        ]
        retries = Solos(policy, starts, Until(seconds=sum(RETRY_S)), keeps_paths=True)
        found += _troubles(retries.finish(part_of(report, 1, 2)))
    if teaching.thorough and not any(trouble.failure for trouble in found):
        varied = teaching.recipe.randomization
        parts = in_parts(
            [*exam_starts(worlds, FURTHER_LAPS * effort, Stream.PRACTICE, seed, varied)]
        )
        for i, part in enumerate(parts):
            more = exam_laps(policy, part, keeps_paths=True).finish(part_of(report, i, len(parts)))
            found = _in_turn(found + _troubles(more), TURNS_A_PLACE)
    troubles = _in_turn(found, TURNS_A_PLACE)[:MOST_TROUBLES]
    return TroubleSearch(troubles, [lap for _, lap in laps.laps()])


def nearby_start(world: World, start: State, rng: random.Random, faster: float = 1.0) -> Start:
    """The same approach again, a little displaced, up to this much faster and with another seed."""
    noise = [rng.gauss(0, RETRY_SPREAD) for _ in range(4)]
    moved = world.vehicle.displaced(start, noise, rng.uniform(1, faster))
    moved = replace(moved, seed=Stream.PRACTICE.seed(rng.getrandbits(32)))
    # One step rounds the state, as every recorded state is.
    return world, world.step(moved if world.spare_room(moved) > 0 else start, NEUTRAL)[0]


def _troubles(driven: Solos) -> list[Trouble]:
    return [
        Trouble(
            each.world.track, each.states[max(at + 1 - ticks(LEAD_UP_S), 0) : at + 1], kind, room
        )
        for each in driven.stretches()
        for at, room, kind in _moments(each)
    ]


def _moments(stretch: Stretch) -> Iterator[tuple[int, float, Failure | None]]:
    """The tightest tick of each few seconds, and the failure at the end if there is one."""
    states, step, least = stretch.states, ticks(STRETCH_S), ticks(LEAST_LEAD_UP_S)
    end = len(states) - (step if stretch.failure else 0)
    for first in range(least, end, step):
        window = slice(first, min(first + step, end))
        at, held = first + int(stretch.rooms_m[window].argmin()), stretch.held_up[window]
        if stretch.rooms_m[at] >= 0 and held.sum() > ticks(HELD_UP_S):
            yield window.stop - 1 - int(held[::-1].argmax()), HELD_UP_ROOM_M, None
        else:
            yield at, float(stretch.rooms_m[at]), None
    if stretch.failure and (len(states) > least or states[0].speed == 0):
        yield len(states) - 1, -math.inf, stretch.failure


def _in_turn(troubles: list[Trouble], turns: int) -> list[Trouble]:
    """Sort the worst first. Keep `turns` failures or near misses a place, or one close call."""
    kept, by_track = list[tuple[int, Trouble]](), defaultdict[Track, list[Trouble]](list)
    for trouble in sorted(
        troubles,
        key=lambda each: max(each.room_m, BUMP_ROOM_M) if each.is_encounter else each.room_m,
    ):
        turn = sum(map(trouble.is_beside, by_track[trouble.track]))
        if turn < (turns if trouble.room_m < 0 else 1):
            kept.append((turn, trouble))
            by_track[trouble.track].append(trouble)
    # The first near miss at a place comes after the second failure at every place.
    kept.sort(key=lambda each: (each[1].room_m >= 0, each[0] + (0 if each[1].failure else 1.5)))
    return [trouble for _, trouble in kept]
