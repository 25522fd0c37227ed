"""A Stable-Baselines3 model drives in Corrigo as it does behind its own wrappers."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import corrigo
from corrigo.drivers.own import own_policy
from corrigo.store.learners.config import config_for
from corrigo.world.vehicles.car import Car
from tests.helpers import slow_but


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, short_exams):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))


def oval(sensor="rays", wrap=lambda env: env):
    return DummyVecEnv(
        [lambda: wrap(gymnasium.make("corrigo/Car-v0", track="oval", sensor=sensor))]
    )


def ppo(env, kind=PPO, policy="MlpPolicy", **more):
    return kind(policy, env, n_steps=32, batch_size=32, n_epochs=1, seed=0, **more).learn(32)


def sac(env, **more):
    return SAC("MlpPolicy", env, 0.001, 100, 30, 8, seed=0, **more).learn(34)


MODELS = {
    "normalised, stacked and with state-dependent noise": lambda: ppo(
        VecFrameStack(VecNormalize(oval()), 3), use_sde=True
    ),
    "recurrent, stacked and then normalised": lambda: ppo(
        VecNormalize(VecFrameStack(oval(), 2)),
        RecurrentPPO,
        "MlpLstmPolicy",
        policy_kwargs={"lstm_hidden_size": 8, "n_lstm_layers": 2},
    ),
    "off-policy with state-dependent noise": lambda: sac(oval(), use_sde=True),
    "with a stacked camera": lambda: ppo(
        VecFrameStack(oval("camera64"), 2), policy="MultiInputPolicy"
    ),
}


def owners_drive(model):
    """The raw observations of the usual evaluation loop, and its actions."""
    env, state, seen, actions = model.get_env(), None, [], []
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
    observation, raw = env.reset(), env.unwrapped
    for _ in range(12):
        seen.append(
            raw.buf_obs[None][0].copy()
            if None in raw.buf_obs
            else {key: values[0].copy() for key, values in raw.buf_obs.items()}
        )
        action, state = model.predict(observation, state, deterministic=True)
        actions.append(action[0])
        observation = env.step(np.float32([[0.1, 1]]))[0]
    return seen, np.array(actions)


@pytest.mark.parametrize("kind", slow_but(MODELS, *[*MODELS][:2]))
def test_it_gives_its_owners_actions_as_it_is_and_once_it_is_saved(kind):
    model = MODELS[kind]()
    if hasattr(model.policy, "action_net"):
        torch.nn.init.normal_(model.policy.action_net.weight, std=0.1)
    seen, actions = owners_drive(model)
    assert actions.std(0).min() > 0.002
    given = [own_policy(config_for(Car()), each) for each in (model, model.policy)]
    for policy in (*given, corrigo.save_learner("mine", model, track="oval")):
        assert np.array([*map(policy, seen)]) == pytest.approx(actions, abs=1e-4)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ppo(VecNormalize(oval())), "behind VecNormalize"),
        (lambda: sac(VecNormalize(oval())), "behind VecNormalize"),
        (lambda: ppo(VecFrameStack(oval(), 2)), "behind VecFrameStack"),
    ],
)
def test_a_model_that_was_loaded_without_its_wrappers_is_refused(make, cause, tmp_path):
    (model := make()).save(tmp_path / "model")
    with pytest.raises(corrigo.UserError, match=cause):
        corrigo.examine(type(model).load(tmp_path / "model"), "oval")
    loaded = type(model).load(tmp_path / "model", model.get_env())
    assert corrigo.examine(loaded, "oval", laps=1) == corrigo.examine(model, "oval", laps=1)


def test_a_wrapper_that_corrigo_cannot_follow_is_refused():
    with pytest.raises(corrigo.UserError, match="ObservationWrapper"):
        corrigo.examine(ppo(oval(wrap=gymnasium.wrappers.NormalizeObservation)), "oval")
