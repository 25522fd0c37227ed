"""Reading hand-ins as bytes. What is in them is only run in the examiner's process."""

import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from corrigo.drivers import onnx_file
from corrigo.drivers.graph import MAX_BYTES
from corrigo.drivers.onnx_data import read_model
from corrigo.errors import UserError, describe, printable
from corrigo.lab.experiment.results import Participation, is_result, read_result
from corrigo.store.learners import pack

SUFFIXES = (pack.SUFFIX, onnx_file.SUFFIX)
MOST_FILES = 5000
WHOLE_MODEL = "whole.onnx"
_NEEDED = re.compile(r"learner\.json|model\.onnx|round-[0-9]{1,6}\.safetensors")


@dataclass(frozen=True)
class HandIn:
    file: str
    members: dict[str, bytes] = field(default_factory=dict)
    """A pack's learner and weights, or the one ONNX model."""
    problem: str | None = None
    participation: Participation | None = None
    condition: str | None = None

    def __repr__(self) -> str:
        """It is a cache key, so it has a digest of the contents."""
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in self.members.items()}
        return f"HandIn({digests})"


def hand_ins(given: Sequence[Path]) -> list[HandIn]:
    """A folder stands for the hand-ins in it and below it. Each keeps its file's name."""
    paths = list(dict.fromkeys(path.absolute() for each in given for path in _files(each)))
    if not 0 < len(paths) <= MOST_FILES:
        raise UserError(f"Give 1 to {MOST_FILES:,} files that end in {' or '.join(SUFFIXES)}.")
    counts = Counter(path.name for path in paths)
    # Files of one name are told apart by their folders.
    above = {
        name: os.path.commonpath([p.parent for p in paths if p.name == name]) for name in counts
    }
    names = (printable(path.relative_to(above[path.name]).as_posix()) for path in paths)
    return [each for path, name in zip(paths, names, strict=True) for each in _read(path, name)]


def _files(given: Path) -> Iterator[Path]:
    if not given.exists():
        raise UserError(f"{given}: there is no such file or folder.")
    for path in sorted(given.rglob("*")) if given.is_dir() else [given]:
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(given).parts)
        wanted = path.suffix.lower() in (*SUFFIXES, ".zip") or (
            path == given and not path.name.endswith(".onnx.data")
        )
        if wanted and path.is_file() and not hidden:
            yield path


def _read(path: Path, name: str) -> list[HandIn]:
    try:
        if path.suffix.lower() == onnx_file.SUFFIX:
            return [HandIn(name, {WHOLE_MODEL: read_model(path)})]
        if not is_result(path):
            return [HandIn(name, _learner_in(path))]
        facts, packs = read_result(path)
        return [
            HandIn(name, _learner_in(io.BytesIO(data)), None, facts, condition)
            for condition, data in packs.items()
        ]
    except (UserError, OSError) as error:
        return [HandIn(name, problem=describe(error))]


def _learner_in(file: Path | IO[bytes]) -> dict[str, bytes]:
    members = pack.read_members(file, _NEEDED.fullmatch, MAX_BYTES)
    if "learner.json" not in members:
        raise UserError("this zip file is not a packed learner")
    return members
