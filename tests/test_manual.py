"""Each walk-through in the manual is run from top to bottom, as a reader would."""

import re
import shlex

import pytest
import torch

from tests.helpers import ROOT, slow_but

QUICK = "lecturer", "vehicles", "python"
IN_A_TEST = {'TEACHER = "person"': 'TEACHER = "expert"', "STEPS = 100_000": "STEPS = 1"}


@pytest.mark.parametrize(
    "page",
    slow_but(["researcher", "student", *QUICK], *QUICK),
)
def test_the_pages_code_and_commands_run_and_their_own_checks_hold(
    page, cli, home, monkeypatch, tmp_path
):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    torch.manual_seed(0)
    text, names = (ROOT / "docs" / f"{page}.md").read_text("utf-8"), {}
    blocks = re.findall(r"```(python|sh|toml)\n(.*?)```", text, re.S)
    assert len(blocks) >= 2
    for language, code in blocks:
        if file := re.match(r"# (\w+\.(py|toml))\n", code):
            (tmp_path / file[1]).write_text(code)
        if language == "python":
            for there, here in IN_A_TEST.items():
                code = code.replace(there, here)
            exec(code, names)
        for line in code.splitlines() if language == "sh" else ():
            if not re.search("Opens a window|Takes some minutes", line):
                program, *args = shlex.split(line, comments=True)
                outcome = cli("", *args)
                assert (program, outcome.status) == ("corrigo", 0), outcome.err
    for test in [value for key, value in names.items() if key.startswith("test_")]:
        test()
