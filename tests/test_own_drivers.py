import json
import random

import numpy as np
import onnx
import pytest
import torch

import corrigo
from corrigo.drivers.own import FunctionPolicy
from corrigo.run.exam import alone
from corrigo.run.prediction import PredictedRollout
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named, stores
from corrigo.store.recording import Recording
from corrigo.world.vehicles.car import Car
from tests.helpers import advance, linear_onnx


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, tmp_path):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)


class Counter:
    """It drives into the wall, and notes how many ticks it has seen since each reset."""

    def __init__(self):
        self.stretches = []

    def reset(self):
        self.stretches.append(0)

    def __call__(self, observation):
        self.stretches[-1] += 1
        return 1, 1


def test_a_driver_is_reset_at_each_respawn_and_rewind_and_looking_ahead_leaves_it_alone(oval):
    run = alone(
        FunctionPolicy(config_for(oval.vehicle), driver := Counter()), oval, oval.at_rest(0, 0)
    )
    run.prediction = PredictedRollout(oval)
    advance(run, 10)
    assert (driver.stretches, run.prediction.failure) == ([10], "crash")
    run.rewind()
    failures = advance(run, 200)
    assert (len(driver.stretches), sum(driver.stretches)) == (2 + len(failures), 210)
    assert failures


def test_each_lap_of_an_exam_begins_with_an_empty_memory():
    score = corrigo.examine(driver := Counter(), "oval", laps=3)
    assert len(driver.stretches) == 3 + score.failures


def test_a_function_whose_memory_cannot_be_copied_is_never_driven_ahead(oval):
    calls = []

    def drive(observation):
        calls.append(1)
        return 0, 1

    drive.reset = calls.clear
    run = alone(FunctionPolicy(config_for(oval.vehicle), drive), oval, oval.at_rest(0, 0))
    run.prediction = PredictedRollout(oval)
    advance(run, 20)
    assert len(calls) == 20


@pytest.mark.parametrize("method", ["dagger", "takeover", "drill"])
def test_collect_gives_the_recordings_arrays_and_keeps_its_tags(method):
    arrays = corrigo.collect(
        lambda _: (0.3, 1), "oval", method=method, teacher="keys", seconds=6, tags={"p": 1}
    )
    stored = [corrigo.load_recording(path) for path in arrays.paths]
    assert np.array_equal(arrays.labels, np.vstack([x.labels for x in stored]), equal_nan=True)
    assert (len(arrays.observations), stored[0].tags) == (180, {"p": "1"})
    assert (arrays.policy == (0.3, 1)).all()
    assert (~np.isnan(arrays.labels)).sum() > 30


def test_collect_shares_its_time_between_tracks_and_a_window_refuses_two():
    arrays = corrigo.collect(None, ["oval", "glacier"], teacher="expert", seconds=4)
    assert [Recording(path).track.name for path in arrays.paths] == ["oval", "glacier"]
    assert np.bincount(arrays.episodes).tolist() == [60, 60]
    for opens in (corrigo.collect, corrigo.watch, corrigo.race):
        with pytest.raises(corrigo.UserError, match="one track at a time"):
            opens("sample-cloned", ["oval", "glacier"])


@pytest.mark.parametrize("draw", [random.random, np.random.rand, lambda: float(torch.rand(()))])
def test_a_function_that_samples_follows_the_seed_and_leaves_its_owners_generators_alone(draw):
    def drive(seen):
        return 1.5 * (seen[4] - seen[14]) + draw() - 0.5, 20 * draw() - seen[19]

    def after_seeding(work):
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(len(scores))
        scores.append(work())
        return draw()

    scores = []
    after_seeding(lambda: corrigo.examine(drive, "oval", laps=1))
    next_draw = after_seeding(lambda: corrigo.examine(drive, "oval", laps=1))
    assert scores.pop() == scores[0]
    assert after_seeding(lambda: None) == next_draw


@pytest.mark.parametrize("batch", [["n"], [1], []])
def test_an_onnx_file_drives_whatever_its_batch_axis(cli, tmp_path, batch):
    (tmp_path / "Mine.ONNX").write_bytes(linear_onnx(batch=batch))
    score = cli("eval Mine.ONNX --track oval --laps 2 --json").json
    assert (score["failures_per_lap"], score["name"]) == (0, "Mine.ONNX")


class Centred(torch.nn.Linear):
    def forward(self, seen):
        return super().forward(seen - seen.mean(0))


class Noisy(torch.nn.Linear):
    def forward(self, seen):
        return super().forward(seen) + torch.randn(len(seen), 2)


class SeldomRandom(torch.nn.Linear):
    def forward(self, seen):
        return super().forward(seen) * (torch.rand(len(seen), 1) > 1e-6)


@pytest.mark.parametrize("kind", [torch.nn.Linear, Centred, Noisy, SeldomRandom])
def test_only_a_module_whose_rows_are_independent_drives_many_runs_at_once(kind):
    torch.manual_seed(0)
    policy = FunctionPolicy(config_for(Car()), kind(28, 2))
    assert policy.takes_batches == (kind is torch.nn.Linear)


def test_a_pack_is_examined_without_a_trace_and_taught_further_once(cli, home, hasty):
    cli("pack sample-cloned --out a.corrigo")
    ours, theirs = (cli(f"eval {x} --laps 2 --json").json for x in ("sample-cloned", "a.corrigo"))
    assert (ours["race_time_s"], stores(home)) == (theirs["race_time_s"], [])
    for rounds in (2, 3):
        assert cli(f"teach a.corrigo --rounds {rounds} --round-seconds 2 --exam-laps 0").status == 0
    assert [len(store.read().rounds) for store in stores(home)] == [3]


def test_a_vehicle_file_reaches_the_recordings_the_learner_and_the_export(
    cli, home, tmp_path, hasty
):
    text = "Top_Speed_MPS = 12\n[Rays]\ncount = 8\nfield_of_view_deg = 140\n"
    (tmp_path / "kart.toml").write_text(text, "utf-8-sig")
    cli("teach k --vehicle kart.toml --track oval --rounds 1 --round-seconds 10 --exam-laps 0")
    path = named(home, "k").recording_paths()[0]
    assert max(tick.state.speed for tick in Recording(path).ticks()) < 12.1
    assert corrigo.load_recording(path).observations.shape[1] == 8 + 9
    assert cli("replay", path).status == cli("export onnx k").status == 0
    props = {each.key: json.loads(each.value) for each in onnx.load("k.onnx").metadata_props}
    assert props["ray_angles_deg"] == [70, 50, 30, 10, -10, -30, -50, -70]
    assert props["inputs"]["observation"][8] == "forward_speed_mps"
    assert cli("eval k.onnx --track oval --laps 1 --json").json["standard_vehicle"] is False
    assert "other rays" in cli("eval sample-cloned --vehicle kart.toml").err
    (tmp_path / "kart.toml").write_text("top_speed_mps = 13")
    assert "another vehicle" in cli("teach k --vehicle kart.toml --rounds 2").err
    (tmp_path / "kart.toml").write_text("top_sped = 13")
    assert "no such key as 'top_sped'" in cli("eval expert --vehicle kart.toml").err
