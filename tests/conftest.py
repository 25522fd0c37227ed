import json
import os
from dataclasses import dataclass
from functools import partial

import pytest
from hypothesis import settings

os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("CORRIGO_HOME", None)

import start_corrigo  # noqa: F401 (It tunes the garbage collector, as for every command.)
from corrigo.cli.app import main
from corrigo.learn.config import TeachingConfig
from corrigo.store.home import Home
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def hasty(monkeypatch):
    """Short trainings and exams, for tests of what is stored rather than of how it drives."""
    from corrigo.learn.training.supervised import Hyperparameters

    monkeypatch.setattr("corrigo.learn.training.supervised.FOR_VECTORS", Hyperparameters(steps=200))
    monkeypatch.setattr("corrigo.api.teaching.TeachingConfig", partial(TeachingConfig, exam_laps=2))
    monkeypatch.setattr("corrigo.run.exam.PICKING_S", 0)
    monkeypatch.setattr("corrigo.learn.analysis.troubles.MOST_SEARCHED_S", 0)


@pytest.fixture
def short_exams(monkeypatch):
    monkeypatch.setattr("corrigo.api.own_loop.TeachingConfig", partial(TeachingConfig, exam_laps=1))


@pytest.fixture(scope="session")
def oval():
    return World(load_track("oval"), Car())


@pytest.fixture(scope="session")
def circuit():
    return World(load_track("circuit"), Car())


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(home, capsys):
    """Runs a command. The first argument is split at spaces, and the rest are kept whole."""

    def run(line, *more):
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main([*line.split(), *map(str, more), "--home", str(home.root)])
        return Outcome(end.value.code, *capsys.readouterr())

    return run
