"""A recording as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corrigo.learn.data.timeline import Timeline
from corrigo.names import SENSORS
from corrigo.store.lines import Failed, PutBack, Rewound
from corrigo.tracks.track import Floats
from corrigo.world.physics import World
from corrigo.world.sensors.base import Packed, Sensor
from corrigo.world.state import State

STATE_COLUMNS = ("x", "y", "angle", "vx", "vy", "spin", "progress")
JUMPS = (Failed, PutBack, Rewound)
_NONE = (np.nan, np.nan)


@dataclass(frozen=True)
class Arrays:
    """One row per tick. Arrays of shape (n, 2) hold (steering, throttle), with NaN for none."""

    observations: Packed
    states: Floats
    """x, y, angle, vx, vy, spin and progress, before acting."""
    actions: Floats
    labels: NDArray[np.float32]
    control: Floats
    """The teacher's share of each axis."""
    teacher: Floats
    """The teacher's raw input, before the label rules are applied."""
    policy: Floats
    episodes: NDArray[np.int64]
    """The episode number, which goes up at each respawn or rewind."""
    paths: tuple[Path, ...]
    """The recordings that the rows are from."""
    tags: dict[str, str]


def arrays_of(timeline: Timeline, sensor: str | Sensor) -> Arrays:
    ticks, world = timeline.ticks, timeline.world
    states, jumps = [tick.state for tick in ticks], np.zeros(len(ticks) + 1, np.int64)
    for at, lines in timeline.events.items():
        jumps[at + 1] = at >= 0 and any(isinstance(line, JUMPS) for line in lines)
    return Arrays(
        observations_of(states, world, sensor),
        np.array([[getattr(state, name) for name in STATE_COLUMNS] for state in states]),
        np.array([tick.action for tick in ticks]),
        timeline.labels.values(),
        np.array([tick.control for tick in ticks]),
        np.array([tick.teacher or _NONE for tick in ticks]),
        np.array([tick.policy or _NONE for tick in ticks]),
        jumps[:-1].cumsum(),
        (timeline.recording.path,),
        dict(timeline.header.tags or {}),
    )


def joined_arrays(parts: Sequence[Arrays]) -> Arrays:
    """One after another. Each part begins a new episode."""

    def joined(columns: Sequence[Any]) -> Any:
        if isinstance(columns[0], dict):
            return {key: joined([each[key] for each in columns]) for key in columns[0]}
        return np.concatenate(columns)

    firsts = np.cumsum([0, *(part.episodes[-1] + 1 for part in parts)])
    names = ("observations", "states", "actions", "labels", "control", "teacher", "policy")
    return Arrays(
        **{name: joined([getattr(part, name) for part in parts]) for name in names},
        episodes=joined(
            [part.episodes + first for part, first in zip(parts, firsts, strict=False)]
        ),
        paths=tuple(path for part in parts for path in part.paths),
        tags=parts[0].tags,
    )


def observations_of(states: Sequence[State], world: World, sensor: str | Sensor) -> Packed:
    mounted = SENSORS[sensor].on(world.vehicle) if isinstance(sensor, str) else sensor
    return mounted.pack(mounted.observe_all(world.track, world.vehicle, states))
