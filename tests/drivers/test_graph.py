import hashlib

import numpy as np
import onnx
import pytest
from msgspec.structs import replace
from onnx import helper

import corrigo
from corrigo.drivers.graph import read_graph
from corrigo.errors import UserError
from corrigo.store.learners.pack import pack
from corrigo.store.learners.roster import named
from corrigo.store.recording import Recording
from tests.helpers import FIXTURES


def graph_of(*nodes, tensors=()):
    seen, action = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, size])
        for name, size in (("observation", 28), ("action", 2))
    )
    return helper.make_model(helper.make_graph(nodes, "g", [seen], [action], tensors))


def tensor_in_another_file():
    tensor = onnx.numpy_helper.from_array(np.zeros((28, 2), "f"), "w")
    onnx.external_data_helper.set_external_data(tensor, "settings.json")
    tensor.ClearField("raw_data")
    return tensor


MULTIPLY = helper.make_node("MatMul", ["observation", "w"], ["action"])
UNSAFE = {
    "other files": graph_of(MULTIPLY, tensors=[tensor_in_another_file()]),
    "its data in other files": graph_of(
        helper.make_node("Constant", [], ["w"], value=tensor_in_another_file()), MULTIPLY
    ),
    "EPContext is not plain": graph_of(
        helper.make_node("EPContext", ["observation"], ["action"], domain="com.microsoft")
    ),
    "Loop is not plain": graph_of(
        helper.make_node("Loop", ["", ""], ["action"], body=graph_of(MULTIPLY).graph)
    ),
}


@pytest.mark.parametrize("cause", UNSAFE)
def test_a_pack_whose_graph_could_reach_files_or_run_code_never_drives(cli, home, tmp_path, cause):
    named(home, "sample-cloned").copy_to(store := named(home, "theirs"))
    store.graph_path.write_bytes(data := UNSAFE[cause].SerializeToString())
    checksum = hashlib.sha256(data).hexdigest()
    store.change(lambda x: replace(x, config=replace(x.config, model="own"), graph_sha256=checksum))
    pack(store, tmp_path / "theirs.corrigo")
    cli("unpack --name opened", tmp_path / "theirs.corrigo")
    for command in ("eval opened", "teach opened --rounds 2", "train opened sample.jsonl"):
        outcome = cli(command)
        assert (outcome.status, cause in outcome.err) == (2, True)


def test_only_the_nodes_and_tensors_of_a_graph_are_kept():
    model = graph_of(MULTIPLY)
    helper.set_model_props(model, {"ort_config": "{}"})
    model.functions.append(helper.make_function("", "MatMul", [], [], [], []))
    kept = read_graph(model.SerializeToString())
    assert (len(kept.metadata_props), len(kept.functions), len(kept.graph.node)) == (0, 0, 1)
    with pytest.raises(UserError, match="damaged"):
        read_graph(b"\xff" * 20)


@pytest.mark.parametrize("name", ["mlp-nll", "cnn-nll"])
def test_a_python_without_onnxruntime_gives_the_same_actions(name, monkeypatch):
    def actions():
        policy = corrigo.load_policy(name, home=FIXTURES / "format-2")
        recording = Recording(FIXTURES / "format-2" / "recordings" / "bends.jsonl")
        return [policy.on(recording.track).act(tick.state) for tick in recording.ticks()][::20]

    usual = np.array(actions())
    monkeypatch.setattr("corrigo.drivers.runtime.find_spec", lambda name: None)
    assert np.array(actions()) == pytest.approx(usual, abs=1e-4)
