import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import corrigo
from corrigo.tracks.catalog import load_track

NAMES = ["corrigo/Car-v0", "corrigo/Quad-v0"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sensor", ["rays", "camera"])
@pytest.mark.parametrize("name", NAMES)
def test_check_env_passes_without_a_warning(name, sensor):
    check_env(gymnasium.make(name, sensor=sensor, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_the_experts_action_earns_its_progress_in_a_vector_environment(mode):
    more = {"context": "spawn"} if mode == "async" else {}
    envs = gymnasium.make_vec(NAMES[0], 2, mode, vector_kwargs=more, track="oval")
    (_, info), total = envs.reset(seed=0), np.zeros(2)
    for _ in range(300):
        _, rewards, _, _, info = envs.step(info["expert_action"])
        total += rewards
    envs.close()
    assert info["laps"].min() > 0.4
    assert total == pytest.approx(info["laps"] * load_track("oval").length)


@pytest.mark.parametrize("respawn", [False, True])
def test_a_failure_pays_nothing_and_ends_the_episode_unless_it_respawns(respawn):
    env = gymnasium.make(NAMES[1], respawn=respawn, starts="fixed")
    _, info = env.reset(seed=0)
    while not info["failure"]:
        _, reward, terminated, _, info = env.step(np.array([0, -1], np.float32))
    assert (info["failure"], info["failures"], reward, terminated) == ("fall", 1, 0, not respawn)


def test_a_learner_drives_the_environment_from_its_observations(home):
    env, policy = gymnasium.make(NAMES[0]), corrigo.load_policy("sample-corrected", home=home.root)
    observation, info = env.reset(seed=0)
    for _ in range(300):
        observation, *_, info = env.step(np.float32(policy(observation)))
    assert (info["failures"], info["laps"] > 0.15) == (0, True)
