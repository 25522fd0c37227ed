"""Finding a policy's troubles: the places where it fails, or nearly does, when it drives alone.

It first drives whole laps. Then it tries the tightest places again and again, each time with other
gusts, boulders and a slightly different approach, which finds rare failures far sooner.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from corrigo.drivers.policy import Policy
from corrigo.learn.config import TeachingConfig
from corrigo.run.exam import (
    Report,
    alone,
    attempt_left,
    attempts,
    between_respawns,
    drive_together,
    laps_left,
    log_of,
    part_of,
)
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.learners.learner import Learner
from corrigo.tracks.track import Track
from corrigo.world.physics import Failure, world_of
from corrigo.world.referee import Lap
from corrigo.world.state import NEUTRAL, State, ticks

SEARCH_LAPS = 8
FURTHER_LAPS = 40
"""Of a thorough practice. They are driven as an exam's laps are, but on practice seeds."""
RETRIES = 48
RETRIED_PLACES = 16
RETRY_S = (4.5, 0.8)
"""A retry starts this long before its place, and goes on this long after."""
LEAD_UP_S = 7.0
LEAST_LEAD_UP_S = 2.0
STRETCH_S = 3.0
"""Each stretch of this length gives its closest call."""
SAME_PLACE_LAPS = 0.04
TURNS_A_PLACE = 3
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

    def past_m(self, seconds: float) -> float:
        """The progress that is this long after the trouble, or a car's length if it was at rest."""
        return self.progress + max(
            seconds * self.lead_up[-1].speed, 4 * self.track.spec.terrain.size
        )

    @property
    def progress(self) -> float:
        return self.lead_up[-1].progress

    def before(self, seconds: float) -> State:
        """From this state the policy gets into the same trouble again."""
        return self.lead_up[-ticks(seconds) :][0]

    def is_beside(self, other: "Trouble") -> bool:
        laps_apart = math.remainder((self.progress - other.progress) / self.track.length, 1)
        return self.track is other.track and abs(laps_apart) < SAME_PLACE_LAPS


@dataclass(frozen=True)
class TroubleSearch:
    """What a policy's practice showed."""

    troubles: list[Trouble]
    """Failures, then near misses, then the closest calls. Within each, the places take turns."""
    laps: list[Lap]
    """The whole laps, which tell its true failures per lap."""

    @property
    def needed(self) -> list[Trouble]:
        """The failures and the near misses."""
        return [trouble for trouble in self.troubles if trouble.room_m < 0]


def search_run(
    policy: Policy, track: Track, teaching: TeachingConfig, *seed_keys: int, clock: int = 0
) -> Run:
    """The policy alone, from somewhere on the track."""
    world, seed = world_of(track, policy.config.vehicle), Stream.PRACTICE.seed(*seed_keys)
    start = teaching.recipe.randomization.anywhere(world, seed)
    return alone(policy, world, replace(start, clock=clock))


def search_for_troubles(
    policy: Policy,
    learner: Learner,
    teaching: TeachingConfig,
    seed: int,
    report: Report,
    at_random: bool = False,
) -> TroubleSearch:
    """`at_random` is a control for experiments: it picks moments from anywhere in the laps."""
    tracks = teaching.tracks
    rng, count = random.Random(f"troubles {seed}"), max(SEARCH_LAPS, len(tracks))
    clock = ticks(learner.teacher_seconds)
    laps = [
        search_run(policy, tracks[i % len(tracks)], teaching, seed, i, clock=clock)
        for i in range(count)
    ]
    found = _troubles(policy, laps, partial(laps_left, laps=1), part_of(report, 0, 2))
    if at_random:
        ends = (rng.randint(len(each.lead_up) // 2, len(each.lead_up)) for each in found)
        found = [
            Trouble(each.track, each.lead_up[:end], None, -rng.random())
            for each, end in zip(found, ends, strict=True)
        ]
    else:
        places = itertools.cycle(_in_turn(found, 1)[:RETRIED_PLACES])
        retries = [_retry(policy, place, rng) for place in itertools.islice(places, RETRIES)]
        found += _troubles(
            policy, retries, lambda run: 1 - run.seconds / sum(RETRY_S), part_of(report, 1, 2)
        )
    if teaching.thorough and not any(trouble.failure for trouble in found):
        worlds = [world_of(track, policy.config.vehicle) for track in tracks]
        more = list(
            attempts(
                policy, worlds, FURTHER_LAPS, Stream.PRACTICE, seed, teaching.recipe.randomization
            )
        )
        found += _troubles(policy, more, attempt_left, report)
    whole = [(run.referee.finished or [run.referee.lap])[0] for run in laps]
    return TroubleSearch(_in_turn(found, TURNS_A_PLACE)[:MOST_TROUBLES], whole)


def _retry(policy: Policy, trouble: Trouble, rng: random.Random) -> Run:
    """The policy's approach to a trouble again, a little displaced and with another seed."""
    world, start = world_of(trouble.track, policy.config.vehicle), trouble.before(RETRY_S[0])
    moved = world.vehicle.displaced(
        start, [rng.gauss(0, 0.5) for _ in range(4)], rng.uniform(1, 1.1)
    )
    moved = replace(moved, seed=Stream.PRACTICE.seed(rng.getrandbits(32)))
    # One step rounds the state, as every recorded state is.
    start, _ = world.step(moved if world.spare_room(moved) > 0 else start, NEUTRAL)
    return alone(policy, world, start)


def _troubles(
    policy: Policy, runs: Sequence[Run], left: Callable[[Run], float], report: Report
) -> list[Trouble]:
    logs = [*map(log_of, runs)]
    drive_together(policy, runs, left, report)
    return [
        Trouble(run.world.track, tuple(states[: at + 1][-ticks(LEAD_UP_S) :]), kind, room)
        for run, log in zip(runs, logs, strict=True)
        for states, failure in between_respawns(log)
        for at, room, kind in _moments(run, states, failure)
    ]


def _moments(
    run: Run, states: list[State], failure: Failure | None
) -> Iterator[tuple[int, float, Failure | None]]:
    """The tightest tick of each few seconds, and the failure at the end if there is one."""
    step, least = ticks(STRETCH_S), ticks(LEAST_LEAD_UP_S)
    end = len(states) - (step if failure else 0)
    for first in range(least, end, step):
        tried = range(first, min(first + step, end), 2)
        room, at = min((run.world.spare_room(states[at]), at) for at in tried)
        yield at, room, None
    if failure and (len(states) > least or states[0].speed == 0):
        yield len(states) - 1, -math.inf, failure


def _in_turn(troubles: list[Trouble], turns: int) -> list[Trouble]:
    """The worst first, with each place given up to this many turns. Only real trouble repeats."""
    kept = list[tuple[int, Trouble]]()
    for trouble in sorted(troubles, key=lambda each: each.room_m):
        turn = sum(trouble.is_beside(other) for _, other in kept)
        if turn < (turns if trouble.room_m < 0 else 1):
            kept.append((turn, trouble))
    kept.sort(key=lambda each: (each[1].room_m >= 0, each[0] + (each[1].failure is None) * 1.5))
    return [trouble for _, trouble in kept]
