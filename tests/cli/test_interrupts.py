"""Any command can be interrupted and repeated."""

import os
import random
import signal
import subprocess
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

import pytest

from corrigo.cli.app import main
from corrigo.store.learners.store import LearnerStore
from corrigo.world.compiler import compile_all
from tests.helpers import MAIN, ROOT, bare_environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it forks, and reads /proc")
TEACH = "teach sample-cloned --method takeover --teacher tapper --track oval --rounds 3"
KILLS = 8


@pytest.fixture(autouse=True)
def ctrl_c_is_heeded():
    """In a shell's background job Ctrl-C is ignored, and the programs here would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def files_in(home):
    return {
        str(path.relative_to(home)): path.is_file() and path.read_bytes()
        for path in home.rglob("*")
    }


def teach_until(home, kill_at=None, how=signal.SIGKILL):
    """Teach in a child, which is killed as it is about to touch a file for the nth time.

    Gives how often it touched one, if it got to the end.
    """
    reader, writer = os.pipe()
    if pid := os.fork():
        os.close(writer)
        os.waitpid(pid, 0)
        with os.fdopen(reader) as told:
            return told.read()
    touches = []

    def count(event, args):
        changes = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
        if (changes or event == "open") and str(args[0]).startswith(str(home)):
            touches.append(event)
            if len(touches) == kill_at:
                os.kill(os.getpid(), how)

    sys.addaudithook(count)
    try:
        main([*TEACH.split(), "--round-seconds=3", "--exam-laps=1", "--home", str(home)])
    except SystemExit as end:
        os.write(writer, f"{end.code} {len(touches)}".encode())
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def kill_at_many_points(folder):
    """This runs in a process of its own, because forking one that has threads is not safe."""
    from corrigo.learn.analysis import troubles
    from corrigo.learn.training import supervised

    supervised.FOR_VECTORS = supervised.Hyperparameters(steps=30)
    troubles.SEARCH_LAPS = troubles.RETRIES = 1
    # Or each child would load these again.
    supervised.compiled_descend()
    compile_all()
    import_module("corrigo.api.teaching")
    status, touches = map(int, teach_until(folder / "unbroken").split())
    assert status == 0
    rng, unbroken = random.Random(0), files_in(folder / "unbroken")
    for i in range(KILLS):
        home, at = folder / str(i), int((i + rng.random()) * touches / KILLS) + 1
        ended = teach_until(home, at, signal.SIGINT if i % 3 == 2 else signal.SIGKILL)
        assert not ended.startswith("0"), at
        assert teach_until(home).startswith("0"), at
        found = files_in(home)
        assert found == unbroken, (
            at,
            [n for n in found | unbroken if found.get(n) != unbroken.get(n)],
        )


@pytest.mark.slow
def test_teach_killed_at_any_point_and_repeated_leaves_the_files_of_an_unbroken_run(tmp_path):
    code = f"from tests.cli.test_interrupts import *; kill_at_many_points(Path({str(tmp_path)!r}))"
    env = os.environ | {"PYTHONPATH": str(ROOT / "game")}
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=env, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr[-2000:]


def test_a_second_teach_of_one_learner_is_refused(cli, home, hasty):
    cli("teach x --track oval --rounds 1 --round-seconds 2 --exam-laps 0")
    with LearnerStore(home, "x").teaching():
        assert "Another command is teaching" in cli("teach x --rounds 2").err


def group_of(process):
    """The ids of the live processes that it started, and its own."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
    return [pid for pid, stat in stats.items() if stat[2] == str(process.pid) and stat[0] != "Z"]


def eventually(condition):
    """The deadline only ends a test that hangs, so it leaves room for a very busy computer."""
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM] if os.name == "posix" else [])
def test_killing_compare_leaves_no_process_and_no_scratch_folder(tmp_path, how):
    (scratch := tmp_path / "scratch").mkdir()
    process = subprocess.Popen(
        [sys.executable, MAIN, "compare", "--jobs", "2", "--out", tmp_path / "out"],
        env=bare_environment() | {"TMPDIR": str(scratch)},
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    eventually(lambda: list(scratch.glob("*/*/policies")))
    process.send_signal(how)
    process.wait()
    eventually(lambda: not group_of(process))
    assert not list(scratch.glob("corrigo*"))


INTERRUPTED_LIBRARY = """
import os, signal, time, traceback, weakref

def press(*_):
    os.kill(os.getpid(), signal.{signal})
    time.sleep(0.01)

try:
    {loading}
except KeyboardInterrupt:
    {reaction}

def register(*args, **more):
    pass
"""


@pytest.mark.parametrize(
    ("how", "loading", "reaction"),
    [
        ("SIGINT", "press()", "traceback.print_exc()"),
        ("SIGINT", "press()", "pass"),
        ("SIGINT", "weakref.finalize(set(), press)", "raise"),
        ("SIGTERM", "press()", "raise SystemError from None"),
        ("SIGINT", "while True: press()", "raise SystemError from None"),
    ],
    ids=["prints it", "swallows it", "is in a callback", "hides it", "never ends"],
)
def test_ctrl_c_ends_it_quietly_whatever_a_loading_library_does(tmp_path, how, loading, reaction):
    (tmp_path / "gymnasium.py").write_text(
        INTERRUPTED_LIBRARY.format(signal=how, loading=loading, reaction=reaction)
    )
    env = bare_environment() | {"PYTHONPATH": str(tmp_path)}
    ran = subprocess.run([sys.executable, MAIN, "list"], env=env, capture_output=True, text=True)
    assert (ran.stderr, ran.returncode) == ("", 130)


def test_ctrl_c_at_a_terminal_is_quiet_while_the_workers_load_their_libraries(tmp_path):
    process = subprocess.Popen(
        [sys.executable, MAIN, "compare", "--jobs", "2", "--out", tmp_path / "out"],
        env=bare_environment(),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )

    def workers():
        return [pid for pid in group_of(process) if b"--multiprocessing-fork" in of(pid, "cmdline")]

    def of(pid, name):
        return Path(f"/proc/{pid}/{name}").read_bytes()

    eventually(lambda: sum(b"numpy" in of(pid, "maps") for pid in workers()) == 2)
    # A terminal sends it to every process. The workers get it first, so their parent cannot
    # end them before they would have complained.
    for pid in workers():
        os.kill(pid, signal.SIGINT)
    eventually(lambda: len(workers()) < 2 or all(b"llvmlite" in of(p, "maps") for p in workers()))
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1]
    assert "Traceback" not in errors
    assert process.returncode == 130


def test_the_draft_of_a_killed_pack_goes_when_it_is_repeated(cli, tmp_path, monkeypatch):
    (out := tmp_path / "out").mkdir()
    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", lambda *args: None)
        killed.setattr(Path, "unlink", lambda *args, **more: None)
        cli("pack sample-cloned --out", out / "a.corrigo")
    assert [".part" in path.name for path in out.iterdir()] == [True]
    cli("pack sample-cloned --out", out / "a.corrigo")
    assert [path.name for path in out.iterdir()] == ["a.corrigo"]
