import re

import pytest
import torch

import corrigo
from tests.helpers import ROOT

EXAMPLES = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.S
)


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, tmp_path):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_the_manuals_examples_run_and_their_own_checks_hold(tmp_path):
    assert len(EXAMPLES) >= 5
    for example in EXAMPLES:
        if name := re.match(r"# (\w+\.py)\n", example):
            (tmp_path / name[1]).write_text(example)
        exec(example, names := {})
        for test in (value for key, value in names.items() if key.startswith("test_")):
            test()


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


def test_a_learner_with_its_own_module_is_reloaded_with_it_and_refused_without(cli):
    def module(width=16):
        return torch.nn.Sequential(
            torch.nn.Linear(28, width), torch.nn.Tanh(), torch.nn.Linear(width, 2)
        )

    taught = corrigo.teach("x", track="oval", rounds=1, round_seconds=20, module=module())
    seen = corrigo.load_recording("sample.jsonl").observations[100]
    assert corrigo.load_policy("x", module=module())(seen) == taught(seen)
    assert "your own torch module" in cli("eval x").err
    with pytest.raises(corrigo.UserError, match="not the kind"):
        corrigo.load_policy("x", module=module(8))
