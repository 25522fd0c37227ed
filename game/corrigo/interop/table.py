"""Recordings as one CSV file, with a row a tick."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from corrigo.errors import printable
from corrigo.interop.sources import Source, headers_of_one_vehicle
from corrigo.learn.data.labels import read_labels
from corrigo.learn.data.trajectory import STATE
from corrigo.names import SENSORS
from corrigo.store.atomic import new_file, numbered
from corrigo.store.lines import Failed, Lapped, Moved, Swapped, Tick
from corrigo.store.recording import Recording
from corrigo.store.sheets import as_cell
from corrigo.world.sensors.base import Sensor
from corrigo.world.state import TICK_S

PAIRS = ("action", "policy", "teacher", "control", "label")
HEADINGS = (
    *("recording", "tick", "time_s", "episode", "lap", *STATE),
    *(f"{name}_{axis}" for name in PAIRS for axis in ("steering", "throttle")),
    *("hold", "failure", "learner", "mode", "teacher", "track", "tags", "round", "policy_round"),
)
FAILURE = HEADINGS.index("failure")


def write_csv(sources: Sequence[Source], path: Path, observations: bool = False) -> int:
    """Return the number of rows. An empty cell is an unlabelled axis or a missing driver."""
    count, sensor, more = 0, None, list[str]()
    if observations:
        headers = headers_of_one_vehicle(sources, "rays")
        vehicle, has_traffic = headers[0].vehicle, any(header.traffic for header in headers)
        sensor = SENSORS["rays"].on(vehicle).sensing_vehicles(has_traffic)
        more = [f"obs_{name}" for name in (*sensor.view_names(), *sensor.feel_names(vehicle))]
    with new_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer, names = csv.writer(file), set[Path]()
        writer.writerow([*HEADINGS, *more])
        for source in sources:
            # Files of one name from different folders stay apart.
            names.add(name := next(n for n in numbered(Path(source.path.name)) if n not in names))
            for row in _rows(source, as_cell(printable(name.stem)), sensor):
                writer.writerow(row)
                count += 1
    return count


def _rows(source: Source, name: object, sensor: Sensor | None) -> Iterator[list[object]]:
    recording, labels = Recording(source.path), read_labels(Recording(source.path)).values()
    facts, driving = [*map(as_cell, source.facts(recording.header).values())], None
    row, number, episode, lap, jumped = list[object](), 0, 0, 1, False
    for line in recording.read_on():
        if isinstance(line, Tick) and number < len(labels):
            if row:
                yield row
            episode, jumped = episode + jumped, False
            label = [None if np.isnan(x) else round(x, 5) for x in labels[number].tolist()]
            pairs = line.action, line.policy, line.teacher, line.control, label
            row = [name, number, round(number * TICK_S, 4), episode, lap]
            row += [getattr(line.state, column) for column in STATE]
            row += [value for pair in pairs for value in pair or (None, None)]
            row += [int(line.hold), None, *facts, source.round_of(number, driving), driving]
            if sensor:
                seen = sensor.observe(recording.track, recording.header.vehicle, line.state)
                row += np.concatenate(seen).astype(float).round(6).tolist()
            number += 1
        elif row and isinstance(line, Failed):
            row[FAILURE] = line.kind
        elif isinstance(line, Swapped):
            driving = line.round
        lap += isinstance(line, Lapped)
        jumped |= bool(row) and isinstance(line, Moved)
    if row:
        yield row
