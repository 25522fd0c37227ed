"""The teaching methods: where each run starts, and who has control while labels are collected."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from corrigo.drivers.actor import Actor
from corrigo.drivers.driver import Teacher
from corrigo.drivers.teachers import Scripted
from corrigo.errors import UserError
from corrigo.learn import drills, updates
from corrigo.learn.committee import convene
from corrigo.learn.dataset import gather
from corrigo.learn.pupil import Pupil
from corrigo.names import CALLS_PER_LAP, ROUND_STEPS, MethodName
from corrigo.run.calls import Caller
from corrigo.run.control import Mixture, Rule, Takeover, teacher_drives
from corrigo.run.exam import Report, alone
from corrigo.run.jolts import Jolts
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.learner import Round
from corrigo.store.lines import Mode
from corrigo.tracks.track import Track
from corrigo.world.physics import World
from corrigo.world.state import TICK_S, State
from corrigo.world.vehicles import Vehicle


@dataclass(frozen=True)
class Ways:
    """The options of single methods."""

    rewind: bool = False
    """In `takeover`, a failure winds back and gives the teacher control."""
    speed: float = 1.0
    """The game's speed in `dagger`."""
    calls_per_lap: int = CALLS_PER_LAP
    drills_at_random: bool = False
    round_steps: int = ROUND_STEPS


class Stint(NamedTuple):
    world: World
    start: State
    seconds: float


@dataclass(frozen=True)
class Plan:
    """One round. `stints` shares its teacher time between the tracks."""

    pupil: Pupil
    policy: Actor
    teacher: Scripted
    worlds: list[World]
    stints: Iterator[Stint]
    seconds: float
    seed: int
    beta: float
    ways: Ways


class Sitting(NamedTuple):
    """A run to be recorded for this much teacher time."""

    run: Run
    mode: Mode
    seconds: float
    countdown_s: float = 0.0
    speed: float = 1.0


def bc(plan: Plan) -> Iterator[Sitting]:
    """The teacher drives, and so labels only the states that the teacher reaches."""
    for world, start, seconds in plan.stints:
        yield Sitting(alone(plan.teacher, world, start), "record", seconds)


def dagger(plan: Plan) -> Iterator[Sitting]:
    """The policy drives, bar a share beta, and the teacher labels every state that it reaches."""
    for stint in plan.stints:
        run = _together(plan, stint, plan.teacher.driving, Mixture(plan.beta, stint.start.seed))
        yield Sitting(run, "dagger", stint.seconds, speed=plan.ways.speed)


def smile(plan: Plan) -> Iterator[Sitting]:
    """After n policies the teacher keeps a share (1-a)^n of the mixture, drawn at every step."""
    share = (1 - updates.SMILE_ALPHA) ** len(plan.pupil.folder.read().rounds)
    for stint in plan.stints:
        run = _together(plan, stint, plan.teacher.driving, Mixture(share, stint.start.seed, TICK_S))
        yield Sitting(run, "dagger", stint.seconds)


def dart(plan: Plan) -> Iterator[Sitting]:
    """The teacher drives with noise on the executed action. The label is the intended one."""
    jolts = Jolts(plan.seed)
    for stint in plan.stints:
        run = _together(plan, stint, plan.teacher.driving, teacher_drives)
        run.disturb = jolts
        yield Sitting(run, "record", stint.seconds)


def takeover(plan: Plan) -> Iterator[Sitting]:
    """The policy drives until the teacher sees trouble and takes over, as in the window."""
    for stint in plan.stints:
        run = _together(plan, stint, plan.teacher.watching, Takeover())
        run.rewinds_failures = plan.ways.rewind
        yield Sitting(run, "correct", stint.seconds)


def ask(plan: Plan) -> Iterator[Sitting]:
    """The policy drives, and calls the teacher where a committee of its peers disagrees."""
    budget = plan.ways.calls_per_lap
    committee = convene(plan.policy, gather(plan.pupil.sources()), plan.worlds, budget, plan.seed)
    for stint in plan.stints:
        run = _together(plan, stint, plan.teacher.on_call, Takeover())
        run.afterwards.append(Caller(run, budget, committee).hear)
        yield Sitting(run, "ask", stint.seconds)


def drill(plan: Plan) -> Iterator[Sitting]:
    """The policy practises alone, and the teacher drives from just before each of its troubles."""
    left, each = plan.seconds, drills.COUNTDOWN_S + drills.DRIVE_S
    found = drills.find_drills(
        plan.policy, plan.worlds, math.ceil(left / each), plan.seed, plan.ways.drills_at_random
    )
    if not found:
        raise UserError("No drill was found that could be saved. Is this track drivable?")
    worlds, seeds = (
        {world.track.spec: world for world in plan.worlds},
        itertools.count(plan.seed, len(Stream)),
    )
    for chosen in itertools.cycle(found):
        for _ in range(drills.TRIES):
            if left < 1e-6:
                return
            run = alone(plan.teacher, worlds[chosen.track], chosen.start, next(seeds))
            yield Sitting(run, "drill", min(each, left), min(drills.COUNTDOWN_S, left))
            left -= run.seconds
            if not run.failures:
                break


def _together(
    plan: Plan, stint: Stint, hands: Callable[[Track, Vehicle, int], Teacher], rule: Rule
) -> Run:
    """The policy and the teacher in one vehicle."""
    world, start, _ = stint
    policy, teacher = plan.policy.on(world.track), hands(world.track, world.vehicle, start.seed)
    return Run(world, start, rule, policy=policy, teacher=teacher, teacher_name=plan.teacher.name)


class Method(NamedTuple):
    collect: Callable[[Plan], Iterator[Sitting]]
    update: Callable[[Pupil, str, int, Report], Round] = updates.on_everything


METHODS: dict[MethodName, Method] = {
    "bc": Method(bc),
    "dagger": Method(dagger),
    "takeover": Method(takeover),
    "drill": Method(drill),
    "ask": Method(ask),
    "interactive-bc": Method(dagger, updates.on_the_newest),
    "smile": Method(smile, updates.into_the_mixture),
    "dart": Method(dart),
    "feature-matching": Method(bc, updates.to_match_moments),
    "gail": Method(bc, updates.to_fool_an_adversary),
}
