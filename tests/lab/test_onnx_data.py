"""An ONNX file finds its own `.data` file under a new name, and never any other file."""

import onnx
import pytest

from corrigo.drivers.onnx_data import read_model
from corrigo.errors import UserError
from tests.helpers import linear_onnx


def split_onnx(speed, location="model.onnx.data"):
    """A graph and its weights, as torch writes them."""
    model, data = onnx.load_from_string(linear_onnx(speed=speed)), b""
    for tensor in model.graph.initializer:
        onnx.external_data_helper.set_external_data(
            tensor, location, len(data), len(tensor.raw_data)
        )
        data += tensor.raw_data
        tensor.ClearField("raw_data")
    return model.SerializeToString(), data


def lay_out(folder, pairs):
    """Each pair of names is one student's, whose model holds a speed of its place in the list."""
    for speed, names in enumerate(pairs):
        for name, data in zip(names, split_onnx(speed), strict=True):
            if name:
                (folder / name).write_bytes(data)


@pytest.mark.parametrize(
    "pairs",
    [
        [("final.onnx", "model.onnx.data")],
        [("model.onnx", "weights.data")],
        [("final.onnx", "weights.data")],
        [("a.onnx", "a.onnx.data"), ("b.onnx", "b.data"), ("c.onnx", "model.onnx.data")],
        [("model.onnx", "model.onnx.data"), ("model (1).onnx", "model.onnx (1).data")],
        [
            ("studenta_101_51_model.onnx", "studenta_101_52_model.onnx.data"),
            ("studentb_LATE_102_53_model-1.onnx", "studentb_LATE_102_54_model.onnx-2.data"),
        ],
    ],
)
def test_a_renamed_model_gets_its_own_weights(tmp_path, pairs):
    lay_out(tmp_path, pairs)
    for speed, (name, _) in enumerate(pairs):
        assert read_model(tmp_path / name) == linear_onnx(speed=speed)


@pytest.mark.parametrize(
    "pairs",
    [
        [("a.onnx", None), ("model.onnx", "model.onnx.data")],
        [("a.onnx", None), ("b.onnx", "model.onnx.data")],
        [("a.onnx", None), ("b.onnx", "b.onnx.data"), (None, "c.onnx.data")],
        [("studenta_101_51_model.onnx", None), (None, "studentb_102_52_model.onnx.data")],
    ],
)
def test_weights_that_may_be_another_students_are_never_taken(tmp_path, pairs):
    lay_out(tmp_path, pairs)
    with pytest.raises(UserError, match="weights are in another file"):
        read_model(tmp_path / pairs[0][0])


@pytest.mark.parametrize("location", ["../secret.data", "{}/secret.data", "secret.txt"])
def test_a_model_cannot_read_a_file_by_naming_it(tmp_path, location):
    graph, data = split_onnx(10, location.format(tmp_path))
    (folder := tmp_path / "in").mkdir()
    (folder / "thief.onnx").write_bytes(graph)
    for secret in (tmp_path / "secret.data", folder / "secret.txt"):
        secret.write_bytes(data)
    with pytest.raises(UserError, match="weights are in another file"):
        read_model(folder / "thief.onnx")


def test_eval_drives_a_renamed_pair_and_names_weights_that_are_cut_short(cli, tmp_path):
    graph, data = split_onnx(10)
    (model := tmp_path / "final.onnx").write_bytes(graph)
    (tmp_path / "final.onnx.data").write_bytes(data)
    assert cli("eval --track oval --laps 1 --json", model).json["failures_per_lap"] == 0
    (tmp_path / "final.onnx.data").write_bytes(data[:-4])
    assert "cut short" in cli("eval", model).err


def test_a_model_that_was_renamed_over_an_older_one_does_not_get_the_older_weights(tmp_path):
    lay_out(tmp_path, [("final.onnx", "final.onnx.data"), ("final.onnx", "model.onnx.data")])
    with pytest.raises(UserError, match=r"final\.onnx\.data or in model\.onnx\.data"):
        read_model(tmp_path / "final.onnx")
