"""Examining, recording, replaying and exporting."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corrigo.api.choices import Place, PolicyChoice, Tracks, WorldChoice
from corrigo.drivers import policy as policies
from corrigo.drivers.policy import NetworkPolicy, Policy
from corrigo.drivers.teachers import Teacher, is_teacher_name, teacher_for
from corrigo.errors import UserError
from corrigo.interop.arrays import Arrays, arrays_of
from corrigo.learn.data.timeline import Timeline
from corrigo.names import EXAM_LAPS
from corrigo.run import exam
from corrigo.run.loop import recorded
from corrigo.run.randomization import NO_RANDOMIZATION, Randomization
from corrigo.run.replay import Check, check
from corrigo.run.seeds import Stream
from corrigo.store.atomic import new_file
from corrigo.store.home import Home, find_home
from corrigo.store.learners.config import DEFAULT_SENSOR
from corrigo.store.learners.roster import find_round, stores
from corrigo.store.recording import Recording
from corrigo.world.physics import World
from corrigo.world.referee import Score, score

if TYPE_CHECKING:
    from torch.nn import Module

Driver = str | Callable[..., Any]
"""A learner's or a teacher's name, a policy, a function of the observation, or a player's class."""


@dataclass(frozen=True)
class Entrant:
    """A driver, and the worlds that it is to drive in."""

    who: Policy | Teacher
    worlds: list[World]
    name: str
    round: int | None = None

    @classmethod
    def of(
        cls, driver: Driver, where: WorldChoice, sensor: str | None, delay_ms: float | None = None
    ) -> "Entrant":
        name, number = "policy", None
        if isinstance(driver, str) and _names_a_learner(where.home, driver):
            store, round_ = find_round(where.home, driver)
            PolicyChoice(sensor).config(store, store.read().config.vehicle)
            name, number = f"{store.name}@{round_.round}", round_.round
            driver = policies.load_policy(store, round_)
        if isinstance(driver, Policy):
            return cls(driver, where.worlds(driver.store, driver.config), name, number)
        worlds = where.worlds()
        teacher = teacher_for(
            driver, PolicyChoice(sensor).config(None, worlds[0].vehicle), delay_ms
        )
        return cls(teacher, worlds, teacher.name)

    def examine(
        self,
        laps: int,
        seed: int,
        randomization: Randomization = NO_RANDOMIZATION,
        report: exam.Report = exam.silent,
    ) -> exam.Result:
        """On the test seeds, which neither taught nor picked any round."""
        if laps < 1 or seed < 0:
            raise UserError("laps must be 1 or more, and seed 0 or more.")
        return exam.examine(self.who, self.worlds, laps, Stream.TEST, seed, report, randomization)


def _names_a_learner(home: Home, typed: str) -> bool:
    """A person's own learner comes before a simulated player of the same name."""
    return not is_teacher_name(typed) or typed.lower() in (s.name.lower() for s in stores(home))


def examine(
    driver: Driver,
    track: Tracks = None,
    *,
    laps: int = EXAM_LAPS,
    seed: int = 0,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: Place | None = None,
) -> Score:
    """The driver's score over `laps` laps of each track, as `eval` gives it."""
    where = WorldChoice(find_home(home), track, vehicle)
    return Entrant.of(driver, where, sensor).examine(laps, seed).score


def record(
    teacher: Teacher,
    where: WorldChoice,
    laps: int,
    seed: int,
    randomization: Randomization,
    report: exam.Report,
) -> tuple[list[Path], int, Score]:
    """A demonstration on each track. Gives their files, their ticks and their score."""
    runs, paths, worlds = [], [], where.worlds()
    # A script can drive again, so what an interrupted one has driven is not kept.
    with ExitStack() as unless_finished:
        for i, world in enumerate(worlds):
            start = randomization.start(world, Stream.PRACTICE.seed(seed, 1, i))
            runs.append(run := exam.alone(teacher, world, start))
            header = run.header("record", teacher.label_delay_ms)
            with recorded(run, where.home.recordings, header) as path:
                unless_finished.callback(path.unlink)
                exam.drive_laps(run, laps, exam.part_of(report, i, len(worlds)))
            paths.append(path)
        unless_finished.pop_all()
    return paths, sum(run.ticks for run in runs), score([run.referee for run in runs], laps)


def load_recording(
    path: Place, *, sensor: str = DEFAULT_SENSOR, home: Place | None = None
) -> Arrays:
    """A recording as arrays with a row a tick."""
    return arrays_of(Timeline(find_home(home).find_recording(Path(path))), sensor)


def load_policy(name: str, *, module: "Module | None" = None, home: Place | None = None) -> Policy:
    """A function from an observation to an action: `NAME`'s best round, or `NAME@3`.

    With a `module`, the round's weights run in that instead of in the learner's own graph.
    """
    store, round_ = find_round(find_home(home), name)
    if module is None:
        return policies.load_policy(store, round_)
    from corrigo.learn.training.export import graph_for

    return policies.load_policy(store, round_, graph_for(module, store.read().config, store))


def replay(path: Place, *, home: Place | None = None, report: exam.Report = exam.silent) -> Check:
    """Simulate a recording's actions again, and check them against its states."""
    return check(Recording(find_home(home).find_recording(Path(path))), report)


def export_onnx(name: str, out: Path | None, home: Place | None) -> tuple[Path, int]:
    """Write the very model that drives. Gives its file, and which round it is."""
    store, round_ = find_round(find_home(home), name)
    policy, path = policies.load_policy(store, round_), out or Path(f"{store.name}.onnx")
    if not isinstance(policy, NetworkPolicy):
        raise UserError(
            f"'{name}' is a SMILe mixture. It draws at random, so it is not one network."
        )
    with new_file(path) as draft:
        draft.write_bytes(policy.onnx)
    return path, round_.round
