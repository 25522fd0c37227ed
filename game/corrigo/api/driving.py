"""Examining, recording, replaying and exporting."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from corrigo.api.choices import PathName, Tracks, WorldChoice
from corrigo.api.drivers import DriverLike, Entrant, named_policy, stored_round
from corrigo.drivers import onnx_file
from corrigo.drivers import policy as policies
from corrigo.drivers.policy import NetworkPolicy, Policy
from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError
from corrigo.learn.data.arrays import Arrays, read_arrays
from corrigo.names import EXAM_LAPS
from corrigo.run import exam
from corrigo.run.loop import recorded
from corrigo.run.replay import Check, check
from corrigo.run.seeds import Stream
from corrigo.store.atomic import new_file
from corrigo.store.home import find_home
from corrigo.store.learners.config import DEFAULT_SENSOR
from corrigo.store.recording import Recording
from corrigo.world.randomization import Randomization
from corrigo.world.referee import Score, score

if TYPE_CHECKING:
    from torch.nn import Module


def examine(
    driver: DriverLike,
    track: Tracks = None,
    *,
    laps: int = EXAM_LAPS,
    seed: int = 0,
    vehicle: str | None = None,
    sensor: str | None = None,
    traffic: int = 0,
    home: PathName | None = None,
) -> Score:
    """The driver's score over `laps` laps of each track, as `eval` gives it."""
    where = WorldChoice(find_home(home), track, vehicle)
    entrant = Entrant.of(driver, where, sensor, traffic=traffic)
    return entrant.examine(laps, seed, Randomization(traffic=traffic)).score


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
    path: PathName,
    *,
    sensor: str = DEFAULT_SENSOR,
    traffic: bool = False,
    home: PathName | None = None,
) -> Arrays:
    """A recording as arrays with a row a tick. `traffic` adds the inputs for other vehicles."""
    return read_arrays(find_home(home).find_recording(Path(path)), sensor, bool(traffic))


def load_policy(
    name: PathName, *, module: Module | None = None, home: PathName | None = None
) -> Policy:
    """A function from an observation to an action: `NAME`'s best round, `NAME@3`, or a file.

    With a `module`, the round's weights run in that instead of in the learner's own graph.
    """
    if module is None:
        return named_policy(WorldChoice(find_home(home)), str(name))[0]
    from corrigo.learn.training.export import graph_for

    store, round_ = stored_round(find_home(home), str(name))
    return policies.load_policy(store, round_, graph_for(module, store.read().config, store))


def replay(
    path: PathName, *, home: PathName | None = None, report: exam.Report = exam.silent
) -> Check:
    """Simulate a recording's actions again, and check them against its states."""
    return check(Recording(find_home(home).find_recording(Path(path))), report)


def export_onnx(name: str, out: Path | None, home: PathName | None) -> tuple[Path, int]:
    """Write the very model that drives. Gives its file, and which round it is."""
    store, round_ = stored_round(find_home(home), name)
    policy, path = policies.load_policy(store, round_), out or Path(f"{store.name}.onnx")
    if not isinstance(policy, NetworkPolicy):
        raise UserError(
            f"'{name}' is a SMILe mixture. It draws at random, so it is not one network."
        )
    with new_file(path) as draft:
        draft.write_bytes(onnx_file.described(policy, round_))
    return path, round_.round
