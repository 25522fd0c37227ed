"""A vehicle, a sensor or a method is one module, in tests/toys, and one entry in a table."""

import gymnasium
import pytest

from corrigo.interop.env import DrivingEnv
from corrigo.names import METHODS, SENSORS, VEHICLES
from corrigo.store.learners.store import LearnerStore
from tests.helpers import slow_but


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.setitem(VEHICLES.entries, "puck", "tests.toys.puck:Puck")
    monkeypatch.setitem(SENSORS.entries, "whiskers", "tests.toys.whiskers:Whiskers")
    monkeypatch.setitem(METHODS.entries, "relay", "tests.toys.relay:Relay")


QUICK = "--method relay", "--vehicle puck --sensor whiskers"


@pytest.mark.parametrize(
    "options",
    slow_but(["--vehicle puck", "--sensor whiskers", *QUICK], *QUICK),
)
def test_each_toy_is_taught_examined_and_replayed(cli, home, options, hasty):
    taught = cli(f"teach x --track oval --rounds 3 --round-seconds 20 --exam-laps 1 {options}")
    assert (taught.status, cli("eval x --laps 2 --max-failures-per-lap 0.5").status) == (0, 0)
    store = LearnerStore(home, "x")
    learner = store.read()
    kinds = learner.config.vehicle.kind, learner.config.sensor.name, learner.rounds[-1].method
    assert set(options.split()[1::2]) <= set(kinds)
    assert cli("replay", store.recording_paths()[-1]).status == 0


def test_the_toy_vehicle_and_sensor_are_drawn_and_make_a_gymnasium_environment():
    env = DrivingEnv("puck", "oval", "whiskers", render_mode="rgb_array")
    observation, _ = env.reset(seed=0)
    assert env.observation_space == gymnasium.spaces.Box(-100, 100, (4,))
    assert (observation.shape, env.render().std() > 10) == ((4,), True)


def test_an_unknown_vehicle_is_refused_and_gets_nobodys_expert(cli):
    assert "Choose from: car, quad, puck" in cli("eval expert --vehicle boat").err
