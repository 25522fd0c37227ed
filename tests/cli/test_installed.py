import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.helpers import ROOT, bare_environment


def run(*command, **more):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, **more).stdout


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="it copies the files that git lists")
def test_the_wheel_runs_outside_the_checkout_and_holds_nobodys_own_files(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in run(
        "git", "ls-files", "-co", "--exclude-standard", cwd=ROOT, text=True
    ).splitlines():
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    (source / "recordings" / "private.jsonl").write_text("mine")
    (source / "policies" / "private").mkdir()
    (source / "policies" / "private" / "learner.json").write_text("mine")

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    wheel = next(tmp_path.glob("*.whl"))
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "private" in name]
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    shutil.rmtree(source)

    program = next((site / "bin").glob("corrigo*"))
    options = {"cwd": tmp_path, "env": bare_environment() | {"PYTHONPATH": str(site)}}
    line = ["replay", "sample.jsonl", "--learner", "sample-corrected", "--json"]
    replay = json.loads(run(program, *line, "--home", tmp_path / "home", **options))
    assert replay["matches"]
    assert replay["closed_loop"]["laps"] > 0.8
