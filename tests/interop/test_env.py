import cProfile
import pstats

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


def test_each_episode_is_on_one_of_several_tracks_which_info_names():
    names = ["oval", "slalom", "wild:3"]
    envs = gymnasium.make_vec(NAMES[0], 60, track=names)
    (_, first), total = envs.reset(seed=0), np.zeros(60)
    info = first
    for _ in range(100):
        _, rewards, _, _, info = envs.step(info["expert_action"])
        total += rewards
    lengths = np.array([load_track(name).length for name in names])
    assert np.bincount(first["track"]).min() >= 10
    assert total == pytest.approx(info["laps"] * lengths[info["track"]])
    assert (envs.reset()[1]["track"] != first["track"]).any()


def test_an_environment_that_is_reset_to_a_recorded_tick_goes_on_as_the_recording_did(cli):
    path = cli("record --track wild:3:9 --teacher keys --json").json["path"]
    lap, env = corrigo.load_recording(path), gymnasium.make(NAMES[0], track=["oval", "wild:3:9"])
    observation, info = env.reset(options={"recording": path, "tick": 200})
    for tick in range(200, 260):
        assert np.array_equal(observation, lap.observations[tick])
        observation, *_ = env.step(lap.actions[tick])
    assert info["track"] == 1


def test_each_environment_of_a_vector_is_reset_to_its_own_row_of_states():
    lap, envs = corrigo.load_recording("sample.jsonl"), gymnasium.make_vec(NAMES[0], 3)
    observations, _ = envs.reset(options={"state": lap.states[[50, 300, 700]]})
    assert np.array_equal(observations, lap.observations[[50, 300, 700]])


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"state": [1, 2]}, "x, y, angle"),
        ({"state": [float("nan")] * 7}, "x, y, angle"),
        ({"state": [0] * 7, "track": 1}, "from 0 to 0"),
        ({"tick": 3}, "a `recording` and a `tick`"),
        ({"recording": "sample.jsonl", "tick": 3}, "none of this environment's tracks"),
    ],
)
def test_a_start_that_cannot_be_taken_is_refused_with_its_cause(options, told):
    with pytest.raises(corrigo.UserError, match=told):
        gymnasium.make(NAMES[0], track="oval").reset(options=options)


def test_a_vector_on_several_cores_gives_the_results_of_one(monkeypatch):
    one = gymnasium.make_vec(NAMES[0], 9, track="slalom")
    monkeypatch.setattr("corrigo.interop.vector_env.ENVS_A_THREAD", 2)
    monkeypatch.setattr("corrigo.interop.vector_env.usable_cores", lambda: 4)
    several, actions = gymnasium.make_vec(NAMES[0], 9, track="slalom"), np.tile([0.2, 1], (9, 1))
    assert data_equivalence(one.reset(seed=1), several.reset(seed=1), exact=True)
    for _ in range(200):
        assert data_equivalence(one.step(actions), several.step(actions), exact=True)
    several.close()


def test_a_step_makes_as_many_python_calls_for_many_environments_as_for_few():
    def calls(count):
        envs, actions = gymnasium.make_vec(NAMES[0], count, track="wild:1:9"), np.ones((count, 2))
        envs.reset(seed=0)
        with cProfile.Profile() as profile:
            ends = sum(envs.step(actions)[2].sum() for _ in range(200))
        assert ends > count
        return pstats.Stats(profile).total_calls

    assert calls(500) < 1.2 * calls(100)
