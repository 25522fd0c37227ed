"""A learner on disk: a folder with `learner.json` and a safetensors file a round."""

import filecmp
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.store import versioned
from corrigo.store.atomic import locked, numbered, write_atomically
from corrigo.store.home import Home
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import FORMAT, Exam, Learner, Round
from corrigo.store.recording import SUFFIX, Recording, erasures_path
from corrigo.tracks.track import Track

Weights = dict[str, NDArray[np.float32]]

MAX_FILE_BYTES = 100_000_000


@dataclass(frozen=True)
class LearnerStore:
    """Every change is made under a lock and atomically, so two copies of the game can share it."""

    home: Home
    name: str

    @property
    def path(self) -> Path:
        return self.home.policies / self.name

    @property
    def file(self) -> Path:
        return self.path / "learner.json"

    def exists(self) -> bool:
        return self.file.is_file()

    def read(self) -> Learner:
        learner = versioned.decode(_read(self.file), Learner, FORMAT, self.file, "learner")
        sensor = learner.config.sensor
        if sensor.version != sensor.VERSION:
            raise UserError(
                f"{self.file}: it was taught with version {sensor.version} of the {sensor.name} "
                f"sensor, and this Corrigo has version {sensor.VERSION}."
            )
        return learner

    def config_or(self, new: PolicyConfig) -> PolicyConfig:
        """The learner's stored config, or `new` if the learner does not exist yet."""
        return self.read().config if self.exists() else new

    def try_read(self) -> Learner | None:
        """Give None for a damaged learner, so that one of them does not break a whole list."""
        try:
            return self.read()
        except (UserError, OSError):
            return None

    def is_shipped(self) -> bool:
        learner = self.try_read()
        return learner is not None and learner.shipped

    def recording_paths(self) -> list[Path]:
        return [self.home.recordings / name for name in self.read().recordings]

    def tracks(self) -> list[Track]:
        """The tracks that it was taught on, in order. Unreadable recordings are skipped."""
        found = {}
        for name in self.read().kept if self.exists() else ():
            with suppress(UserError, OSError):
                track = Recording(self.home.recordings / name).track
                found[track.spec] = track
        return list(found.values())

    @property
    def graph_path(self) -> Path:
        return self.path / "model.onnx"

    def graph(self) -> bytes | None:
        """The graph of a user's own module, if the learner has one."""
        learner = self.read()
        if learner.config.model != "own":
            return None
        if not (checksum := learner.graph_sha256):
            raise UserError(
                f"'{self.name}' was stored without the graph of your own torch module. "
                "Teach it one more round with corrigo.teach(..., module=...), which adds that."
            )
        if hashlib.sha256(data := _read(self.graph_path)).hexdigest() != checksum:
            raise UserError(f"{self.graph_path}: the graph is damaged (its checksum has changed).")
        return data

    def keep_graph(self, graph: bytes) -> None:
        """Store the graph of a user's own module, unless the learner already has one."""
        with locked(self.path):
            if not (old := self.read()).graph_sha256:
                write_atomically(self.graph_path, graph)
                self._write(replace(old, graph_sha256=hashlib.sha256(graph).hexdigest()))

    def weights_path(self, number: int) -> Path:
        return self.path / f"round-{number}.safetensors"

    def weights(self, round_: Round) -> Weights:
        path = self.weights_path(round_.round)
        data = _read(path)
        try:
            weights = safetensors.numpy.load(data)
        except (safetensors.SafetensorError, KeyError, TypeError) as error:
            raise UserError(f"{path}: the weights are damaged ({error}).") from None
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise UserError(f"{path}: some weights are not finite numbers.")
        # safetensors has no checksum of its own, and loads flipped bits without a word.
        if hashlib.sha256(data).hexdigest() != round_.sha256:
            raise UserError(f"{path}: the weights are damaged (their checksum has changed).")
        return weights

    def create(self, config: PolicyConfig) -> None:
        """Make the learner, unless it is there already."""
        with locked(self.path):
            if not self.exists():
                self._write(Learner(config=config))

    def add_recording(self, path: Path) -> None:
        """Add the recording unless the learner has it. One from elsewhere is copied home first."""
        name = _bring_home(path, self.home).name

        def with_it(old: Learner) -> Learner:
            dropped = tuple(other for other in old.dropped if other != name)
            recordings = tuple(dict.fromkeys([*old.recordings, name]))
            return replace(old, recordings=recordings, dropped=dropped)

        self.change(with_it)

    def add_round(self, weights: Weights, facts: Round, fresh: Sequence[Path] = ()) -> Round:
        """Keep a policy as the next round. This fills in the number and checksum of `facts`.

        `fresh` recordings, which are at home, join the learner in the same write.
        """
        data = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in weights.items()})
        with locked(self.path):
            old = self.read()
            new = replace(facts, round=len(old.rounds) + 1, sha256=hashlib.sha256(data).hexdigest())
            write_atomically(self.weights_path(new.round), data)
            # Only new teaching ends a going back. Dropping a recording does not.
            chosen = old.chosen if facts.method == "edit" else None
            names = (*old.recordings, *(path.name for path in fresh))
            self._write(replace(old, rounds=(*old.rounds, new), chosen=chosen, recordings=names))
        return new

    def add_exams(self, by_round: Mapping[int, Exam]) -> None:
        def examined(old: Learner) -> Learner:
            rounds = (replace(r, exam=by_round.get(r.round, r.exam)) for r in old.rounds)
            return replace(old, rounds=tuple(rounds))

        self.change(examined)

    def change(self, how: Callable[[Learner], Learner]) -> None:
        with locked(self.path):
            self._write(how(self.read()))

    def copy_to(self, copy: "LearnerStore") -> None:
        """The copy never counts as shipped. Within one home the two share their recordings."""
        learner = self.read()
        # A dropped recording may have been deleted since.
        names = tuple(
            _bring_home(path, copy.home).name
            if path.exists() or path.name in learner.kept
            else path.name
            for path in self.recording_paths()
        )
        with locked(copy.path):
            if copy.exists():
                raise UserError(f"There is already a learner called '{copy.name}'.")
            for number in range(1, len(learner.rounds) + 1):
                write_atomically(copy.weights_path(number), _read(self.weights_path(number)))
            if learner.graph_sha256 and (graph := self.graph()):
                write_atomically(copy.graph_path, graph)
            renamed = zip(learner.recordings, names, strict=True)
            dropped = (new for old, new in renamed if old in learner.dropped)
            copy._write(replace(learner, shipped=False, recordings=names, dropped=tuple(dropped)))

    def _write(self, learner: Learner) -> None:
        write_atomically(self.file, versioned.encode(replace(learner, format=FORMAT)))


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path}: a learner's file may hold at most {MAX_FILE_BYTES:,} bytes.")
    return path.read_bytes()


def _bring_home(path: Path, home: Home) -> Path:
    stem = re.sub(r"[\\:]", "-", path.stem)
    places = numbered(home.recordings / f"{stem}{SUFFIX}")
    place = next(p for p in places if not p.exists() or _same_recording(p, path))
    if place.exists():
        # As the disk spells it, where the disk ignores letter case.
        spelt = (p for p in home.recordings.iterdir() if p.name.casefold() == place.name.casefold())
        return next((p for p in spelt if p.samefile(place)), place)
    home.recordings.mkdir(parents=True, exist_ok=True)
    if erasures_path(path).exists():
        write_atomically(erasures_path(place), erasures_path(path).read_bytes())
    write_atomically(place, path.read_bytes())
    return place


def _same_recording(one: Path, other: Path) -> bool:
    """Whether two recordings hold the same driving and the same erasures."""
    erasures = {p.read_bytes() if p.exists() else b"" for p in map(erasures_path, (one, other))}
    return one.samefile(other) or (len(erasures) == 1 and filecmp.cmp(one, other, shallow=False))
