"""Recognising a recording by its content, whatever its file is called."""

import codecs
import hashlib
import itertools
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

LINES_AT_ONCE, BYTES_AT_ONCE = 1000, 32_000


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
    return _read(path, frozenset([sys.maxsize if lines is None else lines]), _stamp(path))[-1]


class Index[T]:
    """Values by fingerprint. Looking a file up reads it once, however many values there are."""

    def __init__(self, known: Iterable[tuple[Fingerprint, T]]) -> None:
        self._things = defaultdict[str, list[T]](list)
        pairs = list(known)
        for each, thing in pairs:
            self._things[each.sha256].append(thing)
        self._counts = frozenset(each.lines for each, _ in pairs)

    def fitting(self, path: Path) -> list[T]:
        """The values whose fingerprints fit this file."""
        found = _read(path, self._counts, _stamp(path)) if self._counts and path.is_file() else ()
        return [thing for each in found for thing in self._things.get(each.sha256, ())]


def _stamp(path: Path) -> tuple[int, ...]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@lru_cache(maxsize=16_384)
def _read(path: Path, counts: frozenset[int], stamp: tuple[int, ...]) -> list[Fingerprint]:
    """A fingerprint for each count of lines. If the file ends sooner, the last is of all of it.

    `stamp` is only there to make the cache miss once the file has changed.
    """
    digest, done, found = hashlib.sha256(), 0, list[Fingerprint]()
    lines = itertools.chain.from_iterable(_whole_lines(path))
    for count in sorted(counts):
        while some := list(itertools.islice(lines, min(count - done, LINES_AT_ONCE))):
            digest.update(b"".join(some))
            done += len(some)
        found.append(Fingerprint(done, digest.hexdigest()))
        if done < count:
            break
    return found


def _whole_lines(path: Path) -> Iterator[Iterable[bytes]]:
    """The lines, less what an editor may change: line ends, blank lines and a byte-order mark."""
    with path.open("rb") as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        while some := file.readlines(BYTES_AT_ONCE):
            # A last line that is still being written has unclosed braces, and is left out.
            if not some[-1].endswith(b"\n") and some[-1].count(b"{") != some[-1].count(b"}"):
                some.pop()
            yield filter(None, map(bytes.strip, some))
