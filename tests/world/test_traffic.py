import math

import gymnasium
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import corrigo
from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError
from corrigo.run.loop import recorded
from corrigo.run.replay import check
from corrigo.store.learners.roster import find_round, named
from corrigo.store.lines import Bumped
from corrigo.store.recording import Recording
from corrigo.world.physics import Controller
from corrigo.world.randomization import among_traffic
from corrigo.world.state import placed
from tests.helpers import advance, moving, rewrite, steady_run


def behind_a_car(world, speed, aside_m=0.0, turned=0.0, gap_m=9.0):
    other = among_traffic(world, world.at_rest(0, 0), 1).others[0]
    x, y, heading = world.track.place(10 + gap_m, 0)
    other = other._replace(
        x=x, y=y, angle=heading, vx=0.0, vy=0.0, progress=10 + gap_m, offset=0.0, line=0.0
    )
    return replace(moving(world, 10, speed, aside_m, turned), others=(other,))


@settings(max_examples=25)
@given(st.floats(6, 25), st.floats(-2, 2), st.floats(-0.2, 0.2))
def test_a_car_that_runs_into_another_never_sinks_into_it(oval, speed, aside_m, turned):
    run = steady_run(oval, 0, 1, behind_a_car(oval, speed, aside_m, turned))
    for _ in range(45):
        run.tick()
        own, other = (
            shapely.Polygon(placed(oval.vehicle.outline(), x))
            for x in (run.state, run.state.others[0])
        )
        assert (own & other).area == 0


def test_a_bump_shares_momentum_is_no_failure_and_replays_only_as_it_was(oval, tmp_path):
    run, lines = steady_run(oval, start=behind_a_car(oval, 15)), []
    run.listeners.append(lines.append)
    with recorded(run, tmp_path, run.header("record", 0)) as path:
        while not any(isinstance(line, Bumped) for line in lines):
            before = run.state
            assert run.tick() is None
        own, other = run.state, run.state.others[0]
        advance(run, 10)
    lost, gained = before.speed - own.speed, math.hypot(other.vx, other.vy)
    gained -= math.hypot(before.others[0].vx, before.others[0].vy)
    assert lost > 4
    assert gained == pytest.approx(lost, abs=0.7)
    assert check(Recording(path)).matches

    def move_the_other_aside(lines):
        for line in (line for line in lines if line.get("type") == "tick"):
            line["state"]["others"][0][1] += 5

    assert not check(Recording(rewrite(path, tmp_path / "x.jsonl", move_the_other_aside))).matches


def test_crashing_beside_another_car_gains_no_place_and_brings_no_stall(oval):
    run = steady_run(oval, start=behind_a_car(oval, 12, 3.0, 0.7, gap_m=5.0))
    while not run.tick():
        pass
    assert run.state.progress < run.state.others[0].progress
    run.policy = Controller(oval, 0.8)
    assert advance(run, 150) == []


def test_a_learner_that_was_never_taught_among_traffic_drives_as_if_alone(oval, home):
    driver = load_policy(*find_round(home, "sample-corrected")).on(oval.track)
    state = behind_a_car(oval, 10)
    assert driver.act(state) == driver.act(replace(state, others=()))


def test_the_expert_passes_without_a_bump_and_a_blind_learner_runs_into_the_traffic(home):
    expert, blind = (
        corrigo.examine(driver, "circuit", laps=6, traffic=4, home=home.root)
        for driver in ("expert", "sample-corrected")
    )
    assert (expert.failures, expert.passes >= 6) == (0, True)
    assert blind.bumps > 3 * max(expert.bumps, 1)


def test_teaching_with_traffic_adds_its_inputs_and_eval_counts_bumps_and_passes(cli, home, hasty):
    assert cli("teach mine --track oval --traffic 3 --rounds 1 --round-seconds 10").status == 0
    store = named(home, "mine")
    assert Recording(store.recording_paths()[0]).header.traffic == 3
    assert len(corrigo.load_policy("mine", home=home.root)(np.ones(36, "f"))) == 2
    result = cli("eval mine --track oval --traffic 3 --laps 2 --json").json
    assert {"bumps", "passes"} <= result.keys()


def test_gymnasium_sees_the_traffic_and_counts_its_passes():
    env = gymnasium.make("corrigo/Car-v0", track="oval", traffic=6, respawn=True)
    (observation, info), nearest = env.reset(seed=0), 0.0
    for _ in range(900):
        observation, *_, info = env.step(info["expert_action"])
        nearest = max(nearest, observation[28])
    assert (observation.shape, nearest, info["passes"] > 0) == ((36,), 1, True)


@pytest.mark.parametrize(
    ("track", "traffic"), [("oval", 13), ("oval", -1), ("career:back-lot", 12)]
)
def test_traffic_that_cannot_be_had_is_refused(home, track, traffic):
    with pytest.raises(UserError, match=r"(?i)traffic"):
        corrigo.examine("expert", track, laps=1, traffic=traffic, home=home.root)
