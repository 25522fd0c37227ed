"""Each short cut that was taken for speed gives the result of the long way."""

import os
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.lab.pool import usable_cores
from corrigo.learn.data import contents
from corrigo.store.lines import Erased
from corrigo.store.recording import Recording
from corrigo.world.state import quantize
from tests.helpers import SAMPLE


@given(st.floats(-1e9, 1e9) | st.integers(-99, 99).map(lambda n: (n + 0.5) / 1e5))
def test_quantize_rounds_as_round_does(value):
    assert repr(quantize(value)) == repr(round(value * 1e5) / 1e5)


def test_an_exam_on_two_cores_gives_the_score_of_one(cli, monkeypatch):
    monkeypatch.setattr("corrigo.api.drivers.LONG_EXAM_M", 0)
    monkeypatch.setattr("corrigo.run.exam.LAPS_AT_ONCE", 2)
    line = "eval sample-cloned --track slalom --track oval --laps 3 --json --jobs"
    one, two = (cli(line, jobs).json | {"wall_seconds": 0} for jobs in (1, 2))
    assert one == two
    assert one["crashes"] > 0


def test_list_reads_a_recording_again_only_when_it_or_its_erasures_change(cli, home, monkeypatch):
    def labels():
        return [row["labels"] for row in cli("list --json").json["recordings"]]

    home.recordings.mkdir(parents=True)
    path = shutil.copyfile(SAMPLE, home.recordings / "lap.jsonl")
    (whole,) = labels()
    with monkeypatch.context() as patch:
        patch.setattr(contents, "Recording", pytest.fail)
        assert labels() == [whole]
    Recording(path).erase_later(Erased(100, 130))
    assert labels() == [whole - 30]
    (home.recordings / contents.CACHE).write_text("{")
    assert labels() == [whole - 30]
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:80]))
    assert labels()[0] < 80


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can hold a process to a core.")
def test_a_process_that_is_held_to_one_core_counts_one():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)
