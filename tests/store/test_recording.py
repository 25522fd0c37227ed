import errno
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.errors import UserError
from corrigo.run.replay import check
from corrigo.store.lines import Tick
from corrigo.store.recording import Recorder, Recording
from corrigo.world.state import State
from tests.helpers import ROOT, SAMPLE, rewrite

HEADER = Recording(SAMPLE).header
SHORT = b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[:12])

units = st.floats(-1, 1)
pairs = st.tuples(units, units)
states = st.builds(State, *[st.floats(-900, 900)] * 6, pairs, units, *[st.integers(0, 2**40)] * 2)
shares = st.tuples(st.floats(0, 1), st.floats(0, 1))
ticks = st.builds(Tick, states, pairs, shares, st.none() | pairs, st.none() | pairs, st.booleans())


@given(st.lists(ticks, max_size=5))
def test_what_is_written_is_read_back_exactly(tmp_path_factory, lines):
    recorder = Recorder(tmp_path_factory.mktemp("r"), HEADER)
    for line in lines:
        recorder.write(line)
    recorder.close()
    recording = Recording(recorder.path)
    assert (recording.header, list(recording.read_on())) == (HEADER, lines)


@given(st.integers(SHORT.index(b"\n") + 1, len(SHORT)))
def test_a_file_cut_anywhere_keeps_its_whole_lines_and_can_be_read_on(tmp_path_factory, cut):
    path = tmp_path_factory.mktemp("r") / "cut.jsonl"
    path.write_bytes(SHORT[:cut])
    recording = Recording(path)
    first = list(recording.ticks())
    assert len(first) == SHORT[: cut + 1].count(b"\n") - 1
    path.write_bytes(SHORT)
    assert first + list(recording.ticks()) == list(Recording(path).ticks())


@given(st.integers(0, len(SHORT) - 1), st.binary(min_size=1, max_size=3))
def test_any_damage_gives_lines_or_a_clear_error(tmp_path_factory, at, junk):
    path = tmp_path_factory.mktemp("r") / "bad.jsonl"
    path.write_bytes(SHORT[:at] + junk + SHORT[at + 1 :])
    try:
        outcome = str(check(Recording(path)).ticks)
    except UserError as error:
        outcome = str(error)
    assert outcome in ("10", "11") or "bad.jsonl" in outcome


def test_a_recording_saved_by_a_windows_editor_reads_the_same(tmp_path):
    path = tmp_path / "edited.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + SHORT.replace(b"\n", b"\r\n\r\n"))
    assert list(Recording(path).ticks()) == list(Recording(SAMPLE).ticks())[:11]


def test_damage_in_the_middle_names_its_line(tmp_path):
    path = rewrite(SAMPLE, tmp_path / "bad.jsonl", lambda lines: lines[6].update(action=[7, 0]))
    with pytest.raises(UserError, match=r"bad.jsonl, line 7.*action, entry 1"):
        list(Recording(path).read_on())


def test_two_recorders_in_the_same_second_get_two_files(tmp_path):
    recorders = [Recorder(tmp_path, HEADER) for _ in range(3)]
    for recorder in recorders:
        recorder.close()
    assert len(list(tmp_path.iterdir())) == 3


def test_a_full_disk_leaves_the_ticks_so_far_readable(tmp_path):
    class NearlyFull:
        def __init__(self, file):
            self.file, self.room, self.close = file, 1000, file.close

        def write(self, data):
            if not self.room:
                raise OSError(errno.ENOSPC, "No space left on device")
            written = self.file.write(data[: self.room])
            self.room -= written
            return written

    recorder, kept = Recorder(tmp_path, HEADER), []
    recorder._file = NearlyFull(recorder._file)

    def fill():
        for tick in Recording(SAMPLE).ticks():
            recorder.write(tick)
            kept.append(tick)

    with pytest.raises(OSError, match="No space"):
        fill()
    assert list(Recording(recorder.path).ticks()) == kept != []


def test_a_recorder_killed_mid_lap_loses_nothing_that_was_driven(tmp_path):
    script = """
import sys, time, pathlib
from corrigo.drivers.teachers import teacher_for
from corrigo.run.exam import alone
from corrigo.run.loop import recorded
from corrigo.api.choices import WorldChoice, Home
world = WorldChoice(Home(pathlib.Path()), "oval").worlds()[0]
run = alone(teacher_for("keys"), world, world.at_rest(0, 0))
with recorded(run, pathlib.Path(sys.argv[1]), run.header("record")):
    while True:
        run.tick()
        print(run.ticks, flush=True)
        time.sleep(0.002)
"""
    command = [sys.executable, "-c", script, str(tmp_path)]
    with subprocess.Popen(command, cwd=ROOT / "game", stdout=subprocess.PIPE) as process:
        while int(process.stdout.readline()) < 100:
            pass
        time.sleep(0.05)
        process.kill()
        driven = max(map(int, process.stdout.read().split()), default=100)
    found = check(Recording(next(tmp_path.iterdir())))
    assert found.matches
    assert found.ticks >= driven >= 100
