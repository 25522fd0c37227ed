import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env, data_equivalence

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


@pytest.mark.parametrize(
    ("name", "more"),
    [(NAMES[0], {"track": "slalom"}), (NAMES[1], {"sensor": "camera", "respawn": True})],
)
def test_a_vector_of_environments_gives_the_results_of_separate_ones(name, more):
    together, apart = (
        gymnasium.make_vec(name, 5, mode, max_episode_steps=90, **more) for mode in (None, "sync")
    )
    assert not isinstance(together, gymnasium.vector.SyncVectorEnv)
    assert data_equivalence(together.reset(seed=3), apart.reset(seed=3), exact=True)
    rng, ends, failures = np.random.default_rng(0), 0, 0
    for _ in range(10):
        actions = rng.uniform((-1.2, -0.5), 1.2, (5, 2)).astype("f")
        for _ in range(40):
            ours, theirs = together.step(actions), apart.step(actions)
            assert data_equivalence(ours, theirs, exact=True)
            ends, failures = ends + ours[3].sum(), failures + ours[4]["failure"].astype(bool).sum()
    assert min(ends, failures) > 0


@pytest.mark.parametrize("mode", [None, "sync"])
def test_gymnasiums_wrapper_for_torch_works_and_a_failure_stays_a_text(mode):
    envs = gymnasium.wrappers.vector.NumpyToTorch(gymnasium.make_vec(NAMES[1], 2, mode))
    _, info = envs.reset(seed=0)
    while not any(info["failure"]):
        observations, *_, info = envs.step(torch.tensor([[0.0, -1.0]] * 2))
    assert (type(observations), "fall" in info["failure"]) == (torch.Tensor, True)
    assert gymnasium.wrappers.NumpyToTorch(gymnasium.make(NAMES[0])).reset()[1]["failure"] == ""


def test_an_unknown_option_of_reset_is_refused():
    for env in (gymnasium.make(NAMES[0]), gymnasium.make_vec(NAMES[0], 2)):
        with pytest.raises(corrigo.UserError, match="nonsense"):
            env.reset(options={"nonsense": 1})
