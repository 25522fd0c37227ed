import csv
import json
import sys

import av
import minari
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import torch

import corrigo
from corrigo.drivers.policy import NetworkPolicy
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.training.supervised import new_module
from corrigo.run.control import Intervention
from corrigo.run.loop import Run, recorded
from corrigo.store.learners.config import config_for
from corrigo.world.vehicles.car import Car
from tests.helpers import SAMPLE, Steady, advance


@pytest.fixture
def eventful(home, circuit):
    """Steering that is taken over, with a crash, a rewind and a put-back."""
    drivers = {"policy": Steady(0, 1), "teacher": Steady(0.25, 0), "teacher_name": "person"}
    run = Run(circuit, circuit.at_rest(0, 0), Intervention(), **drivers)
    with recorded(run, home.recordings, run.header("correct")) as path:
        while not advance(run, 1):
            pass
        for jump in (lambda: None, run.rewind, run.put_back):
            jump()
            advance(run, 10)
    return path


def test_the_csv_holds_the_labels_that_are_trained_on(cli, eventful, tmp_path):
    out = tmp_path / "ticks.csv"
    assert [cli("export csv", eventful, "--out", out).status for _ in range(2)] == [0, 2]
    rows, arrays = (
        list(csv.DictReader(out.read_text().splitlines())),
        corrigo.load_recording(eventful),
    )
    labels = [
        [float(row[f"label_{axis}"] or "nan") for axis in ("steering", "throttle")] for row in rows
    ]
    assert np.array_equal(labels, arrays.labels, equal_nan=True)
    assert [int(row["episode"]) for row in rows] == arrays.episodes.tolist()
    assert [row["failure"] for row in rows].index("crash") == len(rows) - 31
    assert (rows[0]["control_steering"], rows[0]["control_throttle"]) == ("1.0", "0.0")


@pytest.mark.parametrize("sensor", ["rays", "camera"])
def test_minari_loads_the_episodes_back_exactly(cli, eventful, tmp_path, monkeypatch, sensor):
    command = f"export minari --sensor {sensor} --out", tmp_path / "sets", eventful
    assert [cli(*command).status for _ in range(2)] == [0, 2]
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    episodes = list(minari.load_dataset("corrigo/recordings-v0"))
    arrays = corrigo.load_recording(eventful, sensor=sensor)

    def seen(observations):
        return observations["image"] if sensor == "camera" else observations

    env = minari.load_dataset("corrigo/recordings-v0").recover_environment()
    assert np.array_equal(seen(env.reset(seed=0)[0]), seen(arrays.observations)[0])
    assert [bool(e.terminations[-1]) for e in episodes] == [True, False, False, False]
    for ours, theirs in (
        (seen(arrays.observations), [seen(e.observations)[:-1] for e in episodes]),
        (arrays.actions.astype("f"), [e.actions for e in episodes]),
        (arrays.labels, [e.infos["label"][:-1] for e in episodes]),
        (arrays.control, [e.infos["control"][:-1] for e in episodes]),
    ):
        assert np.array_equal(ours, np.concatenate(theirs), equal_nan=True)


def test_a_lerobot_dataset_has_each_tick_with_its_label_its_control_and_its_picture(
    cli, eventful, tmp_path
):
    command = "export lerobot --video --out", (out := tmp_path / "set"), eventful, SAMPLE
    assert [cli(*command).status for _ in range(2)] == [0, 2]
    info = json.loads((out / "meta/info.json").read_text())
    episodes, rows = (pd.read_parquet(out / name) for name in ("meta/episodes", "data"))
    arrays = [corrigo.load_recording(path) for path in (eventful, SAMPLE)]
    rows["seen"] = rows.filter(like="observation").apply(lambda row: np.hstack([*row]), axis=1)
    for column, name in (("seen", "observations"), ("action", "actions"), ("label", "labels")):
        ours = np.concatenate([getattr(each, name) for each in arrays]).astype("f")
        assert np.array_equal(np.stack(rows[column]), ours, equal_nan=True)
    assert rows["intervention"].tolist() == [any(x) for each in arrays for x in each.control]
    assert (info["total_episodes"], info["total_frames"]) == (5, len(rows))
    assert episodes["length"].tolist() == rows.groupby("episode_index").size().tolist()
    assert (
        episodes["dataset_from_index"].tolist() == rows["index"][rows["frame_index"] == 0].tolist()
    )
    assert set(info["features"]) == set(json.loads((out / "meta/stats.json").read_text()))

    key = "observation.images.camera"
    with av.open(
        out / info["video_path"].format(video_key=key, chunk_index=0, file_index=0)
    ) as film:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in film.decode()], float)
    pictures = corrigo.load_recording(eventful, sensor="camera64").observations["image"]
    assert np.abs(frames - pictures).mean((1, 2, 3)).max() < 2
    assert episodes[f"videos/{key}/to_timestamp"][3] == pytest.approx(len(frames) / 30)


def test_each_export_of_driving_among_traffic_has_the_inputs_for_other_vehicles(
    cli, tmp_path, monkeypatch
):
    path = cli("record --teacher expert --track oval --traffic 3 --laps 1 --json").json["path"]
    wanted = corrigo.load_recording(path, traffic=True).observations[:, -8:]
    assert wanted.any()
    for command, out in (("csv --observations", "a.csv"), ("minari", "b"), ("lerobot", "c")):
        assert cli(f"export {command} --out", tmp_path / out, path).status == 0
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "b"))
    for found in (
        pd.read_csv(tmp_path / "a.csv").filter(like="obs_").to_numpy(),
        minari.load_dataset("corrigo/recordings-v0")[0].observations[:-1],
        np.stack(pd.read_parquet(tmp_path / "c" / "data")["observation.state"]),
    ):
        assert np.allclose(found[:, -8:], wanted, atol=1e-5)


def test_a_lerobot_export_that_fails_leaves_nothing(cli, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (out := tmp_path / "sets" / "set").mkdir(parents=True)
    assert "different vehicles" in cli("export lerobot sample-quad sample-cloned --out", out).err
    with monkeypatch.context() as patch:
        patch.setattr("pyarrow.parquet.write_table", full)
        assert "No space" in cli("export lerobot sample-cloned --out", out).err
    assert [*out.parent.rglob("*")] == [out]
    assert cli("export lerobot sample-cloned --out", out).status == 0


@pytest.mark.parametrize("loss", ["nll", "mse"])
@pytest.mark.parametrize(
    ("sensor", "model"),
    [
        ("rays", "mlp"),
        ("rays", "linear"),
        ("camera", "cnn"),
        ("camera", "mlp"),
        ("camera", "linear"),
    ],
)
def test_each_shipped_graph_gives_the_actions_of_the_torch_module(eventful, sensor, model, loss):
    config, seen = (
        config_for(Car(), sensor, model, loss),
        corrigo.load_recording(eventful, sensor=sensor).observations,
    )
    module = new_module(config, 0)
    module.scale_to(Dataset([Trajectory(eventful, config)]).samples().seen)
    for weight in module.parameters():
        weight.data *= 2
    inputs = config.sensor.model_inputs(seen)
    (actions,) = onnxruntime.InferenceSession(NetworkPolicy(config, module.weights()).onnx).run(
        None, inputs
    )
    assert actions == pytest.approx(module(*map(torch.tensor, inputs.values())).detach(), abs=1e-4)
    assert actions.std() > 0.01


@pytest.mark.parametrize("dataset", ["mydata", "group/fine-v0"])
def test_a_failed_export_leaves_the_minari_folder_as_it_was(cli, tmp_path, monkeypatch, dataset):
    def full(*args):
        raise OSError(28, "No space left on device")

    (sets := tmp_path / "sets").mkdir()
    monkeypatch.setattr("minari.dataset._storages.hdf5_storage.HDF5Storage.update_episodes", full)
    failed = cli(f"export minari sample.jsonl --dataset {dataset} --out", sets)
    assert ("NAME-v0" if dataset == "mydata" else "No space") in failed.err
    assert (failed.status, list(sets.iterdir())) == (2, [])


def test_files_of_one_name_from_two_folders_are_two_recordings_in_the_csv(cli, eventful, tmp_path):
    cli("export csv", SAMPLE, eventful.rename(tmp_path / SAMPLE.name), "--out", tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert {row["recording"] for row in rows} == {"sample", "sample_2"}


def test_an_exported_learner_gives_the_policys_own_actions(cli, tmp_path):
    path = cli("export onnx sample-cloned --json --out", tmp_path / "a.onnx").json["path"]
    seen, policy = corrigo.load_recording(SAMPLE).observations, corrigo.load_policy("sample-cloned")
    (actions,) = onnxruntime.InferenceSession(path).run(None, {"observation": seen})
    assert actions == pytest.approx(np.array([*map(policy, seen)]), abs=1e-5)


def test_a_missing_package_names_the_command_that_installs_it(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "corrigo.interop.minari", raising=False)
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert 'pip install ".[minari]"' in cli("export minari sample.jsonl").err


def test_minari_takes_a_pack_and_tells_each_episodes_round(cli, tmp_path, monkeypatch):
    cli("pack sample-corrected --out", pack := tmp_path / "pip.corrigo")
    assert cli("export minari --dataset pip-v0 --out", tmp_path / "sets", pack).status == 0
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    dataset = minari.load_dataset("pip-v0")
    facts = list(dataset.storage.get_episode_metadata(dataset.episode_indices))
    assert {each["round"] for each in facts} == {1, 2, 3, 4, 5}
    assert [(each["mode"], each["teacher"]) for each in (facts[0], facts[-1])] == [
        ("record", "keys"),
        ("correct", "keys"),
    ]
    assert np.isfinite(dataset[len(facts) - 1].infos["policy"][:-1]).all()
