"""`corrigo/Car-v0` and `corrigo/Quad-v0`. docs/python.md describes their spaces and rewards."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, get_args

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from corrigo.drivers.driver import Held
from corrigo.drivers.policy import as_action
from corrigo.errors import unknown
from corrigo.names import SENSORS, VEHICLES, Starts
from corrigo.run.control import policy_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.home import find_home
from corrigo.store.vehicles import vehicle_for
from corrigo.toml_files import converted
from corrigo.tracks.catalog import Catalog
from corrigo.tracks.check import checked
from corrigo.tracks.spec import validated
from corrigo.world.physics import world_of
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Packed
from corrigo.world.state import TICKS_PER_S, Action
from corrigo.world.vehicles.base import controller

if TYPE_CHECKING:
    from corrigo.ui.monitor import Monitor


STARTS: dict[str, Starts] = {"anywhere": "onward", **{name: name for name in get_args(Starts)}}
"""`anywhere` is at rest at a random place, as an exam's laps begin and go on after a failure."""
INFO = {"failure": object, "failures": int, "laps": float, "expert_action": np.float32}
"""The keys of `info`, each with its type in a vector of environments."""


def action_space() -> spaces.Space[Any]:
    return spaces.Box(-1, 1, (2,), np.float32)


def require_known(options: Iterable[str] | None, known: Collection[str]) -> None:
    for name in options or ():
        if name not in known:
            raise unknown("option of reset", name, known or ["(there are none)"])


def _let_texts_pass_into_other_array_libraries() -> None:
    """Wrappers such as NumpyToTorch convert all of `info`, and know no texts such as `failure`."""
    try:
        from gymnasium.wrappers.array_conversion import array_conversion as convert
    except (ImportError, gymnasium.error.DependencyNotInstalled):
        return  # Then those wrappers cannot be used either.
    numbers = convert.dispatch(np.ndarray)

    def unless_text(value: Any, *args: Any, **more: Any) -> Any:
        is_text = isinstance(value, str) or value.dtype == object
        return value if is_text else numbers(value, *args, **more)

    convert.register(str, unless_text)
    convert.register(np.ndarray, unless_text)


_let_texts_pass_into_other_array_libraries()


class DrivingEnv(gymnasium.Env[Packed, NDArray[np.float32]]):
    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": TICKS_PER_S}  # noqa: RUF012

    def __init__(
        self,
        vehicle: str | dict[str, Any],
        track: str | dict[str, Any] | None = None,
        sensor: str = "rays",
        starts: str = "anywhere",
        respawn: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if starts not in STARTS:
            raise unknown("start", starts, STARTS)
        if isinstance(vehicle, dict):
            driven = converted(vehicle, VEHICLES[vehicle.get("kind", "car")])
        else:
            driven = vehicle_for(str(vehicle))
        if isinstance(track, dict):
            found = checked(validated(track))
        else:
            named = str(track or driven.terrain.default_track)
            found = Catalog(find_home().tracks).find(named, driven.terrain).track
        self.world, self.sensor = world_of(found, driven), SENSORS[sensor].on(driven)
        self._expert = controller(found, self.world.vehicle)
        self._randomization, self._respawn = Randomization(STARTS[starts]), respawn
        self.render_mode, self._anywhere = render_mode, starts == "anywhere"
        self._monitor: Monitor | None = None
        self.action_space = action_space()
        self.observation_space = self.sensor.space(driven)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Packed, dict[str, Any]]:
        require_known(options, ())
        self.begin(seed)
        return self._report()

    def step(self, action: NDArray[np.float32]) -> tuple[Packed, float, bool, bool, dict[str, Any]]:
        reward, ends = self.advance(as_action(action))
        observation, info = self._report()
        return observation, reward, ends, False, info

    def begin(self, seed: int | None) -> None:
        """`reset` without the sensing, which a vector of environments does for all at once."""
        super().reset(seed=seed)
        practice_seed = Stream.PRACTICE.seed(int(self.np_random.integers(2**31)))
        along_m = self.np_random.uniform(0, self.world.track.length) * self._anywhere
        self.state = self._randomization.start(self.world, practice_seed, along_m)
        self.run, self._failure = Run(self.world, self.state, policy_drives, policy=Held()), ""
        if self.render_mode:
            from corrigo.ui.monitor import Monitor

            self._monitor = self._monitor or Monitor(in_window=self.render_mode == "human")
            self._monitor.follow(self.run)

    def advance(self, action: Action) -> tuple[float, bool]:
        """`step` without the sensing. Gives the reward, and whether the episode has ended."""
        run, before = self.run, self.run.referee.laps
        self._failure = run.tick(action) or ""
        ends = bool(self._failure) and not self._respawn
        self.state = run.reached if ends else run.state
        reward = 0.0 if self._failure else (run.referee.laps - before) * self.world.track.length
        return reward, ends

    def facts(self) -> tuple[str, int, float, Action]:
        """The values of `info`, in the order of INFO."""
        return self._failure, self.run.failures, self.run.referee.laps, self._expert.act(self.state)

    def render(self) -> Any:
        if self._monitor and self.render_mode == "human":
            self._monitor.show()
        return (
            self._monitor.picture() if self._monitor and self.render_mode == "rgb_array" else None
        )

    def close(self) -> None:
        if self._monitor:
            self._monitor.close()
        self._monitor = None

    def _report(self) -> tuple[Packed, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        seen = self.sensor.observe(self.world.track, self.world.vehicle, self.state)
        *facts, action = self.facts()
        info = dict(zip(INFO, (*facts, np.array(action, np.float32)), strict=True))
        return self.sensor.pack(seen), info
