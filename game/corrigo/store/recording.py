"""Writing and reading recordings: append-only JSON Lines files."""

import os
import re
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from corrigo.errors import UserError, in_words
from corrigo.store import versioned
from corrigo.store.atomic import numbered, write_atomically
from corrigo.store.fingerprint import Fingerprint, Index, fingerprint
from corrigo.store.home import visible_files
from corrigo.store.lines import FORMAT, Erased, Header, Line, Tick
from corrigo.tracks.catalog import drivable

SUFFIX = ".jsonl"
ERASURES = ".erasures.json"
ERASURES_FORMAT = 1
COARSEST_TIME_S = 2.0
MAX_HEADER_BYTES = 4_000_000
MAX_LINE_BYTES = 10_000
MAX_FILE_BYTES = 2_000_000_000

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Line).decode


class _Erasures(msgspec.Struct):
    format: int
    erasures: list[Erased]
    recording: Fingerprint | None = None
    """The recording that the erasures belong to. Without this, their file's name tells."""


def erasures_path(recording: Path) -> Path:
    """The file of this recording's later erasures, or where that file would be.

    If the recording alone has been renamed, its erasures are found under their old name.
    """
    beside = recording.with_suffix(ERASURES)
    if beside.exists() and (_whose(beside) or Fingerprint()).fits(recording):
        return beside
    if strays := _strays_in(recording.parent)[1].fitting(recording):
        return min(strays)
    others = (path.with_suffix(ERASURES) for path in numbered(recording))
    return next(path for path in others if not path.exists())


def stray_erasures(folder: Path) -> list[Path]:
    """The files of erasures whose recording is no longer under their name."""
    return _strays_in(folder)[0]


def _strays_in(folder: Path) -> tuple[list[Path], Index[Path]]:
    changed_s = folder.stat().st_mtime if folder.is_dir() else 0.0
    # A folder's time is too coarse to show a second change soon after the first.
    settled = time.time() - changed_s > COARSEST_TIME_S
    return (_strays if settled else _strays.__wrapped__)(folder, changed_s)


@lru_cache(maxsize=8)
def _strays(folder: Path, changed_s: float) -> tuple[list[Path], Index[Path]]:
    """The stray files of erasures, and an index of them by the recordings that they belong to."""
    paths = [
        path
        for path in visible_files(folder, f"*{ERASURES}")
        if not (_whose(path) or Fingerprint()).fits(
            path.with_name(path.name.removesuffix(ERASURES) + SUFFIX)
        )
    ]
    return paths, Index((owner, path) for path in paths if (owner := _whose(path)))


def _whose(erasures: Path) -> Fingerprint | None:
    try:
        return _read_erasures(erasures).recording
    except UserError:
        return None


def _read_erasures(path: Path) -> _Erasures:
    with path.open("rb") as file:
        data = file.read(MAX_HEADER_BYTES)
    return versioned.decode(data, _Erasures, ERASURES_FORMAT, path, "list of erasures")


class Recorder:
    """Writes a new file, never an old one. Each line goes to the system at once, unbuffered."""

    def __init__(self, folder: Path, header: Header, prefix: str = "") -> None:
        """The file's name begins with `prefix`, or else with the time."""
        folder.mkdir(parents=True, exist_ok=True)
        about = re.sub(r"[^A-Za-z0-9]+", "-", f"-{header.track.name[:30]}-{header.mode}")
        stem = (prefix or time.strftime("%Y%m%d-%H%M%S")) + about
        for path in numbered(folder / f"{stem}{SUFFIX}"):
            self.path = path
            try:
                self._file = self.path.open("xb", buffering=0)
                break
            except FileExistsError:
                continue
        try:
            self.write(header)
        except OSError:
            self.path.unlink()
            raise

    def write(self, line: Header | Line) -> None:
        """After an OSError the file is closed, so a torn line can only ever be the last."""
        data = _encode(line) + b"\n"
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._file.close()
            error.filename = str(self.path)
            raise

    @property
    def closed(self) -> bool:
        return self._file.closed

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                os.fsync(self._file.fileno())


class Recording:
    """A recording being read, a line at a time. The file may still be growing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise UserError(f"{path}: there is no such recording.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path}: a recording may hold at most {MAX_FILE_BYTES:,} bytes.")
        with path.open("rb") as file:
            first, self._lines_read = b"", 0
            while not first.strip() and (first := file.readline(MAX_HEADER_BYTES)):
                self._lines_read += 1
            self._offset = file.tell()
        self.header = versioned.decode(first, Header, FORMAT, path, "recording")
        self.track = drivable(self.header.track, path)

    @property
    def share_read(self) -> float:
        return self._offset / self.path.stat().st_size

    def read_on(self) -> Iterator[Line]:
        """Yield the lines not yet read. A half-written last line is left for a later call."""
        with self.path.open("rb") as file:
            file.seek(self._offset)
            while text := file.readline(MAX_LINE_BYTES):
                try:
                    line = _decode(text) if text.strip() else None
                except versioned.DECODE_ERRORS as error:
                    if not text.endswith(b"\n") and len(text) < MAX_LINE_BYTES:
                        return
                    where = f"{self.path}, line {self._lines_read + 1}"
                    raise UserError(
                        f"{where}: the recording is damaged ({in_words(error)})."
                    ) from None
                self._offset += len(text)
                self._lines_read += text.endswith(b"\n")
                if line is not None:
                    yield line

    def later_erasures(self) -> list[Erased]:
        """Erasures made after the recording was closed, which are kept in a file beside it."""
        path = erasures_path(self.path)
        return _read_erasures(path).erasures if path.exists() else []

    def erase_later(self, *erased: Erased) -> None:
        erasures = _Erasures(
            ERASURES_FORMAT, [*self.later_erasures(), *erased], fingerprint(self.path)
        )
        write_atomically(erasures_path(self.path), _encode(erasures))

    def ticks(self) -> Iterator[Tick]:
        return (line for line in self.read_on() if isinstance(line, Tick))
