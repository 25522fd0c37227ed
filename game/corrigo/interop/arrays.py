"""A recording as arrays, and as a CSV file."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import printable
from corrigo.learn.data.labels import read_labels
from corrigo.learn.data.timeline import Timeline
from corrigo.names import SENSORS
from corrigo.store.atomic import new_file, numbered
from corrigo.store.lines import Failed, Lapped, PutBack, Rewound, Tick
from corrigo.store.recording import Recording
from corrigo.store.sheets import as_cell
from corrigo.tracks.track import Floats
from corrigo.world.physics import World
from corrigo.world.sensors.base import Packed
from corrigo.world.state import TICK_S, State

STATE_COLUMNS = ("x", "y", "angle", "vx", "vy", "spin", "progress")
PAIRS = ("action", "policy", "teacher", "control", "label")
CSV_HEADINGS = (
    *("recording", "tick", "time_s", "episode", "lap", *STATE_COLUMNS),
    *(f"{name}_{axis}" for name in PAIRS for axis in ("steering", "throttle")),
    *("hold", "failure"),
)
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


def arrays_of(timeline: Timeline, sensor: str) -> Arrays:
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
    )


def observations_of(states: Sequence[State], world: World, sensor: str) -> Packed:
    mounted = SENSORS[sensor].on(world.vehicle)
    return mounted.pack(mounted.observe_all(world.track, world.vehicle, states))


def write_csv(recordings: Sequence[Path], path: Path) -> int:
    """Return the number of rows. An empty cell is an unlabelled axis or a missing driver."""
    count = 0
    with new_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(CSV_HEADINGS)
        names = list[Path]()
        for recording in recordings:
            # Files of one name from different folders stay apart.
            names.append(next(n for n in numbered(Path(recording.name)) if n not in names))
            for row in _rows(recording, as_cell(printable(names[-1].stem))):
                writer.writerow(row)
                count += 1
    return count


def _rows(path: Path, name: object) -> Iterator[list[object]]:
    labels = read_labels(Recording(path)).values()
    row, number, episode, lap, jumped = list[object](), 0, 0, 1, False
    for line in Recording(path).read_on():
        if isinstance(line, Tick) and number < len(labels):
            if row:
                yield row
            episode, jumped = episode + jumped, False
            label = [None if np.isnan(x) else round(x, 5) for x in labels[number].tolist()]
            pairs = line.action, line.policy, line.teacher, line.control, label
            row = [name, number, round(number * TICK_S, 4), episode, lap]
            row += [getattr(line.state, column) for column in STATE_COLUMNS]
            row += [value for pair in pairs for value in pair or (None, None)]
            row += [int(line.hold), None]
            number += 1
        elif row and isinstance(line, Failed):
            row[-1] = line.kind
        lap += isinstance(line, Lapped)
        jumped |= bool(row) and isinstance(line, JUMPS)
    if row:
        yield row
