"""Recordings as a Minari dataset."""

import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from corrigo.errors import UserError, needing
from corrigo.interop.arrays import arrays_of, observations_of
from corrigo.interop.env import action_space
from corrigo.learn.data.timeline import Timeline
from corrigo.names import SENSORS
from corrigo.store.lines import Failed
from corrigo.store.recording import Recording

with needing("minari"):
    import h5py  # noqa: F401
    import minari
    from minari.data_collector.episode_buffer import EpisodeBuffer
    from minari.storage.datasets_root_dir import get_dataset_path


def write_minari(recordings: Sequence[Path], name: str, root: Path | None, sensor: str) -> Path:
    """Write the dataset under `root`, or in Minari's own folder if that is None."""
    headers = [Recording(path).header for path in recordings]
    vehicle = headers[0].vehicle
    if len({header.vehicle.kind for header in headers}) > 1:
        raise UserError("These recordings are of different vehicles. A dataset holds one.")
    episodes = [episode for path in recordings for episode in _episodes(Timeline(path), sensor)]
    where = {"MINARI_DATASETS_PATH": str(root.resolve())} if root else {}
    # It warns of each optional fact that is left out, and the author is left out on purpose.
    with mock.patch.dict(os.environ, where), warnings.catch_warnings(action="ignore"):
        try:
            minari.create_dataset_from_buffers(
                name,
                episodes,
                action_space=action_space(),
                observation_space=SENSORS[sensor].on(vehicle).space(vehicle),
                description=f"Corrigo, teachers: {', '.join(sorted({h.teacher for h in headers}))}",
                data_format="hdf5",
                jpeg_encoding=False,
            )
        except (ValueError, TypeError) as error:
            raise UserError(f"Minari cannot make '{name}': {error}") from None
        return Path(get_dataset_path(name))


def _episodes(timeline: Timeline, sensor: str) -> Iterator[Any]:
    arrays, world = arrays_of(timeline, sensor), timeline.world
    starts = np.flatnonzero(np.diff(arrays.episodes)) + 1
    infos: dict[str, NDArray[Any]] = {
        "label": arrays.labels,
        "control": arrays.control,
        "teacher": arrays.teacher,
    }
    for rows in np.split(np.arange(len(arrays.episodes)), starts):
        last = timeline.ticks[rows[-1]]
        states = [*(timeline.ticks[i].state for i in rows), world.step(last.state, last.action)[0]]
        failed = any(isinstance(line, Failed) for line in timeline.events.get(rows[-1], ()))
        is_last = rows == rows[-1]
        gains = np.diff(np.maximum.accumulate([state.progress for state in states]))
        yield EpisodeBuffer(
            observations=observations_of(states, world, sensor),
            actions=arrays.actions[rows].astype(np.float32),
            rewards=(gains * ~(is_last & failed)).tolist(),
            terminations=(is_last & failed).tolist(),
            truncations=(is_last & (not failed)).tolist(),
            # A row an observation, as is usual. Nothing was done at the last.
            infos={k: np.vstack([v[rows], np.full(2, np.nan, v.dtype)]) for k, v in infos.items()},
        )
