"""What is measured of training alone, and of its two baselines. Each function is one task."""

import time
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

import corrigo
from corrigo.drivers.policy import NetworkPolicy
from corrigo.interop.env import action_space
from corrigo.lab.runner import ResultRow
from corrigo.learn.methods.finetune import TRAINING_TRACKS, Finetune, best_of
from corrigo.learn.practice import worlds_like
from corrigo.learn.training import ppo
from corrigo.learn.training.rollouts import anywhere, hold
from corrigo.learn.training.supervised import new_module
from corrigo.run.exam import silent
from corrigo.store.learners.config import config_for
from corrigo.world.batch import RefereedBatch
from corrigo.world.physics import World
from corrigo.world.randomization import NO_RANDOMIZATION
from scripts.panel.courses import ROADS, TAUGHT, PanelCourse, last_policy, row_of

SB3_S = 30.0
SB3_FAILURE_S = 5.0
SB3_SETTINGS: dict[str, Any] = {
    "n_steps": 32, "batch_size": 1024, "n_epochs": 3, "gamma": ppo.DISCOUNT, "gae_lambda": 0.9,
    "learning_rate": 0.002, "policy_kwargs": {"log_std_init": -0.7},
}  # fmt: skip
SCALED_ON = 4096


def warm_up() -> None:
    """torch loads its compiler when the first optimiser is made, which is no part of training."""
    torch.optim.Adam([torch.zeros(1)])


def trained_alone(course: PanelCourse, then_corrects: bool) -> list[ResultRow]:
    """A round of `finetune`, and perhaps one more of the course's own method after it."""
    title = Finetune.name
    with course.copied() as trainer:
        last_policy(trainer.store)
        warm_up()
        began = time.process_time()
        policy = course.add_round(trainer, method=Finetune())
        rows = [course.row(title, policy, cpu_s=time.process_time() - began)]
        if then_corrects:
            policy = course.add_round(trainer, course.player)
            rows.append(course.row(f"{title}, then {course.method}", policy))
    return rows


def from_random_weights(seed: int) -> list[ResultRow]:
    """The same training, with nothing taught: no teacher's states, and no pull."""
    own, rng = ROADS.worlds(seed)[:TAUGHT], np.random.default_rng(seed)
    config = config_for(own[0].vehicle)
    module, began = new_module(config, seed), time.process_time()
    batch = RefereedBatch.of(anywhere(own, NO_RANDOMIZATION, rng) for _ in range(SCALED_ON))
    module.scale_to(config.sensor.sense(batch, batch.all))
    # A pull towards the module itself is next to none.
    trained = Finetune().train(module, module, None, own, (), NO_RANDOMIZATION, seed, silent)
    policy = NetworkPolicy(config, best_of([*trained]).weights)
    cpu_s, score = time.process_time() - began, ROADS.score(policy, seed)
    return [row_of(ROADS, "finetune from random weights", "", seed, score) | {"cpu_s": cpu_s}]


def stable_baselines(seed: int) -> list[ResultRow]:
    """Its PPO from random weights, with the tracks, batch and held actions of `finetune`."""
    own = ROADS.worlds(seed)[:TAUGHT]
    torch.set_num_threads(1)
    warm_up()
    envs = VecNormalize(Envs([*own, *worlds_like(own, TRAINING_TRACKS)], seed), gamma=ppo.DISCOUNT)
    began = time.process_time()

    def share_left(_: float = 0.0) -> float:
        return max(1 - (time.process_time() - began) / SB3_S, 0.0)

    settings: dict[str, Any] = SB3_SETTINGS | {
        "learning_rate": lambda _: SB3_SETTINGS["learning_rate"] * share_left()
    }
    model: Any = PPO("MlpPolicy", envs, seed=seed, device="cpu", **settings)
    model.learn(10**9, lambda *_: share_left() > 0)
    with TemporaryDirectory() as home:
        score = ROADS.score(corrigo.save_learner("ppo", model, track="wild:1", home=home), seed)
    return [row_of(ROADS, "Stable-Baselines3's PPO", "", seed, score) | {"cpu_s": SB3_S}]


class Envs(VecEnv):
    """Straight on the batched simulator, so that no wrapper costs the baseline any time."""

    def __init__(self, worlds: Sequence[World], seed: int) -> None:
        rng, vehicle = np.random.default_rng(seed), worlds[0].vehicle
        starts = (anywhere(worlds, NO_RANDOMIZATION, rng) for _ in range(ppo.RUNS))
        self._batch, self._sensor = RefereedBatch.of(starts), config_for(vehicle).sensor
        self._paces_mps = [self._batch.world(i).plan.mean_pace_mps for i in range(ppo.RUNS)]
        super().__init__(ppo.RUNS, self._sensor.space(vehicle), action_space())

    def reset(self) -> Any:
        return self._sensor.pack(self._sensor.sense(self._batch, self._batch.all))

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        gained_m, failed = hold(self._batch, self._actions, ppo.HELD_TICKS)
        rewards = gained_m / self._paces_mps - SB3_FAILURE_S * failed
        return self.reset(), rewards, failed, [{}] * self.num_envs

    def get_attr(self, *_: object) -> list[None]:
        return [None] * self.num_envs

    def env_is_wrapped(self, *_: object) -> list[bool]:
        return [False] * self.num_envs

    close = set_attr = env_method = get_attr  # type: ignore[assignment]
