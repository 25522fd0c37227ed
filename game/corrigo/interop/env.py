"""`corrigo/Car-v0` and `corrigo/Quad-v0`. docs/python.md describes their spaces and rewards."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from corrigo.drivers.policy import as_action
from corrigo.interop.episodes import ENCOUNTERS, Episodes
from corrigo.world.batch import FIRST
from corrigo.world.physics import FAILURES
from corrigo.world.sensors.base import Packed
from corrigo.world.state import TICKS_PER_S


def action_space() -> spaces.Space[Any]:
    return spaces.Box(-1, 1, (2,), np.float32)


def _exempt_strings_from_array_conversion() -> None:
    """Wrappers such as NumpyToTorch convert all of `info`, and fail on strings like `failure`."""
    try:
        from gymnasium.wrappers.array_conversion import array_conversion as convert
    except ImportError, gymnasium.error.DependencyNotInstalled:
        return  # Then those wrappers cannot be used either.
    numbers = convert.dispatch(np.ndarray)

    def unless_text(value: Any, *args: Any, **more: Any) -> Any:
        is_text = isinstance(value, str) or value.dtype == object
        return value if is_text else numbers(value, *args, **more)

    convert.register(str, unless_text)
    convert.register(np.ndarray, unless_text)


_exempt_strings_from_array_conversion()


class DrivingEnv(gymnasium.Env[Packed, NDArray[np.float32]]):
    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": TICKS_PER_S}  # noqa: RUF012

    def __init__(self, *given: Any, render_mode: str | None = None, **named: Any) -> None:
        """The arguments are those of `Episodes`."""
        self._episodes = Episodes(1, *given, render_mode=render_mode, **named)  # type: ignore[misc]
        self.render_mode, self._action = render_mode, np.zeros((1, 2))
        self.action_space, self.observation_space = action_space(), self._episodes.observation_space
        batch = self._episodes.batch
        self._counts = batch.tallies[["laps", "gained_m", "failure", "failures"]]
        self._track = batch.states["world"]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Packed, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset(FIRST, [seed], self.np_random, options or {})
        observation, _, info = self._report()
        return observation, info

    def step(self, action: NDArray[np.float32]) -> tuple[Packed, float, bool, bool, dict[str, Any]]:
        episodes, self._action[0] = self._episodes, as_action(action)
        episodes.settle(FIRST, self._action, episodes.batch.tick(FIRST, self._action))
        observation, reward, info = self._report()
        return observation, reward, bool(info["failure"]) and not episodes.respawns, False, info

    def render(self) -> Any:
        return self._episodes.render(0)

    def close(self) -> None:
        self._episodes.close()

    def _report(self) -> tuple[Packed, float, dict[str, Any]]:
        """The observation, the last step's reward, and `info`."""
        if self.render_mode == "human":
            self.render()
        seen, actions = self._episodes.observe(FIRST)
        laps, gained_m, failure, failures = self._counts.item(0)
        info = {
            "failure": FAILURES[failure] or "",
            "failures": failures,
            "laps": laps,
            "track": self._track.item(),
            "expert_action": actions[0],
        }
        if (batch := self._episodes.batch).has_traffic:
            info |= {key: batch.tallies[key].item() for key in ENCOUNTERS}
        observation = {key: x[0] for key, x in seen.items()} if isinstance(seen, dict) else seen[0]
        return observation, 0.0 if failure else gained_m, info
