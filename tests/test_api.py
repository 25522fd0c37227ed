import pytest
import torch
from msgspec.structs import replace
from onnxruntime import InferenceSession
from torch import nn

import corrigo
from corrigo.learn.training.export import export_graph
from corrigo.learn.training.graph_module import GraphModule
from corrigo.learn.training.models import PolicyModule
from corrigo.store.learners.config import config_for
from corrigo.world.vehicles.car import Car
from tests.helpers import ROOT


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, tmp_path):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_a_function_is_examined_and_teaches_from_the_command_line(cli, tmp_path):
    (tmp_path / "wall_hugger.py").write_text(
        "def drive(seen):\n    return seen[4] - seen[14], 8 - seen[19]"
    )
    from wall_hugger import drive

    score = corrigo.examine(drive, "oval", laps=1)
    assert (
        cli("eval wall_hugger:drive --track oval --laps 1 --json").json["mean_lap_s"]
        == score.mean_lap_s
    )
    options = "--track oval --rounds 1 --round-seconds 5 --exam-laps 0 --json"
    assert cli(f"teach x --teacher wall_hugger:drive {options}").json["rounds"][0]["labels"] == 150
    assert "no attribute 'dirve'" in cli("eval wall_hugger:dirve").err


@pytest.mark.parametrize("action", [None, 0.5, (1, 2, 3), (float("nan"), 0), "left"])
def test_a_function_that_gives_no_action_is_told_so(action):
    with pytest.raises(corrigo.UserError, match="two numbers"):
        corrigo.examine(lambda _: action, laps=1)


def module(width=16):
    return nn.Sequential(nn.Linear(28, width), nn.LayerNorm(width), nn.GELU(), nn.Linear(width, 2))


@pytest.mark.slow
def test_a_learner_with_its_own_module_does_all_that_a_built_in_one_does(cli, tmp_path, hasty):
    taught = corrigo.teach("x", track="oval", rounds=1, round_seconds=20, module=module())
    seen = corrigo.load_recording("sample.jsonl").observations[100]
    assert corrigo.load_policy("x", module=module())(seen) == taught(seen)
    with pytest.raises(corrigo.UserError, match="not the kind"):
        corrigo.load_policy("x", module=module(8))

    # From here on there is no module, only its graph.
    assert cli("teach x --rounds 3 --round-seconds 20 --exam-laps 1").status == 0
    assert cli("eval x --laps 2 --max-failures-per-lap 1").status == 0
    for line in ("pack x", "unpack x.corrigo --name y", "export onnx y"):
        assert cli(line).status == 0
    (exported,) = InferenceSession(tmp_path / "y.onnx").run(None, {"observation": seen[None]})
    assert exported[0] == pytest.approx(corrigo.load_policy("x")(seen))
    for method in ("ask", "gail --round-steps 2000"):
        rounds = 4 if method == "ask" else 5
        line = f"teach x --method {method} --rounds {rounds} --round-seconds 2 --exam-laps 0"
        assert cli(line).status == 0
    assert str(ROOT).encode() not in (tmp_path / "y.onnx").read_bytes()


class Looker(nn.Module):
    def __init__(self):
        super().__init__()
        layers = (
            nn.Conv2d(3, 4, 3, 2, 1),
            nn.BatchNorm2d(4),
            nn.ELU(),
            nn.MaxPool2d(4),
            nn.Flatten(),
        )
        self.eye, self.head = nn.Sequential(*layers), nn.Linear(67, 2)

    def forward(self, picture, feel):
        return self.head(torch.cat([self.eye(picture), feel], 1)).tanh()


def test_a_module_rebuilt_from_its_graph_is_the_same_function_with_the_same_keys():
    own, config = Looker().eval(), replace(config_for(Car(), "camera"), model="own", loss="mse")
    rebuilt = GraphModule(export_graph(PolicyModule(config, own)))
    inputs = torch.randn(5, 3, 32, 32), torch.randn(5, 3)
    assert torch.allclose(rebuilt(*inputs), own(*inputs), atol=1e-5)
    assert rebuilt.state_dict().keys() == own.state_dict().keys()
    assert sum(p.requires_grad for p in rebuilt.parameters()) == len(list(own.parameters()))


def test_a_module_of_the_wrong_shape_is_refused_before_anything_is_made(home):
    for wrong, cause in (
        (nn.Linear(5, 2), r"must take \(n, 28\)"),
        (nn.Linear(28, 3), "shape .n, 2."),
    ):
        with pytest.raises(corrigo.UserError, match=cause):
            corrigo.teach("x", module=wrong)
    assert not home.root.exists()
