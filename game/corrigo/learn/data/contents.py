"""What each recording in a home holds. Reading one takes a while, so the answers are cached."""

from contextlib import suppress
from pathlib import Path

import msgspec

from corrigo import __version__
from corrigo.errors import UserError, describe
from corrigo.learn.data.labels import read_labels
from corrigo.store.atomic import write_atomically
from corrigo.store.home import Home, visible_files
from corrigo.store.recording import ERASURES, Recording, erasures_path, stray_erasures

CACHE = ".contents.json"


class Contents(msgspec.Struct, frozen=True):
    track: str
    mode: str
    teacher: str
    ticks: int
    labels: int


_Cache = dict[str, Contents]


def contents_of(home: Home) -> tuple[dict[Path, Contents], list[str]]:
    """The contents of each recording that can be read, and a sentence for each problem."""
    cache, cached, paths = home.recordings / CACHE, _Cache(), home.recording_paths()
    with suppress(OSError, msgspec.DecodeError):
        cached = msgspec.json.decode(cache.read_bytes(), type=_Cache)
    erasures = {path.name: _stamp(path) for path in visible_files(home.recordings, f"*{ERASURES}")}
    strays = stray_erasures(home.recordings)
    found, fresh, problems = dict[Path, Contents](), _Cache(), list[str]()
    for path in paths:
        try:
            erased = erasures.get(erasures_path(path).name, "") if erasures else ""
            key = f"{__version__} {_stamp(path)} {erased}"
            found[path] = fresh[key] = cached.get(key) or _read(Recording(path))
        except (UserError, OSError) as error:
            problems.append(describe(error))
    if fresh != cached:
        with suppress(OSError):
            write_atomically(cache, msgspec.json.encode(fresh))
    followed = {*map(erasures_path, paths)} if strays else ()
    problems += [
        f"{path}: these erasures are orphaned. Give them their recording's name to apply them."
        for path in strays
        if path not in followed
    ]
    return found, problems


def _read(recording: Recording) -> Contents:
    header, labels = recording.header, read_labels(recording)
    return Contents(header.track.name, header.mode, header.teacher, labels.ticks, labels.count)


def _stamp(path: Path) -> str:
    stat = path.stat()
    return f"{path.name!a} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
