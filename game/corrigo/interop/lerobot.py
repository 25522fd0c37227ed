"""Recordings as a LeRobotDataset, version 3. LeRobot itself is not needed to write one."""

import json
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from corrigo.errors import needing
from corrigo.interop.sources import Source, headers_of_one_vehicle, with_driving
from corrigo.learn.data.arrays import read_arrays
from corrigo.learn.data.timeline import Timeline
from corrigo.names import SENSORS
from corrigo.store.atomic import refuse_existing
from corrigo.world.sensors.base import Sensor
from corrigo.world.state import TICKS_PER_S, ticks
from corrigo.world.vehicles.base import Vehicle

with needing("lerobot"):
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

Columns = dict[str, NDArray[Any]]

DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO_PATH = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
FILES_A_CHUNK = 1000
VIDEO, CAMERA = "observation.images.camera", "camera64"
VIDEO_OPTIONS = {"crf": "12", "g": "2"}
"""Every other frame is a key frame, because training reads frames in a random order."""
LONGEST_EPISODE_S = 1000
"""LeRobot finds a frame by a 32-bit time, which is not exact enough much later than this."""
QUANTILES = (1, 10, 50, 90, 99)
PICTURES_AT_ONCE = 256
AXES = ["steering", "throttle"]


def write_lerobot(sources: Sequence[Source], path: Path, video: bool) -> None:
    """Write the dataset in a hidden folder, and move it to `path` once it is whole."""
    sources, path = with_driving(sources), path.resolve()
    headers = headers_of_one_vehicle(sources, "rays")
    _require_vacant(path)
    vehicle, has_traffic = headers[0].vehicle, any(header.traffic for header in headers)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".corrigo-", dir=path.parent) as scratch:
        rays = SENSORS["rays"].on(vehicle).sensing_vehicles(has_traffic)
        writer = _Writer(Path(scratch, "dataset"), vehicle, rays, video)
        for source in sources:
            writer.add(source)
        writer.finish()
        if _require_vacant(path):
            path.rmdir()
        writer.root.rename(path)


def _require_vacant(path: Path) -> bool:
    """Refuse a path that exists, unless it is an empty folder. Gives whether it is one."""
    if not (is_empty := path.is_dir() and path != Path.cwd() and not any(path.iterdir())):
        refuse_existing(path)
    return is_empty


class _Writer:
    """Each recording gets a file of data, and one of video."""

    def __init__(self, root: Path, vehicle: Vehicle, rays: Sensor, video: bool) -> None:
        self.root, self._vehicle, self._rays = root, vehicle, rays
        self._camera = SENSORS[CAMERA].on(vehicle) if video else None
        self._task = f"Take the {vehicle.words.noun} round the track, quickly and without failing."
        self._episodes, self._files, self._frames = list[dict[str, Any]](), 0, 0
        self._values = defaultdict[str, list[NDArray[Any]]](list)
        """What the statistics of the whole dataset are taken from."""

    def add(self, source: Source) -> None:
        timeline = Timeline(source.path)
        columns, episodes = self._columns(source, timeline)
        chunk, file = divmod(self._files, FILES_A_CHUNK)
        place = {"chunk_index": chunk, "file_index": file}
        table = pa.table({name: _column(values) for name, values in columns.items()})
        with pq.ParquetWriter(self._new(DATA_PATH.format(**place)), table.schema) as writer:
            for rows in episodes:
                writer.write_table(table.slice(rows[0], len(rows)))
        if self._camera:
            film = self._new(VIDEO_PATH.format(video_key=VIDEO, **place))
            columns[VIDEO] = _write_video(_pictures(self._camera, timeline), film)
        for rows in episodes:
            facts = source.facts(timeline.header) | {"recording": source.path.stem}
            self._episodes.append(self._episode(columns, rows, place) | facts)
        for name, values in columns.items():
            self._values[name].append(values)
        self._files, self._frames = self._files + 1, self._frames + len(table)

    def finish(self) -> None:
        episodes = self._new("meta/episodes/chunk-000/file-000.parquet")
        pq.write_table(pa.Table.from_pylist(self._episodes), episodes)
        tasks = pd.DataFrame({"task_index": [0]}, pd.Index([self._task], name="task"))
        tasks.to_parquet(self._new("meta/tasks.parquet"))
        stats = {name: _stats(np.concatenate(parts)) for name, parts in self._values.items()}
        info = {
            "codebase_version": "v3.0",
            "robot_type": f"corrigo_{self._vehicle.kind}",
            "total_episodes": len(self._episodes),
            "total_frames": self._frames,
            "total_tasks": 1,
            "chunks_size": FILES_A_CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": TICKS_PER_S,
            "splits": {"train": f"0:{len(self._episodes)}"},
            "data_path": DATA_PATH,
            "video_path": VIDEO_PATH if self._camera else None,
            "features": {name: self._feature(name, x[0]) for name, x in self._values.items()},
        }
        for name, content in (("stats", stats), ("info", info)):
            self._new(f"meta/{name}.json").write_text(json.dumps(content, indent=4), "utf-8")

    def _columns(self, source: Source, timeline: Timeline) -> tuple[Columns, list[NDArray[Any]]]:
        """A recording's columns, and the rows of each of its episodes."""
        arrays = read_arrays(source.path, "rays", self._rays.senses_vehicles)
        index = np.arange(len(arrays.episodes))
        episodes = [
            part
            for rows in np.split(index, np.flatnonzero(np.diff(arrays.episodes)) + 1)
            for part in np.split(rows, range(0, len(rows), ticks(LONGEST_EPISODE_S))[1:])
        ]
        lengths = [*map(len, episodes)]
        frames = np.concatenate([*map(np.arange, lengths)])
        view, feel = np.hsplit(np.asarray(arrays.observations), self._rays.shape)
        return {
            "observation.environment_state": view,
            "observation.state": feel,
            "action": arrays.actions.astype("f"),
            "label": arrays.labels,
            "control": arrays.control.astype("f"),
            "intervention": arrays.control.any(axis=1),
            "round": source.rounds_in(timeline),
            "timestamp": (frames / TICKS_PER_S).astype("f"),
            "frame_index": frames,
            "episode_index": len(self._episodes) + np.arange(len(lengths)).repeat(lengths),
            "index": self._frames + index,
            "task_index": np.zeros_like(index),
        }, episodes

    def _episode(self, columns: Columns, rows: NDArray[Any], at: dict[str, int]) -> dict[str, Any]:
        first, end = int(rows[0]), int(rows[-1]) + 1
        row: dict[str, Any] = {
            "episode_index": len(self._episodes),
            "tasks": [self._task],
            "length": len(rows),
            **{f"data/{key}": number for key, number in at.items()},
            "dataset_from_index": self._frames + first,
            "dataset_to_index": self._frames + end,
            "meta/episodes/chunk_index": 0,
            "meta/episodes/file_index": 0,
        }
        if self._camera:
            times = {"from_timestamp": first / TICKS_PER_S, "to_timestamp": end / TICKS_PER_S}
            row |= {f"videos/{VIDEO}/{key}": value for key, value in (at | times).items()}
        for name, values in columns.items():
            row |= {f"stats/{name}/{key}": x for key, x in _stats(values[first:end]).items()}
        return row

    def _feature(self, name: str, values: NDArray[Any]) -> dict[str, Any]:
        if name == VIDEO and self._camera:
            channels, height, width = self._camera.shape
            facts = {"height": height, "width": width, "channels": channels, "fps": TICKS_PER_S}
            facts |= {"codec": "h264", "pix_fmt": "yuv420p", "is_depth_map": False}  # type: ignore[dict-item]
            return {
                "dtype": "video",
                "shape": [height, width, channels],
                "names": ["height", "width", "channels"],
                "info": {f"video.{key}": x for key, x in facts.items()} | {"has_audio": False},
            }
        names = dict.fromkeys(("action", "label", "control"), AXES) | {
            "observation.environment_state": self._rays.view_names(),
            "observation.state": self._rays.feel_names(self._vehicle),
        }
        return {"dtype": values.dtype.name, "shape": [values[0].size], "names": names.get(name)}

    def _new(self, name: str) -> Path:
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return path


def _column(values: NDArray[Any]) -> Any:
    flat = pa.array(values.ravel())
    return pa.FixedSizeListArray.from_arrays(flat, values.shape[1]) if values.ndim > 1 else flat


def _pictures(camera: Sensor, timeline: Timeline) -> Iterator[NDArray[np.uint8]]:
    world = timeline.world
    for first in range(0, len(timeline.ticks), PICTURES_AT_ONCE):
        states = [tick.state for tick in timeline.ticks[first : first + PICTURES_AT_ONCE]]
        yield from camera.observe_all(world.track, world.vehicle, states).view.transpose(0, 2, 3, 1)


def _write_video(pictures: Iterator[NDArray[np.uint8]], path: Path) -> NDArray[np.uint8]:
    """Encode the pictures. Gives a few pixels of each, for the statistics."""
    rng, samples = np.random.default_rng(0), list[NDArray[np.uint8]]()
    with path.open("wb") as file, av.open(file, "w", "mp4") as video:
        stream = video.add_stream("libx264", TICKS_PER_S, dict(VIDEO_OPTIONS))
        assert isinstance(stream, av.VideoStream)
        for picture in pictures:
            if not samples:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            samples.append(picture[*rng.integers(len(picture), size=(2, 8))])
        video.mux(stream.encode())
    return np.array(samples)


def _stats(values: NDArray[Any]) -> dict[str, Any]:
    """LeRobot's statistics for each column, or each colour of pixels. NaN labels are left out."""
    is_pixels = values.ndim == 3
    table = values.reshape(-1, 3) / 255 if is_pixels else values.reshape(len(values), -1) * 1.0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = {"mean": np.nanmean(table, 0, float), "std": np.nanstd(table, 0, float)}
        percentile = np.nanpercentile if np.isnan(table).any() else np.percentile
        names = "min", *(f"q{each:02}" for each in QUANTILES), "max"
        found |= zip(names, percentile(table, (0, *QUANTILES, 100), 0), strict=True)
    shape = (-1, 1, 1) if is_pixels else (-1,)
    lists = {name: np.nan_to_num(x).reshape(shape).tolist() for name, x in found.items()}
    return lists | {"count": [len(values)]}
