"""Knowing a recording by its content, whatever its file is called."""

import codecs
import hashlib
import itertools
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct


class Fingerprint(Struct, frozen=True, omit_defaults=True):
    """A checksum of a recording's first lines, which still fits once the recording has grown."""

    lines: Annotated[int, Meta(ge=0, le=2**40)] = 0
    sha256: str = hashlib.sha256().hexdigest()
    erasures: int = 0
    """How many entries a learner last saw in its file of later erasures, which only grows."""

    def fits(self, path: Path) -> bool:
        return path.is_file() and fingerprint(path, self.lines).sha256 == self.sha256


def fingerprint(path: Path, lines: int | None = None) -> Fingerprint:
    """The fingerprint of the whole file, or of at most this many of its lines."""
    stat = path.stat()
    return _read(path, lines, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=8192)
def _read(path: Path, lines: int | None, stamp: tuple[int, ...]) -> Fingerprint:
    digest, count = hashlib.sha256(), 0
    for line in itertools.islice(_whole_lines(path), lines):
        digest.update(line)
        count += 1
    return Fingerprint(count, digest.hexdigest())


def _whole_lines(path: Path) -> Iterator[bytes]:
    """The lines, less what an editor may change: line ends, blank lines and a byte-order mark."""
    with path.open("rb") as file:
        for raw in file:
            line = raw.removeprefix(codecs.BOM_UTF8).strip()
            if line and (raw.endswith(b"\n") or line.count(b"{") == line.count(b"}")):
                yield line
