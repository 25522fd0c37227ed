"""Examining a hand-in in a process of its own, which is stopped if it takes too long.

A graph is only arithmetic, but it can ask for any amount of it, and for any amount of memory.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from corrigo.drivers.onnx_file import OnnxPolicy
from corrigo.drivers.policy import Policy, load_policy
from corrigo.errors import UserError, describe
from corrigo.lab.marking.hand_ins import WHOLE_MODEL, Members
from corrigo.lab.runner import ResultRow
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.track import Track
from corrigo.world.compiler import compile_all, compile_if_needed
from corrigo.world.physics import world_of
from corrigo.world.vehicles.base import Vehicle

MOST_MEMORY_BYTES = 4 * 2**30
_idle: list[subprocess.Popen[bytes]] = []
"""Examiners that wait for another hand-in, because starting one takes as long as an exam."""


@dataclass(frozen=True)
class ExamTerms:
    """The exam that everyone takes."""

    tracks: tuple[Track, ...]
    vehicle: Vehicle
    laps: int
    seed: int
    limit_s: float
    keeps_unfinished: bool = False
    """Whether a driver that never finishes a lap still gets its failures per lap."""


def examine_hand_in(terms: ExamTerms, members: Members) -> list[ResultRow]:
    """The hand-in's row. If it has no score, this raises with the reason."""
    try:
        examiner = _idle.pop()
    except IndexError:
        examiner = _start()
    if examiner.poll() is not None:
        # It was killed while it was idle, which is no fault of this hand-in.
        examiner = _start()
    assert examiner.stdin
    assert examiner.stdout
    began = time.monotonic()
    try:
        pickle.dump((members, terms), examiner.stdin)
        examiner.stdin.flush()
        reply: ResultRow | str = pickle.load(examiner.stdout)
    except EOFError, OSError:
        _stop(examiner)
        if time.monotonic() - began >= terms.limit_s:
            raise UserError(f"it did not finish the exam within {terms.limit_s:.0f} s") from None
        raise UserError("it stopped the examiner, as by using too much memory") from None
    _idle.append(examiner)
    if isinstance(reply, str):
        raise UserError(reply)
    return [reply]


def _start() -> subprocess.Popen[bytes]:
    compile_if_needed()
    paths = filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")])
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OMP_NUM_THREADS": "1"}
    # -P keeps the current folder, which may be full of hand-ins, off the import path.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    examiner = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env
    )
    atexit.register(_stop, examiner)
    return examiner


def _stop(examiner: subprocess.Popen[bytes]) -> None:
    examiner.kill()
    with suppress(OSError, ValueError):
        examiner.communicate()


def serve() -> None:
    """The examiner's own loop. Only Corrigo writes to its pipe, and never a hand-in."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    compile_all()  # Loading it must not count against a hand-in's time limit.
    while True:
        try:
            members, terms = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # This watchdog ends the process even while a model is in the middle of one long call.
        faulthandler.dump_traceback_later(terms.limit_s, exit=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                reply: ResultRow | str = _examine(members, terms, Path(scratch))
            except (UserError, OSError) as error:
                reply = describe(error).replace(f"{Path(scratch, 'policies', 'it')}{os.sep}", "")
            except MemoryError:
                reply = "it needs too much memory"
            except Exception as error:
                reply = f"the examiner failed on it ({type(error).__name__}: {str(error)[:200]})"
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _examine(members: Members, terms: ExamTerms, scratch: Path) -> ResultRow:
    policy, row = _opened(members, terms, scratch)
    own = policy.config.vehicle
    if own.kind != terms.vehicle.kind:
        raise UserError(
            f"it is for the {own.words.noun}, and the exam is for the {terms.vehicle.words.noun}"
        )
    worlds = [world_of(track, terms.vehicle) for track in terms.tracks]
    result = examine(policy, worlds, terms.laps, Stream.TEST, terms.seed)
    # A participant's worst condition must not drop out of the comparison.
    for track, score in zip(terms.tracks, result.by_track, strict=True):
        if not (score.race_time_s or terms.keeps_unfinished):
            raise UserError(
                f"it never finished a lap of {track.name}, and failed {result.score.failures} times"
            )
    return {
        **structs.asdict(result.score),
        **row,
        "sensor": policy.config.sensor.name,
        "taught_on_standard_vehicle": own.is_standard,
    }


def _opened(members: Members, terms: ExamTerms, scratch: Path) -> tuple[Policy, ResultRow]:
    """The hand-in's policy, and what its files say of how it was taught."""
    if WHOLE_MODEL in members:
        model = OnnxPolicy(members[WHOLE_MODEL], [terms.vehicle])
        if not (origin := model.origin):
            return model, {}
        return model, {"method": origin.method[:40], "teacher_seconds": origin.teacher_seconds}
    store = LearnerStore(Home(scratch), "it")
    store.path.mkdir(parents=True)
    for name, data in members.items():
        (store.path / name).write_bytes(data)
    learner = store.read()
    assert learner.best
    row = {
        "round": learner.best.round,
        "method": learner.method_behind(learner.best)[:40],
        "teacher_seconds": learner.best.teacher_seconds,
    }
    return load_policy(store, learner.best), row
