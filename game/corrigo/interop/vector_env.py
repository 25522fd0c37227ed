"""What `gymnasium.make_vec` makes: many environments that are stepped and sensed in one batch.

Its results are those of `SyncVectorEnv` over separate environments.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.interop.env import DrivingEnv, action_space
from corrigo.interop.episodes import ENCOUNTERS, Episodes
from corrigo.lab.pool import usable_cores
from corrigo.world.physics import FAILURES
from corrigo.world.sensors.base import Packed

Flags = NDArray[np.bool_]
ENVS_A_THREAD = 256
"""With fewer than this, waking a thread costs more than it saves."""
_FAILURES = np.array([kind or "" for kind in FAILURES], object)


class DrivingVectorEnv(VectorEnv[Packed, NDArray[np.float32], Any]):
    def __init__(self, num_envs: int, max_episode_steps: int, **arguments: Any) -> None:
        self._episodes = Episodes(num_envs, **arguments)
        self.num_envs, self._most_steps = num_envs, max_episode_steps
        self.metadata = DrivingEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = arguments.get("render_mode")
        self.single_action_space = action_space()
        self.single_observation_space = self._episodes.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._ended = np.zeros(num_envs, bool)
        self._threads = min(usable_cores(), num_envs // ENVS_A_THREAD)
        self._pool = ThreadPoolExecutor(self._threads) if self._threads > 1 else None

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Packed, dict[str, Any]]:
        count, options = self.num_envs, dict(options or {})
        if isinstance(seed, int):
            super().reset(seed=seed)
        seeds = range(seed, seed + count) if isinstance(seed, int) else seed or [None] * count
        chosen = np.asarray(options.pop("reset_mask", np.ones(count, bool)))
        if (len(seeds),) != chosen.shape or len(seeds) != count:
            raise UserError(f"A list of seeds, and a reset_mask, must have {count} values.")
        runs = self._episodes.batch.all[chosen]
        self._episodes.reset(runs, [seeds[run] for run in runs], self.np_random, options)
        self._ended[runs] = False
        return self._report()

    def step(
        self, actions: NDArray[np.float32]
    ) -> tuple[Packed, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        episodes, batch = self._episodes, self._episodes.batch
        runs, given = batch.all, np.array(actions, float, order="C")
        if given.shape != (self.num_envs, 2) or not np.isfinite(given).all():
            raise UserError(f"The actions must be finite numbers, of shape ({self.num_envs}, 2).")
        if not episodes.has_begun:
            raise UserError("Call reset() before the first step().")
        if self._ended.any():
            episodes.restart(runs[self._ended])
            runs, given = runs[~self._ended], given[~self._ended]
        episodes.settle(runs, given, any(self._on_all_cores(batch.tick, runs, given)))
        failed = batch.tallies["failure"] > 0
        rewards = np.where(failed, 0.0, batch.tallies["gained_m"])
        terminated = failed & (not episodes.respawns)
        truncated = batch.tallies["ticks"] == self._most_steps
        self._ended = terminated | truncated
        observations, infos = self._report()
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...]:
        return tuple(map(self._episodes.render, range(self.num_envs)))

    def close_extras(self, **_: Any) -> None:
        self._episodes.close()
        if self._pool:
            self._pool.shutdown()

    def _on_all_cores(self, work: Any, *columns: NDArray[Any]) -> list[Any]:
        """Do the work on equal parts of these arrays."""
        if not self._pool:
            return [work(*columns)]
        return list(self._pool.map(work, *(np.array_split(x, self._threads) for x in columns)))

    def _report(self) -> tuple[Packed, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        batch = self._episodes.batch
        seen, actions = zip(*self._on_all_cores(self._episodes.observe, batch.all), strict=True)
        infos = {
            "failure": _FAILURES[batch.tallies["failure"]],
            "failures": batch.tallies["failures"].copy(),
            "laps": batch.tallies["laps"].copy(),
            "track": batch.states["world"].copy(),
            "expert_action": _joined(actions),
        }
        infos |= {key: batch.tallies[key].copy() for key in ENCOUNTERS if batch.has_traffic}
        masks = np.ones((len(infos), self.num_envs), bool)
        return _joined(seen), infos | {f"_{key}": x for key, x in zip(infos, masks, strict=True)}


def _joined(parts: Sequence[Any]) -> Any:
    if len(parts) > 1 and isinstance(parts[0], dict):
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    return np.concatenate(parts) if len(parts) > 1 else parts[0]
