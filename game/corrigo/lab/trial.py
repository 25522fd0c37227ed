"""One learner taught in a scratch folder, and each of its rounds measured on test seeds."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import asdict

from corrigo.drivers.actor import Actor
from corrigo.drivers.driver import Driver
from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import Scripted
from corrigo.lab.runner import Row
from corrigo.learn.pupil import Pupil
from corrigo.learn.teach import Course, teach
from corrigo.run.exam import alone, between_respawns, drive_laps
from corrigo.run.seeds import Stream
from corrigo.store.design import Design
from corrigo.store.folder import Folder
from corrigo.store.home import Home
from corrigo.store.learner import Round
from corrigo.store.lines import Line, Tick
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import build
from corrigo.world.physics import World
from corrigo.world.referee import Score, score
from corrigo.world.state import State

EVERY_STATE = 5
MAPPED_LAPS = 3


@dataclass(frozen=True)
class Taught:
    """A learner's rounds, in memory. Its text holds their checksums, and so stands for it."""

    rounds: tuple[Round, ...]
    actors: tuple[Actor, ...] = field(repr=False)

    @classmethod
    def of(cls, folder: Folder, up_to: int | None = None) -> "Taught":
        rounds = folder.read().rounds[:up_to]
        return cls(rounds, tuple(load_policy(folder, round_) for round_ in rounds))


def taught(design: Design, course: Course, seed: int) -> Taught:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Home(Path(scratch)), "pupil")
        folder.create(design)
        teach(Pupil(folder, seed), course)
        return Taught.of(folder)


def trial(design: Design, course: Course, seed: int, laps: int) -> list[Row]:
    learner = taught(design, course, seed)
    return measure(course.method, learner, course.tracks[0].spec, course.teacher, seed, laps)


def measure(
    name: str, learner: Taught, track: TrackSpec, teacher: Scripted, seed: int, laps: int
) -> list[Row]:
    """A row a round. The last also has where it drove and failed."""
    world, rows = World(build(track), learner.actors[0].design.vehicle), []
    wishes = teacher.wishes(world.track, world.vehicle)
    shown = states_of(driven(teacher, world, seed, 1)[1])
    for round_, actor in zip(learner.rounds, learner.actors, strict=True):
        result, lines = driven(actor, world, seed, laps)
        driver = actor.on(world.track)
        rows.append(
            {
                "method": name,
                "track": track.name,
                "seed": seed,
                "round": round_.round,
                "labels": round_.labels,
                "teacher_seconds": round_.teacher_seconds,
                **asdict(result),
                "loss_on_teacher_states": loss(driver, wishes, shown, world),
                "loss_on_own_states": loss(driver, wishes, states_of(lines), world),
            }
        )
    stretches = list(between_respawns(lines))
    mapped = [
        [s for s in states if s.progress < MAPPED_LAPS * world.track.length]
        for states, _ in stretches
    ]
    rows[-1]["paths"] = [[_spot(s) for s in states[::EVERY_STATE]] for states in mapped if states]
    rows[-1]["failed_at"] = [_spot(states[-1]) for states, failure in stretches if failure]
    return rows


def driven(who: Actor | Scripted, world: World, seed: int, laps: int) -> tuple[Score, list[Line]]:
    """The run that `eval` makes with this seed."""
    run, lines = alone(who, world, world.at_rest(0, Stream.TEST.seed(seed, 0, 0))), list[Line]()
    run.listeners.append(lines.append)
    drive_laps(run, laps)
    return score([run.referee], laps), lines


def states_of(lines: Sequence[Line]) -> list[State]:
    return [line.state for line in lines if isinstance(line, Tick)][::EVERY_STATE]


def loss(driver: Driver, teacher: Driver, states: Sequence[State], world: World) -> float:
    """The mean squared difference between their actions, on the axes that are in use."""
    errors = np.subtract([*map(driver.act, states)], [*map(teacher.act, states)])
    return round(float(np.mean(errors[:, : 2 - world.vehicle.steering_only] ** 2)), 8)


def _spot(state: State) -> list[float]:
    return [round(state.x, 1), round(state.y, 1)]
