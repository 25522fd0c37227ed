"""`corrigo/Car-v0` and `corrigo/Quad-v0`. docs/python.md describes their spaces and rewards."""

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
from corrigo.run.randomization import Randomization
from corrigo.run.seeds import Stream
from corrigo.store.home import find_home
from corrigo.store.lines import Failed, Line
from corrigo.store.vehicles import vehicle_for
from corrigo.toml_files import converted
from corrigo.tracks.catalog import Catalog
from corrigo.tracks.check import checked
from corrigo.tracks.spec import validated
from corrigo.world.physics import world_of
from corrigo.world.sensors.base import Packed
from corrigo.world.state import TICKS_PER_S
from corrigo.world.vehicles.base import controller

if TYPE_CHECKING:
    from corrigo.ui.monitor import Monitor


STARTS: dict[str, Starts] = {"anywhere": "onward", **{name: name for name in get_args(Starts)}}
"""`anywhere` is at rest at a random place, as an exam's laps begin and go on after a failure."""


def action_space() -> spaces.Space[Any]:
    return spaces.Box(-1, 1, (2,), np.float32)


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
        self._world, self._sensor = world_of(found, driven), SENSORS[sensor].on(driven)
        self._expert = controller(found, self._world.vehicle)
        self._randomization, self._respawn = Randomization(STARTS[starts]), respawn
        self.render_mode, self._anywhere = render_mode, starts == "anywhere"
        self._held = Held()
        self._monitor: Monitor | None = None
        self.action_space = action_space()
        self.observation_space = self._sensor.space(driven)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Packed, dict[str, Any]]:
        super().reset(seed=seed)
        practice_seed = Stream.PRACTICE.seed(int(self.np_random.integers(2**31)))
        along_m = self.np_random.uniform(0, self._world.track.length) * self._anywhere
        start = self._randomization.start(self._world, practice_seed, along_m)
        self._run = Run(self._world, start, policy_drives, policy=self._held)
        self._run.listeners.append(self._hear)
        self._state, self._failure = start, ""
        if self.render_mode:
            from corrigo.ui.monitor import Monitor

            self._monitor = self._monitor or Monitor(in_window=self.render_mode == "human")
            self._monitor.follow(self._run)
        return self._report()

    def step(self, action: NDArray[np.float32]) -> tuple[Packed, float, bool, bool, dict[str, Any]]:
        run, before = self._run, self._run.referee.laps
        self._held.action = as_action(action)
        self._failure = run.tick() or ""
        ends = bool(self._failure) and not self._respawn
        self._state = self._state if ends else run.state
        reward = 0.0 if self._failure else (run.referee.laps - before) * self._world.track.length
        observation, info = self._report()
        return observation, reward, ends, False, info

    def render(self) -> Any:
        return (
            self._monitor.picture() if self._monitor and self.render_mode == "rgb_array" else None
        )

    def close(self) -> None:
        if self._monitor:
            self._monitor.close()
        self._monitor = None

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed):
            self._state = line.state

    def _report(self) -> tuple[Packed, dict[str, Any]]:
        world = self._world
        if self._monitor and self.render_mode == "human":
            self._monitor.show()
        seen = self._sensor.observe(world.track, world.vehicle, self._state)
        return self._sensor.pack(seen), {
            "failure": self._failure,
            "failures": self._run.failures,
            "laps": self._run.referee.laps,
            "expert_action": np.array(self._expert.act(self._state), np.float32),
        }
