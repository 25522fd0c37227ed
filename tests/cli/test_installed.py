import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.helpers import ROOT, bare_environment


def run(*command, **more):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, **more).stdout


pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="git lists the files to copy")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, and a function that runs its command outside the checkout."""
    tmp_path = tmp_path_factory.mktemp("installed")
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
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    shutil.rmtree(source)

    program = next((site / "bin").glob("corrigo*"))
    options = {"cwd": tmp_path, "env": bare_environment() | {"PYTHONPATH": str(site)}}
    more = "--json", "--home", tmp_path / "home"
    return wheel, lambda line: json.loads(run(program, *line.split(), *more, **options))


def test_the_wheel_holds_the_samples_and_the_tracks_and_nobodys_own_files(installed):
    wheel, command = installed
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "private" in name]
    listed = command("list")
    assert (len(listed["shipped"]), listed["problems"]) == (3, [])
    assert command("track info career:orchard")["name"] == "Orchard"


@pytest.mark.slow
def test_the_wheel_compiles_its_simulator_and_drives(installed):
    replay = installed[1]("replay sample.jsonl --learner sample-corrected")
    assert replay["matches"]
    assert replay["closed_loop"]["laps"] > 0.8
