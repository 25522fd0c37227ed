"""The simulator is compiled once, is never stale, and is only loaded by what simulates."""

import shutil
import subprocess
import sys

import pytest

from corrigo.world.compiler import COMPILING
from tests.helpers import MAIN, ROOT, bare_environment

# Only one small entry is compiled, which calls a kernel in another file.
SPARE_ROOM = """
from corrigo.world import entries
entries.FOR_EACH_VEHICLE, entries.FOR_ALL_VEHICLES = (), (entries.spare_rooms,)
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car
world = World(load_track("oval"), Car())
print(round(world.spare_room(world.at_rest(0, 0)), 1))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The user's cache is set by XDG_CACHE_HOME.")
def test_a_package_that_cannot_be_written_compiles_once_and_again_after_an_edit(tmp_path):
    package, cache = tmp_path / "site" / "corrigo", tmp_path / "cache"
    shutil.copytree(
        ROOT / "game" / "corrigo", package, ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "assets").symlink_to(ROOT / "assets")
    # Unlike a permission, a file in the folder's place also stops a test that runs as root.
    (package / "__pycache__").touch()
    env = bare_environment() | {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(cache)}

    def run():
        command = [sys.executable, "-c", SPARE_ROOM]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return float(done.stdout), done.stderr.strip()

    assert [run(), run()] == [(4.6, COMPILING), (4.6, "")]
    contacts = package / "world" / "contacts.py"
    contacts.write_text(contacts.read_text().replace("return room -", "return room + 1 -"))
    assert run() == (5.6, COMPILING)
    assert len(list(cache.glob("corrigo/*/all.*"))) == 1


@pytest.mark.parametrize("command", ["--help", "list"])
def test_commands_that_simulate_nothing_never_load_numba(command, tmp_path):
    line = [sys.executable, "-X", "importtime", MAIN, command]
    env = bare_environment() | {"CORRIGO_HOME": str(tmp_path)}
    imported = subprocess.run(line, env=env, capture_output=True, text=True, check=True).stderr
    assert ("corrigo.cli" in imported, "numba" in imported) == (True, False)
