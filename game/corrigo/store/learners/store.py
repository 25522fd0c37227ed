"""A learner on disk: a folder with `learner.json` and a safetensors file a round."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.numpy
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.errors import UserError, describe
from corrigo.store import versioned
from corrigo.store.atomic import claimed, locked, write_atomically
from corrigo.store.home import Home
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import FORMAT, Exam, Learner, Round
from corrigo.store.learners.migration import migrated
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.sources import bring_home, changes, relinked, stamped, with_recordings
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import drivable
from corrigo.tracks.spec import TrackSpec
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
        """Read `learner.json`. A recording that was renamed outside the game has its new name."""
        learner = versioned.decode(_read(self.file), Learner, FORMAT, self.file, "learner")
        sensor = learner.config.sensor
        if sensor.version != sensor.VERSION:
            raise UserError(
                f"{self.file}: it was taught with version {sensor.version} of the {sensor.name} "
                f"sensor, and this Corrigo has version {sensor.VERSION}."
            )
        return relinked(migrated(learner), self.home)

    def problems(self) -> list[str]:
        """A sentence for each of its files that is missing, damaged, cut short or replaced."""
        learner, found = self.read(), []
        checks: list[Callable[[], object]] = [partial(self.weights, r) for r in learner.rounds]
        for check in (*checks, self.graphs, self.require_recordings):
            try:
                check()
            except (UserError, OSError) as error:
                found.append(describe(error))
        return found

    def require_recordings(self) -> None:
        """Raise an error if a recording that the learner keeps is missing or has been changed."""
        if changed := changes(self.read(), self.home):
            told = " ".join(f"Its recording {name} {what}." for name, what in changed.items())
            raise UserError(
                f"'{self.name}' cannot be taught or packed. {told} Put the file back, or leave "
                "it out in History or with `edit --drop`. Restoring it accepts it as it is now."
            )

    def config_or(self, new: PolicyConfig) -> PolicyConfig:
        """The learner's stored config, or `new` if the learner does not exist yet."""
        return self.read().config if self.exists() else new

    def try_read(self) -> Learner | None:
        """Give None for a damaged learner, so that one of them does not break a whole list."""
        try:
            return self.read()
        except UserError, OSError:
            return None

    def is_shipped(self) -> bool:
        learner = self.try_read()
        return learner is not None and learner.shipped

    def recording_paths(self) -> list[Path]:
        return [self.home.recordings / name for name in self.read().recordings]

    def tracks(self) -> list[Track]:
        """The tracks that it was taught on, in order. Unreadable recordings are skipped."""
        if not self.exists():
            return []
        learner = self.read()
        found = {spec: drivable(spec, self.file) for spec in learner.tracks}
        for name in learner.kept:
            with suppress(UserError, OSError):
                track = Recording(self.home.recordings / name).track
                found[track.spec] = track
        return list(found.values())

    @property
    def graph_path(self) -> Path:
        return self.path / "model.onnx"

    def graph_paths(self) -> dict[str, Path]:
        """Each graph's file, by checksum. A later graph is named after its first round."""
        learner = self.read()
        later = {r.graph_sha256: self.path / f"round-{r.round}.onnx" for r in learner.rounds[::-1]}
        paths = later | {learner.graph_sha256: self.graph_path}
        return {checksum: path for checksum, path in paths.items() if checksum}

    def graph(self, round_: Round | None = None) -> bytes | None:
        """The graph of a user's own module, if it has one: this round's, or the newest round's."""
        learner = self.read()
        round_ = round_ or learner.newest
        checksum = (round_ and round_.graph_sha256) or learner.graph_sha256
        if not checksum and learner.config.model != "own":
            return None
        if not checksum:
            raise UserError(
                f"'{self.name}' was stored without the graph of your own torch module. "
                "Teach it one more round with corrigo.teach(..., module=...), which adds that."
            )
        return _read_graph(checksum, self.graph_paths()[checksum])

    def graphs(self) -> dict[Path, bytes]:
        return {path: _read_graph(checksum, path) for checksum, path in self.graph_paths().items()}

    def keep_graph(self, graph: bytes) -> None:
        """Store the first graph of a user's own module, unless rounds run in another already."""
        with locked(self.path):
            if not ((old := self.read()).graph_sha256 and old.rounds):
                write_atomically(self.graph_path, graph)
                self._write(replace(old, graph_sha256=hashlib.sha256(graph).hexdigest()))

    @property
    def scratch(self) -> Path:
        """Where a script's recordings are, until their round is kept."""
        return self.path / ".collecting"

    @contextmanager
    def teaching(self) -> Iterator[None]:
        """Keep other commands from teaching it, and clear away what an interrupted one left."""
        with claimed(self.path / ".teaching", f"Another command is teaching '{self.name}' now."):
            shutil.rmtree(self.scratch, ignore_errors=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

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

    def add_recordings(self, *paths: Path) -> None:
        """Add those that the learner does not have. One from elsewhere is copied home first."""
        self.change(lambda old: with_recordings(old, self.home, paths))

    def add_growing(self, path: Path, recipe: Recipe) -> None:
        """Add a recording that has just been begun at home, and the recipe to learn it by."""
        self.change(
            lambda old: replace(old, recordings=(*old.recordings, path.name), recipe=recipe)
        )

    def add_round(
        self, weights: Weights, facts: Round, fresh: Sequence[Path] = (), graph: bytes | None = None
    ) -> Round:
        """Keep a policy as the next round. This fills in the number and checksums of `facts`.

        `fresh` recordings, which are at home, join the learner in the same write.
        """
        data = weights_file(weights)
        with locked(self.path):
            old = self.read()
            new = replace(facts, round=len(old.rounds) + 1, sha256=hashlib.sha256(data).hexdigest())
            write_atomically(self.weights_path(new.round), data)
            if graph and (checksum := hashlib.sha256(graph).hexdigest()) != old.graph_sha256:
                new = replace(new, graph_sha256=checksum)
                if checksum not in self.graph_paths():
                    write_atomically(self.path / f"round-{new.round}.onnx", graph)
            # A round that the person went back to stays chosen after an edit, until new teaching.
            chosen = old.chosen if facts.is_edit else None
            names = (*old.recordings, *(path.name for path in fresh))
            learnt = [name for name, ticks in zip(names, new.ticks, strict=False) if ticks]
            grown = replace(old, rounds=(*old.rounds, new), chosen=chosen, recordings=names)
            grown = replace(grown, recipe=new.recipe or old.recipe)
            self._write(stamped(grown, self.home, learnt))
        return new

    def add_tracks(self, specs: Sequence[TrackSpec]) -> None:
        """Remember tracks that it has learnt on, although none of its recordings has them."""
        self.change(lambda old: replace(old, tracks=tuple(dict.fromkeys((*old.tracks, *specs)))))

    def add_exams(self, by_round: Mapping[int, Exam]) -> None:
        def examined(old: Learner) -> Learner:
            rounds = (replace(r, exam=by_round.get(r.round, r.exam)) for r in old.rounds)
            return replace(old, rounds=tuple(rounds))

        self.change(examined)

    def change(self, how: Callable[[Learner], Learner]) -> None:
        with locked(self.path):
            self._write(how(self.read()))

    def copy_to(self, copy: LearnerStore) -> None:
        """Copy the learner, never as a shipped one. Within one home, recordings are shared."""
        learner = self.read()
        # A dropped recording may have been deleted since.
        names = tuple(
            bring_home(path, copy.home).name
            if path.exists() or path.name in learner.kept
            else path.name
            for path in self.recording_paths()
        )
        with locked(copy.path):
            if copy.exists():
                raise UserError(f"There is already a learner called '{copy.name}'.")
            for number in range(1, len(learner.rounds) + 1):
                write_atomically(copy.weights_path(number), _read(self.weights_path(number)))
            for path, graph in self.graphs().items():
                write_atomically(copy.path / path.name, graph)
            renamed = learner.renaming(dict(zip(learner.recordings, names, strict=True)))
            copy._write(replace(renamed, shipped=False))

    def _write(self, learner: Learner) -> None:
        write_atomically(self.file, versioned.encode(replace(learner, format=FORMAT)))


def weights_file(weights: Weights) -> bytes:
    return safetensors.numpy.save({k: np.asarray(v, order="C") for k, v in weights.items()})


def _read_graph(checksum: str, path: Path) -> bytes:
    if hashlib.sha256(data := _read(path)).hexdigest() != checksum:
        raise UserError(f"{path}: the graph is damaged (its checksum has changed).")
    return data


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path}: a learner's file may hold at most {MAX_FILE_BYTES:,} bytes.")
    return path.read_bytes()
