import csv
import sys

import minari
import numpy as np
import onnxruntime
import pytest

import corrigo
from corrigo.drivers.policy import Policy, random_weights
from corrigo.interop.onnx import write_onnx
from corrigo.run.control import Takeover
from corrigo.run.loop import Run, recorded
from corrigo.store.design import design_for
from corrigo.world.car import Car
from corrigo.world.sensors import unpacked
from tests.helpers import SAMPLE, Steady, advance


@pytest.fixture
def eventful(home, circuit):
    """Steering that is taken over, with a crash, a rewind and a put-back."""
    drivers = {"policy": Steady(0, 1), "teacher": Steady(0.25, 0), "teacher_name": "person"}
    run = Run(circuit, circuit.at_rest(0, 0), Takeover(), **drivers)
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

    assert [bool(e.terminations[-1]) for e in episodes] == [True, False, False, False]
    for ours, theirs in (
        (seen(arrays.observations), [seen(e.observations)[:-1] for e in episodes]),
        (arrays.actions.astype("f"), [e.actions for e in episodes]),
        (arrays.labels, [e.infos["label"][:-1] for e in episodes]),
        (arrays.control, [e.infos["control"][:-1] for e in episodes]),
    ):
        assert np.array_equal(ours, np.concatenate(theirs), equal_nan=True)


@pytest.mark.parametrize("loss", ["nll", "mse"])
@pytest.mark.parametrize(
    ("sensor", "model"), [("rays", "mlp"), ("rays", "linear"), ("camera", "cnn"), ("camera", "mlp")]
)
def test_onnxruntime_gives_the_policys_own_actions(eventful, tmp_path, sensor, model, loss):
    design, rng = design_for(Car(), sensor, model, loss), np.random.default_rng(0)
    weights = random_weights(design, 0)
    for name in ("view_mean", "feel_mean", "view_spread", "feel_spread"):
        weights[name] = rng.uniform(1, 90 if sensor == "camera" else 2, weights[name].shape).astype(
            "f"
        )
    policy, seen = (
        Policy(design, weights),
        corrigo.load_recording(eventful, sensor=sensor).observations,
    )
    write_onnx(policy, tmp_path / "x.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "x.onnx")
    (actions,) = session.run(None, seen if sensor == "camera" else {"observation": seen})
    assert actions == pytest.approx(
        np.array(policy.actions(unpacked(design.sensor, seen))), abs=2e-4
    )


def test_a_shipped_learner_exports_and_a_missing_package_names_its_command(
    cli, tmp_path, monkeypatch
):
    path = cli("export onnx sample-cloned --json --out", tmp_path / "a.onnx").json["path"]
    seen, policy = corrigo.load_recording(SAMPLE).observations, corrigo.load_policy("sample-cloned")
    (actions,) = onnxruntime.InferenceSession(path).run(None, {"observation": seen})
    assert actions == pytest.approx(np.array([*map(policy, seen)]), abs=2e-4)

    monkeypatch.delitem(sys.modules, "corrigo.interop.onnx")
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert 'pip install ".[onnx]"' in cli("export onnx sample-cloned").err
