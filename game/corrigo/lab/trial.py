"""One learner taught in a scratch folder, and each of its rounds measured on test seeds."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from msgspec.structs import asdict
from numpy.typing import ArrayLike

from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.drivers.teachers import Teacher
from corrigo.lab.runner import ResultRow
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.exam import exam_laps, exam_starts, examine
from corrigo.run.seeds import Stream
from corrigo.run.solo import Solos, Stretch
from corrigo.store.home import Home
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.track import Track
from corrigo.world.batch import Batch
from corrigo.world.physics import World, world_of
from corrigo.world.randomization import Randomization
from corrigo.world.state import State

STATE_STRIDE = 5
"""Losses and maps use one state in this many."""
MAPPED_LAPS = 3
TEACHER_RATE = "teacher_failures_per_lap"


@dataclass(frozen=True)
class Taught:
    """A learner's rounds in memory. Its repr has their checksums, so it can be a cache key."""

    rounds: tuple[Round, ...]
    policies: tuple[Policy, ...] = field(repr=False)

    @classmethod
    def of(cls, store: LearnerStore, up_to: int | None = None) -> Taught:
        rounds = store.read().rounds[:up_to]
        return cls(rounds, tuple(load_policy(store, round_) for round_ in rounds))


def taught(config: PolicyConfig, teacher: Teacher, teaching: TeachingConfig) -> Taught:
    with tempfile.TemporaryDirectory() as scratch:
        store = LearnerStore(Home(Path(scratch)), "trial")
        store.create(config)
        teach(LearnerTrainer(store), replace(teaching, exam_laps=0), teacher)
        return Taught.of(store)


def trial(
    config: PolicyConfig, teacher: Teacher, teaching: TeachingConfig, laps: int
) -> list[ResultRow]:
    learner, track = taught(config, teacher, teaching), teaching.tracks[0]
    seed, traffic = teaching.recipe.seed, teaching.recipe.randomization.traffic
    return measure(teaching.method.name, learner, track, teacher, seed, laps, traffic)


def examine_teacher(
    config: PolicyConfig, teacher: Teacher, track: Track, seed: int, laps: int, traffic: int
) -> list[ResultRow]:
    """The teacher takes the learners' exam."""
    worlds, varied = [world_of(track, config.vehicle)], Randomization(traffic=traffic)
    score = examine(teacher, worlds, laps, Stream.TEST, seed, randomization=varied).score
    return [{"track": track.name, "seed": seed, TEACHER_RATE: score.failures_per_lap}]


def measure(
    name: str,
    learner: Taught,
    track: Track,
    teacher: Teacher,
    seed: int,
    laps: int,
    traffic: int = 0,
) -> list[ResultRow]:
    """Examine each round and give a row for it. The last row also has its paths and failures."""
    world, rows = world_of(track, learner.policies[0].config.vehicle), []
    shown = list(driven(teacher, world, seed, 1, traffic).stretches())
    for round_, policy in zip(learner.rounds, learner.policies, strict=True):
        solos = driven(policy, world, seed, laps, traffic)
        result, stretches = solos.score, list(solos.stretches())
        rows.append(
            {
                "method": name,
                "track": track.name,
                "seed": seed,
                "round": round_.round,
                "labels": round_.labels,
                "teacher_seconds": round_.teacher_seconds,
                "finetuned": round_.is_finetuned,
                "vehicle": world.vehicle.kind,
                "standard_vehicle": world.vehicle.is_standard,
                **asdict(result),
                "falls_per_lap": result.falls / result.laps,
                "crashes_per_lap": result.crashes / result.laps,
                "bumps_per_lap": result.bumps / result.laps,
                "passes_per_lap": result.passes / result.laps,
                "loss_on_teacher_states": _loss_along(policy, shown, world),
                "loss_on_own_states": _loss_along(policy, stretches, world),
            }
        )
    mapped = (each.states for each in stretches if each.run < MAPPED_LAPS)
    rows[-1]["paths"] = [[_spot(s) for s in states[::STATE_STRIDE]] for states in mapped]
    rows[-1]["failed_at"] = [_spot(each.states[-1]) for each in stretches if each.failure]
    return rows


def driven(who: Policy | Teacher, world: World, seed: int, laps: int, traffic: int = 0) -> Solos:
    """Drive the exam that `eval` does with this seed, and keep its paths."""
    starts = exam_starts([world], laps, Stream.TEST, seed, Randomization(traffic=traffic))
    return exam_laps(who, starts, keeps_paths=True).finish()


def loss(actions: ArrayLike, wanted: ArrayLike, world: World) -> float:
    """The mean squared difference between two drivers' actions, on the axes that are in use."""
    return round(float(np.mean(np.subtract(actions, wanted)[:, : world.vehicle.axes] ** 2)), 8)


def _loss_along(policy: Policy, stretches: Sequence[Stretch], world: World) -> float:
    """The loss against `expert` on some of these paths' states."""
    batch = Batch.of((world, x) for each in stretches for x in each.states[::STATE_STRIDE])
    if isinstance(policy, NetworkPolicy) and policy.network.remembers:
        # A policy with memory must also see the states that are skipped.
        whole = ([*map(policy.on(world.track).act, each.states)] for each in stretches)
        actions = np.concatenate([each[::STATE_STRIDE] for each in whole])
    else:
        actions = policy.actions(policy.config.sensor.sense(batch, batch.all))
    return loss(actions, batch.expert_actions(batch.all), world)


def _spot(state: State) -> list[float]:
    return [round(state.x, 1), round(state.y, 1)]
