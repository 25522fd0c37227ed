"""Recordings as a Minari dataset."""

import os
import re
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unittest import mock

import gymnasium
import msgspec
import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError, needing
from corrigo.interop.sources import Source, headers_of_one_vehicle, with_driving
from corrigo.learn.data.arrays import read_arrays
from corrigo.learn.data.timeline import Timeline
from corrigo.names import SENSORS
from corrigo.store.atomic import refuse_existing
from corrigo.store.lines import Failed

with needing("minari"):
    import h5py  # noqa: F401
    import minari
    from minari.data_collector.episode_buffer import EpisodeBuffer
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage.datasets_root_dir import get_dataset_path


# Minari's own pattern lets the version be left out, and then fails half-way.
DATASET_ID = re.compile(r"(?:([-\w]{2,}(?:/[-\w]+)*)/)?[-\w]+-v[0-9]+")


def write_minari(sources: Sequence[Source], name: str, root: Path | None, sensor: str) -> Path:
    """Write the dataset under `root`, or in Minari's own folder if that is None.

    It is made in a hidden folder, which Minari does not list, and moved into place once whole.
    """
    if not (parsed := DATASET_ID.fullmatch(name)):
        raise UserError(f"'{name}' is not a Minari id. Use NAME-v0, or GROUP/NAME-v0.")
    headers = headers_of_one_vehicle(sources := with_driving(sources), sensor)
    has_traffic = any(header.traffic for header in headers)
    found = (each for source in sources for each in _episodes(source, sensor, has_traffic))
    episodes, facts = zip(*found, strict=True)
    root = root.resolve() if root else Path(get_dataset_path())
    refuse_existing(root / name)
    env = gymnasium.make(
        f"corrigo/{headers[0].vehicle.kind.capitalize()}-v0",
        track=msgspec.to_builtins(headers[0].track),
        sensor=sensor,
        starts="fixed",
        traffic=headers[0].traffic or int(has_traffic),
        vehicle=msgspec.to_builtins(headers[0].vehicle),
    )
    scratch = root / f".corrigo-{name.replace('/', '-')}"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        # Minari warns of each optional fact that is missing. The author is left out on purpose.
        with _datasets_in(scratch), warnings.catch_warnings(action="ignore"):
            dataset = minari.create_dataset_from_buffers(
                name,
                list(episodes),
                env=env,
                description=f"Corrigo, teachers: {', '.join(sorted({h.teacher for h in headers}))}",
                data_format="hdf5",
                jpeg_encoding=False,
            )
            dataset.storage.update_episode_metadata(facts)
        with _datasets_in(root):
            if parsed[1] and parsed[1] not in list_local_namespaces():
                create_namespace(parsed[1])
        return (scratch / name).rename(root / name)
    except (ValueError, TypeError) as error:
        raise UserError(f"Minari cannot make '{name}': {error}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _datasets_in(root: Path) -> AbstractContextManager[object]:
    patch: AbstractContextManager[object] = mock.patch.dict(
        os.environ, MINARI_DATASETS_PATH=str(root)
    )
    return patch


def _episodes(
    source: Source, sensor: str, has_traffic: bool
) -> Iterator[tuple[Any, dict[str, object]]]:
    """The episodes of a recording, each with its metadata."""
    timeline = Timeline(source.path)
    rounds = source.rounds_in(timeline).astype(float)
    arrays, world = read_arrays(source.path, sensor, has_traffic), timeline.world
    mounted = SENSORS[sensor].on(world.vehicle).sensing_vehicles(has_traffic)
    starts = np.flatnonzero(np.diff(arrays.episodes)) + 1
    infos: dict[str, NDArray[Any]] = {
        "label": arrays.labels,
        "control": arrays.control,
        "teacher": arrays.teacher,
        "policy": arrays.policy,
        "round": rounds,
    }
    for rows in np.split(np.arange(len(arrays.episodes)), starts):
        last = timeline.ticks[rows[-1]]
        states = [*(timeline.ticks[i].state for i in rows), world.step(last.state, last.action)[0]]
        failed = any(isinstance(line, Failed) for line in timeline.events.get(rows[-1], ()))
        is_last = rows == rows[-1]
        gains = np.diff(np.maximum.accumulate([state.progress for state in states]))
        episode = EpisodeBuffer(
            observations=mounted.pack(mounted.observe_all(world.track, world.vehicle, states)),
            actions=arrays.actions[rows].astype(np.float32),
            rewards=(gains * ~(is_last & failed)).tolist(),
            terminations=(is_last & failed).tolist(),
            truncations=(is_last & (not failed)).tolist(),
            # Minari has a row for each observation. The last has no action, so its row is NaN.
            infos={k: np.concatenate([v[rows], v[:1] * np.nan]) for k, v in infos.items()},
        )
        yield episode, {**source.facts(timeline.header), "round": int(rounds[rows[0]])}
