"""What `gymnasium.make_vec` makes: many environments that are sensed in one batch.

Its results are those of `SyncVectorEnv` over separate environments.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.interop.env import INFO, DrivingEnv, require_known
from corrigo.world.sensors.base import Packed

Flags = NDArray[np.bool_]


class DrivingVectorEnv(VectorEnv[Packed, NDArray[np.float32], Any]):
    def __init__(self, num_envs: int, max_episode_steps: int, **arguments: Any) -> None:
        self.envs = [DrivingEnv(**arguments) for _ in range(num_envs)]
        first, self.num_envs, self._most_steps = self.envs[0], num_envs, max_episode_steps
        self.metadata = first.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = first.render_mode
        self.single_action_space = first.action_space
        self.single_observation_space = first.observation_space
        self.action_space = batch_space(first.action_space, num_envs)
        self.observation_space = batch_space(first.observation_space, num_envs)
        self._ended: list[bool] = []

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Packed, dict[str, Any]]:
        require_known(options, ["reset_mask"])
        count = self.num_envs
        seeds = range(seed, seed + count) if isinstance(seed, int) else seed or [None] * count
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
        self._ended = self._ended or [False] * count
        for i, (env, its_seed) in enumerate(zip(self.envs, seeds, strict=True)):
            if chosen[i]:
                env.begin(its_seed)
                self._ended[i] = False
        return self._report()

    def step(
        self, actions: NDArray[np.float32]
    ) -> tuple[Packed, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs, 2) or not np.isfinite(actions).all():
            raise UserError(f"The actions must be finite numbers, of shape ({self.num_envs}, 2).")
        if not self._ended:
            raise UserError("Call reset() before the first step().")
        outcomes = []
        for env, action, ended in zip(self.envs, actions.tolist(), self._ended, strict=True):
            if ended:
                env.begin(None)
            outcomes.append((0.0, False) if ended else env.advance(action))
        rewards, terminated = map(np.array, zip(*outcomes, strict=True))
        truncated = np.array([env.run.ticks for env in self.envs]) == self._most_steps
        self._ended = (terminated | truncated).tolist()
        observations, infos = self._report()
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **_: Any) -> None:
        for env in self.envs:
            env.close()

    def _report(self) -> tuple[Packed, dict[str, Any]]:
        sensor, world, infos = self.envs[0].sensor, self.envs[0].world, dict[str, Any]()
        if self.render_mode == "human":
            self.render()
        seen = sensor.observe_all(world.track, world.vehicle, [env.state for env in self.envs])
        columns = zip(*(env.facts() for env in self.envs), strict=True)
        for (key, kind), column in zip(INFO.items(), columns, strict=True):
            infos[key], infos[f"_{key}"] = np.array(column, kind), np.ones(self.num_envs, bool)
        return sensor.pack(seen), infos
