"""The lecturer's page is followed, and gives the results that it talks about."""

import json
import os
import re
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

import pytest
import torch

import corrigo
from tests.helpers import ROOT
from tests.lab.test_compare import rows_in

MANUAL = (ROOT / "docs" / "lecturer.md").read_text("utf-8")


def manuals(command):
    return re.search(rf"corrigo ({command} [^`\n]+)", MANUAL)[1]


def test_the_starter_holds_no_solution_and_fails_its_tests(cli, tmp_path):
    cli("assignment", folder := tmp_path / "work")
    env = os.environ | {"PYTHONPATH": str(ROOT / "game")}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    said = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True).stdout
    assert "2 failed" in said
    assert "optimiser" not in "".join(path.read_text() for path in folder.glob("*.*"))


def test_a_half_written_assignment_is_finished_but_a_students_work_is_never_replaced(cli, tmp_path):
    cli("assignment", folder := tmp_path / "work")
    whole = {path: path.read_bytes() for path in folder.iterdir()}
    assert "there already" in cli("assignment", folder).err
    (folder / "dagger.ipynb").unlink()
    assert cli("assignment", folder).status == 0
    assert {path: path.read_bytes() for path in folder.iterdir()} == whole
    (folder / "dagger.py").write_text("mine")
    assert "dagger.py is there already" in cli("assignment", folder).err
    assert (folder / "dagger.py").read_text() == "mine"


@pytest.mark.slow
def test_the_solved_notebook_passes_its_tests_and_beats_clones_in_the_manuals_marking(
    cli, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)
    cli("assignment work --solution")
    cells = json.loads(Path("work/dagger.ipynb").read_text())["cells"]
    *steps, last = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    monkeypatch.setitem(sys.modules, "dagger", solution := ModuleType("dagger"))
    exec("\n".join(steps), vars(solution))
    # The assignment's tests and its last cell share their rounds, which take most of the time.
    solution.dagger, solution.collect = cache(solution.dagger), cache(solution.collect)
    tests = runpy.run_path("work/test_dagger.py")
    of_cloning, of_dagger = (test for name, test in tests.items() if name.startswith("test_"))
    torch.manual_seed(0)
    of_cloning()
    of_dagger(monkeypatch)
    solution.__name__ = "__main__"
    exec(last, vars(solution))

    corrigo.save_learner("clone", solution.cloned, track=solution.TRACK)
    for name in ("hand-in", "clone", "sample-cloned"):
        cli(f"pack {name} --out hand-ins/{name}.corrigo")
    first, *clones = cli(f"{manuals('mark')} --jobs 1 --json").json["entries"]
    assert (first["file"], first["method"]) == ("hand-in.corrigo", "dagger")
    assert first["failures_per_lap"] < min(row["failures_per_lap"] for row in clones)


@pytest.mark.slow
def test_the_classs_comparison_shows_that_the_loss_on_its_own_states_predicts_the_crashes(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    command = manuals("compare --method").replace(" interactive-bc", "")
    cli(f"{command} --seeds 1 --rounds 3 --laps 3 --jobs 1")
    cloning, dagger = (row for row in rows_in(tmp_path / "methods") if row["round"] == "3")
    for key in ("failures_per_lap", "loss_on_own_states"):
        assert float(cloning[key]) > float(dagger[key])
    assert float(cloning["loss_on_teacher_states"]) < float(dagger["loss_on_teacher_states"])
