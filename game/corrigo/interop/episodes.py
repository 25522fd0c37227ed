"""The episodes of one or more Gymnasium environments, which are the runs of one batch."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.drivers.driver import Held
from corrigo.errors import UserError, unknown
from corrigo.names import SENSORS, VEHICLES
from corrigo.run.control import policy_drives
from corrigo.run.loop import Run
from corrigo.store.home import find_home
from corrigo.store.recording import Recording
from corrigo.store.vehicles import vehicle_for
from corrigo.toml_files import converted
from corrigo.tracks.catalog import Catalog
from corrigo.tracks.check import checked
from corrigo.tracks.spec import validated
from corrigo.tracks.track import Floats, Track
from corrigo.world.batch import RefereedBatch, Rows
from corrigo.world.physics import World, world_of
from corrigo.world.randomization import among_traffic, require_room_for
from corrigo.world.sensors.base import Packed
from corrigo.world.state import MOST_RATE, State
from corrigo.world.vehicles.base import Vehicle

if TYPE_CHECKING:
    from corrigo.ui.monitor import Monitor

TrackLike = str | os.PathLike[str] | dict[str, Any]
STARTS = "anywhere", "onward", "fixed", "varied"
OPTIONS = "recording", "state", "tick", "track"
ENCOUNTERS = "bumps", "passes"
"""Among traffic, `info` has these too."""
ROW = "x", "y", "angle", "vx", "vy", "spin", "progress"
"""The columns of a recording's `states`."""


class Episodes:
    def __init__(
        self,
        count: int,
        vehicle: str | dict[str, Any],
        track: TrackLike | Sequence[TrackLike] | None = None,
        sensor: str = "rays",
        starts: str = "anywhere",
        respawn: bool = False,
        render_mode: str | None = None,
        traffic: int = 0,
    ) -> None:
        if starts not in STARTS:
            raise unknown("start", starts, STARTS)
        if isinstance(vehicle, dict):
            driven = converted(vehicle, VEHICLES[vehicle.get("kind", "car")])
        else:
            driven = vehicle_for(str(vehicle))
        given: Any = track if isinstance(track, list | tuple) else [track]
        if not given:
            raise UserError("The list of tracks is empty.")
        worlds = [world_of(_track(each, driven), driven) for each in given]
        for world in worlds:
            driven.require_room(world.track)
            require_room_for(world, traffic)
        if len(set(worlds)) < len(worlds):
            raise UserError("A track is in the list twice.")
        first = among_traffic(worlds[0], worlds[0].at_rest(0, 0), traffic)
        self.batch, self._traffic = RefereedBatch.of([(worlds[0], first)] * count, worlds), traffic
        self.sensor, self.respawns = (
            SENSORS[sensor].on(driven).sensing_vehicles(traffic > 0),
            respawn,
        )
        self.observation_space = self.sensor.space(driven)
        self._starts, self._render_mode, self.has_begun = starts, render_mode, False
        self._monitors: dict[int, Monitor] = {}
        self._shown: dict[int, Run] = {}
        """A run for each monitor to follow, which is given the same actions."""

    def reset(
        self,
        runs: Rows,
        seeds: Sequence[int | None],
        rng: np.random.Generator,
        options: Mapping[str, Any],
    ) -> None:
        """Begin new episodes. A run without a seed goes on from its last, or else takes `rng`'s."""
        for name in options.keys() - set(OPTIONS):
            raise unknown("option of reset", name, OPTIONS)
        column = self.batch.states["seed"]
        if not self.has_begun:
            column[:], self.has_begun = rng.integers(2**53, size=len(column)), True
        for run, seed in zip(runs, seeds, strict=True):
            column[run] = column[run] if seed is None else seed % 2**53
        self.restart(runs)
        if options:
            for run, (world, state) in zip(runs, self._asked_for(runs, options), strict=True):
                if "state" in options:
                    state = among_traffic(world, state, self._traffic)
                self.batch.resume(int(run), world, state)
            self.batch.redraw()
            self._follow(runs)

    def restart(self, runs: Rows) -> None:
        self.batch.restart(runs, self._starts in ("anywhere", "varied"), self._starts == "varied")
        for run in runs.tolist() if self._traffic else ():
            start = among_traffic(self.batch.world(run), self.batch.state(run), self._traffic)
            self.batch.set_others(run, start)
        self._follow(runs)

    def settle(self, runs: Rows, actions: Floats, has_news: bool) -> None:
        """Finish a step in which these runs were ticked with these actions."""
        if has_news:
            self.batch.respawn(self.batch.failed(runs) if self.respawns else runs[:0])
        if self._render_mode:
            for run, action in zip(runs.tolist(), actions.tolist(), strict=True):
                self._shown[run].tick(action)

    def observe(self, runs: Rows) -> tuple[Packed, NDArray[np.float32]]:
        """The observations of these runs, and the expert's actions."""
        seen = self.sensor.pack(self.sensor.sense(self.batch, runs))
        return seen, self.batch.expert_actions(runs).astype(np.float32)

    def render(self, run: int) -> NDArray[np.uint8] | None:
        if not (monitor := self._monitors.get(run)):
            return None
        if self._render_mode == "rgb_array":
            return monitor.picture()
        monitor.show()
        return None

    def close(self) -> None:
        while self._monitors:
            self._monitors.popitem()[1].close()

    def _follow(self, runs: Rows) -> None:
        for run in runs.tolist() if self._render_mode else ():
            from corrigo.ui.monitor import Monitor

            if run not in self._monitors:
                self._monitors[run] = Monitor(in_window=self._render_mode == "human")
            world, state = self.batch.world(run), self.batch.state(run)
            self._shown[run] = Run(world, state, policy_drives, policy=Held())
            self._monitors[run].follow(self._shown[run])

    def _asked_for(self, runs: Rows, options: Mapping[str, Any]) -> list[tuple[World, State]]:
        """The start of each of these runs, by the options of `reset`."""
        worlds, count = self.batch.worlds, len(self.batch.all)
        if options.keys() == {"recording", "tick"}:
            recording = Recording(find_home().find_recording(Path(options["recording"])))
            states = [tick.state for tick in recording.ticks()]
            world = next((x for x in worlds if x.track.spec == recording.header.track), None)
            if not world:
                raise UserError(
                    f"{recording.path} was driven on none of this environment's tracks."
                )
            ticks = _numbers(options["tick"], "tick", len(states), count)
            return [(world, states[ticks[run]]) for run in runs]
        if options.keys() - {"track"} != {"state"} or (len(worlds) > 1 and "track" not in options):
            raise UserError(
                "Give reset a `recording` and a `tick`, or a `state`. "
                "With several tracks, a state needs the number of its `track`."
            )
        tracks = _numbers(options.get("track", 0), "track", len(worlds), count)
        rows = _rows(options["state"], count)
        return [
            (
                worlds[tracks[run]],
                replace(self.batch.state(run), **dict(zip(ROW, rows[run], strict=True))),
            )
            for run in runs.tolist()
        ]


def _track(given: TrackLike | None, vehicle: Vehicle) -> Track:
    if isinstance(given, dict):
        return checked(validated(given))
    named = str(given or vehicle.terrain.default_track)
    return Catalog(find_home().tracks).find(named, vehicle.terrain, vehicle.size).track


def _numbers(given: Any, name: str, end: int, count: int) -> list[int]:
    """A number for each environment, from one for all or one for each."""
    numbers = np.asarray(given)
    is_whole = numbers.dtype.kind in "iu" and numbers.shape in ((), (count,))
    if not (is_whole and 0 <= numbers.min() <= numbers.max() < end):
        raise UserError(
            f"`{name}` must be from 0 to {end - 1}, or a list with one for each environment."
        )
    return [*map(int, np.broadcast_to(numbers, count))]


def _rows(given: Any, count: int) -> list[list[float]]:
    try:
        rows = np.broadcast_to(np.asarray(given, float), (count, len(ROW)))
    except TypeError, ValueError:
        rows = np.full((count, len(ROW)), np.nan)
    if not ((np.abs(rows) < 1e9).all() and (np.abs(rows[:, 3:6]) <= MOST_RATE).all()):
        raise UserError(f"`state` must be a row of a recording's `states`: {', '.join(ROW)}.")
    listed: list[list[float]] = rows.tolist()
    return listed
