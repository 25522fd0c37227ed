"""Each short cut that was taken for speed gives the result of the long way."""

import os
import shutil
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.drivers.teachers import Expert
from corrigo.lab.pool import usable_cores
from corrigo.learn.data import contents
from corrigo.names import VEHICLES
from corrigo.run.exam import alone
from corrigo.run.solo import Solos, Until
from corrigo.store.lines import Erased
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from corrigo.tracks.terrain import CAVE, ROAD
from corrigo.world.batch import Batch
from corrigo.world.chance import HASHED_FROM
from corrigo.world.physics import World, world_of
from corrigo.world.vehicles.car import Car
from tests.helpers import SAMPLE, Steady, advance


@pytest.mark.parametrize("terrain", [ROAD, CAVE], ids=["roads", "caves"])
@pytest.mark.parametrize("first_seed", [0, HASHED_FROM])
def test_runs_on_several_tracks_in_one_batch_go_as_each_goes_alone(terrain, first_seed):
    class Reckless(Expert):
        def join(self, world, role, seed):
            return Steady(0.1, 0.9)

    vehicle = VEHICLES[terrain.key]()
    worlds = [World(load_track(f"wild:{i}:9", terrain), vehicle) for i in range(3)]
    starts = [(w, w.at_rest(w.track.length * 0.9, first_seed + i)) for i, w in enumerate(worlds)]
    for who, seconds in ((Expert(), 20), (Reckless(policy=object()), 10)):
        together = Solos(who, starts, Until(99, seconds)).finish()
        for i, ((world, start), (laps, lap)) in enumerate(
            zip(starts, together.laps(), strict=True)
        ):
            advance(run := alone(who, world, start), lap.ticks)
            assert (together.batch.state(i), laps) == (run.state, run.referee.laps)
            assert lap == run.referee.lap
    assert together.score.failures > 3


@given(st.integers(0, 2**53), st.integers(-3, 1000))
def test_compiled_code_draws_the_gusts_and_boulders_that_python_does(seed, lap):
    world = world_of(load_track("wild:1:9"), Car())
    state = world.at_rest((lap + 0.5) * world.track.length, seed)
    assert np.array_equal(Batch.of([(world, state)]).draws, Batch.of_one(world, state).draws)


@pytest.mark.parametrize("in_threads", [True, False], ids=["threads", "processes"])
def test_an_exam_on_two_cores_gives_the_score_of_one(cli, monkeypatch, in_threads):
    monkeypatch.setattr("corrigo.api.drivers.is_fast", lambda who: in_threads)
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
