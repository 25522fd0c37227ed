"""`corrigo/Car-v0` and `corrigo/Quad-v0`. docs/python.md describes their spaces and rewards."""

import math
from typing import TYPE_CHECKING, Any, get_args

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from corrigo.drivers.actor import as_action
from corrigo.drivers.driver import Held
from corrigo.drivers.expert import controller
from corrigo.errors import unknown
from corrigo.names import DEFAULT_TRACKS, SensorName, Starts, VehicleName
from corrigo.run.control import policy_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.run.starts import Variety
from corrigo.store.home import find_home
from corrigo.store.lines import Failed, Line
from corrigo.tracks.catalog import Catalog
from corrigo.world.physics import World
from corrigo.world.rays import NEAREST_M, Rays
from corrigo.world.sensors import SENSORS, Packed, Sensor, feel_mirror, observe, packed
from corrigo.world.state import TICKS_PER_S
from corrigo.world.vehicles import VEHICLES, Vehicle

if TYPE_CHECKING:
    from corrigo.ui.monitor import Monitor

MOST_FEEL = 100.0


def action_space() -> spaces.Space[Any]:
    return spaces.Box(-1, 1, (2,), np.float32)


def observation_space(sensor: Sensor, vehicle: Vehicle) -> spaces.Space[Any]:
    feel = np.full(len(feel_mirror(sensor, vehicle)), MOST_FEEL, np.float32)
    if isinstance(sensor, Rays):
        low, high = (
            np.full(sensor.shape, m, np.float32)
            for m in (math.log(NEAREST_M) - 0.01, math.log(sensor.reach_m) + 0.01)
        )
        return spaces.Box(np.concatenate([low, -feel]), np.concatenate([high, feel]))
    image = spaces.Box(0, 255, (sensor.pixels, sensor.pixels, 3), np.uint8)
    return spaces.Dict(image=image, feel=spaces.Box(-feel, feel))


class DrivingEnv(gymnasium.Env[Packed, NDArray[np.float32]]):
    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": TICKS_PER_S}  # noqa: RUF012

    def __init__(
        self,
        vehicle: VehicleName,
        track: str | None = None,
        sensor: SensorName = "rays",
        starts: Starts = "fixed",
        respawn: bool = False,
        render_mode: str | None = None,
    ) -> None:
        for what, value, known in (
            ("sensor", sensor, SENSORS),
            ("start", starts, get_args(Starts)),
        ):
            if value not in known:
                raise unknown(what, value, known)
        found = Catalog(find_home().tracks).find(str(track or DEFAULT_TRACKS[vehicle]), vehicle)
        self._world, self._sensor = World(found.track, VEHICLES[vehicle]), SENSORS[sensor][vehicle]
        self._expert = controller(found.track, self._world.vehicle)
        self._variety, self._respawn, self.render_mode = Variety(starts), respawn, render_mode
        self._held = Held()
        self._monitor: Monitor | None = None
        self.action_space = action_space()
        self.observation_space = observation_space(self._sensor, self._world.vehicle)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Packed, dict[str, Any]]:
        super().reset(seed=seed)
        start = self._variety.start(
            self._world, Stream.PRACTICE.seed(int(self.np_random.integers(2**31)))
        )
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
        return packed(observe(self._sensor, world.track, world.vehicle, self._state)), {
            "failure": self._failure,
            "failures": self._run.failures,
            "laps": self._run.referee.laps,
            "expert_action": np.array(self._expert.act(self._state), np.float32),
        }
