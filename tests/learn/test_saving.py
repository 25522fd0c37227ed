"""A user's module is saved as it drives, or is refused with the true cause."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from torch import nn

import corrigo
from corrigo.learn.data.samples import Samples
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.training import supervised
from corrigo.learn.training.export import export_graph
from corrigo.learn.training.graph_module import GraphModule
from corrigo.learn.training.models import PolicyModule
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named
from corrigo.world.sensors.base import Observation
from corrigo.world.vehicles.car import Car
from tests.helpers import ROOT, slow_but

SEEN = corrigo.load_recording("sample.jsonl").observations[:300:10]


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, tmp_path, short_exams):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


class Rule(nn.Module):
    def __init__(self, top=10):
        super().__init__()
        self.top, self.gain = top, nn.Parameter(torch.tensor(1.5))

    def forward(self, seen):
        steering, throttle = self.gain * (seen[:, 4] - seen[:, 14]), self.top - seen[:, 19]
        return torch.stack([steering, throttle.clamp(-1, 1)], 1)


def lap_s(driver):
    return corrigo.examine(driver, "oval", laps=1).mean_lap_s


def test_each_round_drives_as_the_module_did_when_it_was_saved(cli, home):
    module, laps = Rule(), []
    for module.top, gain in ((10, 1.5), (16, 1.5), (16, 1.2)):
        module.gain.data.fill_(gain)
        corrigo.save_learner("mine", module.train(), track="career:orchard")
        laps.append(lap_s(module))
        assert module.training
    assert laps[:2] == pytest.approx([34, 22.3], abs=0.3)
    graphs = sorted(path.name for path in named(home, "mine").path.glob("*.onnx"))
    assert graphs == ["model.onnx", "round-2.onnx"]
    cli("pack mine")
    assert [lap_s(f"mine.corrigo@{n}") for n in (1, 2, 3)] == pytest.approx(laps, abs=0.05)
    assert cli("eval mine.corrigo@1 --laps 1 --json").json["tracks"][0]["name"] == "Orchard"


def test_a_plain_dense_network_is_saved_without_the_slow_exporter(monkeypatch):
    monkeypatch.delattr("corrigo.learn.training.export._exported")
    network = nn.Sequential(nn.BatchNorm1d(28), nn.Linear(28, 8), nn.ReLU(), nn.Linear(8, 2)).eval()
    seen = corrigo.load_recording("sample.jsonl").observations[100]
    wanted = network(torch.tensor(seen[None]))[0].clamp(-1, 1).tolist()
    assert corrigo.save_learner("x", network, track="oval")(seen) == pytest.approx(wanted, abs=1e-5)


def test_saving_again_after_a_kill_gives_one_round(home, monkeypatch):
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):  # noqa: PT012
        killed.setattr(LearnerTrainer, "examine", lambda *args: 1 / 0)
        corrigo.save_learner("mine", Rule(), track="oval")
    corrigo.save_learner("mine", Rule(), track="oval")
    assert [bool(each.exam) for each in named(home, "mine").read().rounds] == [True]


class Remembering(Rule):
    """It has an LSTM, and the action that it planned a tick ago."""

    memory_size = 10

    def __init__(self):
        super().__init__()
        self.cell = nn.LSTM(28, 4)

    def forward(self, seen, memory):
        hidden, cell = self.cell(seen[None] / 10, (memory[None, :, :4], memory[None, :, 4:8]))[1]
        planned = super().forward(seen) + hidden[0, :, :2] / 4
        return memory[:, 8:], torch.cat([hidden[0], cell[0], planned], 1)


class Sampling(Rule):
    """A mixture of two Gaussians."""

    def forward(self, seen):
        mean = super().forward(seen)
        odds = torch.ones_like(mean)
        side = torch.distributions.Categorical(odds).sample()[:, None] - 0.5
        return torch.distributions.Normal(mean + side / 4, 0.1).sample()


@pytest.mark.parametrize("kind", slow_but([Remembering, Sampling], Remembering))
def test_a_module_with_memory_or_that_samples_is_saved_packed_corrected_and_marked(cli, kind):
    module = kind()
    corrigo.save_learner("mine", module, track="oval")
    cli("pack mine --out in/mine.corrigo")
    cli("export onnx mine --out in/mine.onnx")
    marked = cli("mark in --track oval --laps 1 --jobs 1 --out marks --json").json["entries"]
    assert [row["mean_lap_s"] for row in marked] == [lap_s("mine")] * 2
    assert lap_s(module) == lap_s(module) == pytest.approx(lap_s("mine"), abs=1)
    first, again = (
        corrigo.collect("in/mine.corrigo", method="takeover", teacher="keys", seconds=2).policy
        for _ in range(2)
    )
    assert np.array_equal(first, again)
    if kind is Remembering:
        assert first[0].tolist() == [0, 0] != first[1].tolist()
        assert "only your own code can train it" in cli("teach mine --rounds 2").err


class ActorCritic(Rule):
    def forward(self, seen):
        return seen.sum(1, keepdim=True), super().forward(seen)


def test_the_action_among_a_modules_outputs_drives():
    policy = corrigo.save_learner("mine", ActorCritic(), track="oval")
    assert lap_s(ActorCritic()) == lap_s(Rule()) == pytest.approx(lap_s(policy), abs=0.05)


class Hoarding(Rule):
    last = 0

    def forward(self, seen):
        self.last = (self.last + super().forward(seen).detach().mean(0)) / 2
        return self.last + 0 * seen[:, :2]


class DrawingFromNumpy(Rule):
    def forward(self, seen):
        return super().forward(seen) + np.random.uniform(-0.2, 0.2)


class Branching(Rule):
    def forward(self, seen):
        return super().forward(seen) if seen[:, 19].max() < 8 else seen[:, :2] * 0


@pytest.mark.parametrize(
    ("kind", "cause"),
    [(Hoarding, "memory_size"), (DrawingFromNumpy, "numpy"), (Branching, "branches on a tensor")],
)
def test_a_module_that_no_graph_can_follow_is_refused_and_leaves_nothing(kind, cause, home, capfd):
    with pytest.raises(corrigo.UserError, match=cause):
        corrigo.save_learner("mine", kind(), track="oval")
    assert (home.root.exists(), capfd.readouterr().err) == (False, "")


@pytest.mark.slow
def test_teaching_on_with_a_changed_module_gives_it_a_graph_of_its_own(hasty):
    for rounds, activation in ((1, nn.Tanh()), (2, nn.ReLU())):
        module = nn.Sequential(nn.Linear(28, 8), activation, nn.Linear(8, 2))
        corrigo.teach("x", track="oval", rounds=rounds, round_seconds=2, module=module)
    stored, given = corrigo.load_policy("x@2"), corrigo.load_policy("x@2", module=module)
    assert [*map(stored, SEEN)] == [*map(given, SEEN)]


ACTIVATIONS = (
    "ReLU", "ReLU6", "LeakyReLU", "PReLU", "ELU", "CELU", "SELU", "GELU", "SiLU", "Mish",
    "Softplus", "Tanh", "Hardtanh", "Sigmoid", "Hardsigmoid", "Hardswish", "Softmax",
)  # fmt: skip


def test_each_activation_that_the_manual_lists_can_be_trained_further():
    class Each(nn.Module):
        def __init__(self):
            super().__init__()
            made = (nn.Softmax(1) if x == "Softmax" else getattr(nn, x)() for x in ACTIVATIONS)
            self.all, self.head = nn.ModuleList(made), nn.Linear(28 * len(ACTIVATIONS), 2)

        def forward(self, seen):
            return self.head(torch.cat([each(seen) for each in self.all], 1))

    own, config = Each(), replace(config_for(Car()), model="own", loss="mse")
    rebuilt, seen = GraphModule(export_graph(PolicyModule(config, own))), torch.randn(9, 28) * 4
    assert torch.allclose(rebuilt(seen), own(seen), atol=1e-4)
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert ", ".join(ACTIVATIONS) in " ".join(manual.replace(" and Softmax", ", Softmax").split())


def test_a_module_learns_the_same_whichever_way_its_weights_lie_in_memory():
    class Looker(nn.Module):
        def __init__(self):
            super().__init__()
            self.eye = nn.Conv2d(3, 2, 32)

        def forward(self, picture, feel):
            return self.eye(picture).flatten(1)

    lap, module = corrigo.load_recording("sample.jsonl", sensor="camera"), Looker()
    seen = Observation(np.moveaxis(lap.observations["image"], -1, 1), lap.observations["feel"])
    config = replace(config_for(Car(), "camera"), model="own", loss="mse")
    samples, short = Samples.of(seen, lap.labels), supervised.Hyperparameters(20, 16, 0.001)
    usual, other = (
        supervised.fit(config, samples, 0, hyper=short, own=module.to(memory_format=layout)).weights
        for layout in (torch.contiguous_format, torch.channels_last)
    )
    assert other["module/eye.weight"] == pytest.approx(usual["module/eye.weight"], abs=1e-4)
