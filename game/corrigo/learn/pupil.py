"""A learner being taught: the step that ends every round, in the window and headless."""

import hashlib
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import json
from torch import nn

from corrigo.drivers.actor import Actor
from corrigo.drivers.policy import Policy, load_policy, stored_policy
from corrigo.errors import UserError
from corrigo.learn.dataset import Source, gather, rehearsal
from corrigo.learn.own import OwnPolicy
from corrigo.learn.trainer import fit
from corrigo.names import EXAM_LAPS, Device
from corrigo.run.exam import Report, examine, silent
from corrigo.run.seeds import Stream
from corrigo.run.starts import USUAL, Variety
from corrigo.store.folder import Folder
from corrigo.store.learner import Exam, Round
from corrigo.tracks.track import Track
from corrigo.world.physics import World


class Pupil:
    """Keeps the learner's observations in memory, so that a round only reads what is new."""

    def __init__(
        self, folder: Folder, seed: int, device: Device = "cpu", module: nn.Module | None = None
    ) -> None:
        self.folder, self.seed, self._device = folder, seed, device
        self._module = module
        self._make = stored_policy if module is None else partial(OwnPolicy, module)
        self.design = folder.read().design
        self._sources: dict[Path, Source] = {}
        self.fresh: list[Path] = []
        """This round's recordings. They join the learner with it: a kill leaves no half round."""

    def sources(self) -> list[Source]:
        """The recordings that it learns from, read up to now."""
        paths = [
            self.folder.home.recordings / name for name in self.folder.read().kept
        ] + self.fresh
        try:
            self._sources = {p: self._sources.get(p) or Source(p, self.design) for p in paths}
            for source in self._sources.values():
                recording = source.recording
                self.design.require(recording.header.vehicle, self.folder.name, recording.path)
                source.catch_up()
        except UserError as error:
            raise UserError(
                f"{error} To go on without it, drop it in History or with `edit`."
            ) from None
        return list(self._sources.values())

    def has_new_labels(self) -> bool:
        learner, sources = self.folder.read(), self.sources()
        labels = sum(source.labels.count for source in sources)
        if not learner.rounds:
            return labels > 0
        last = learner.rounds[-1]
        if not last.labels:
            # It learnt from states alone, and cloning must not replace that unasked.
            return sum(source.labels.ticks for source in sources) > sum(last.ticks)
        # Swapping one recording for another may leave the count as it was.
        learnt = {
            name for name, ticks in zip(learner.recordings, last.ticks, strict=False) if ticks
        }
        return labels != last.labels or not learnt <= set(learner.kept)

    def latest_policy(self) -> Actor:
        """Or the one that the person went back to."""
        learner = self.folder.read()
        number = learner.chosen or len(learner.rounds)
        return load_policy(self.folder, learner.rounds[number - 1], self._make)

    def next_seed(self) -> int:
        return Stream.PRACTICE.seed(self.seed, len(self.folder.read().rounds))

    def retrain(
        self,
        method: str,
        report: Report = silent,
        newest_only: bool = False,
        mixture: tuple[float, ...] = (),
    ) -> Round:
        """Train on all labels so far, or this round's, and keep the policy as a new round."""
        sources = self.sources()
        used = [s for s in sources if s.recording.path in self.fresh or not newest_only]
        data = gather(used)
        trained = fit(
            self.design,
            data,
            self.next_seed(),
            report,
            device=self._device,
            module=self._module,
            rehearsed=rehearsal(used, len(data)),
        )
        labels = sum(source.labels.count for source in sources)
        return self.keep(method, trained.policy, labels, trained.validation_loss, mixture)

    def keep(
        self,
        method: str,
        policy: Policy | OwnPolicy,
        labels: int,
        validation_loss: float | None = None,
        mixture: tuple[float, ...] = (),
    ) -> Round:
        """As the next round, made from what `sources` last read."""
        read = {path: source.labels for path, source in self._sources.items()}
        paths = self.folder.recording_paths() + self.fresh
        facts = Round(
            round=0,
            method=method,
            labels=labels,
            teacher_seconds=round(sum(each.seconds for each in read.values()), 3),
            ticks=tuple(read[path].ticks if path in read else 0 for path in paths),
            validation_loss=validation_loss,
            sha256="",
            mixture=mixture,
        )
        fresh, self.fresh = self.fresh, []
        return self.folder.add_round(policy.weights, facts, fresh)

    def take_exam(
        self,
        round_: Round,
        tracks: Sequence[Track] = (),
        report: Report = silent,
        variety: Variety = USUAL,
        laps: int = EXAM_LAPS,
    ) -> Exam:
        """Every round meets the same gusts. The tracks default to those it was taught on."""
        tracks = tracks or [source.recording.track for source in self._sources.values()]
        distinct = sorted({t.spec: t for t in tracks}.values(), key=lambda track: track.name)
        worlds = [World(track, self.design.vehicle) for track in distinct]
        each = math.ceil(laps / len(worlds))
        policy = load_policy(self.folder, round_, self._make)
        result = examine(policy, worlds, each, Stream.VALIDATION, 0, report, variety)
        terms = hashlib.sha256(json.encode(([t.spec for t in distinct], each, variety)))
        exam = Exam(tuple(track.name for track in distinct), result.score, terms.hexdigest()[:12])
        self.folder.add_exam(round_.round, exam)
        return exam
