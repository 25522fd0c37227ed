"""A learner being taught: the step that ends every round, in the window and headless."""

import math
from collections.abc import Sequence
from pathlib import Path

from corrigo.drivers.policy import Policy, load_policy
from corrigo.errors import UserError
from corrigo.learn.dataset import Source, gather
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

    def __init__(self, folder: Folder, seed: int, device: Device = "cpu") -> None:
        self.folder, self.seed, self._device = folder, seed, device
        self.design = folder.read().design
        self._sources: dict[Path, Source] = {}

    def sources(self) -> list[Source]:
        """The recordings that it learns from, read up to now."""
        paths = [self.folder.home.recordings / name for name in self.folder.read().kept]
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
        # Swapping one recording for another may leave the count as it was.
        last = learner.rounds[-1]
        learnt = {
            name for name, ticks in zip(learner.recordings, last.ticks, strict=False) if ticks
        }
        return labels != last.labels or not learnt <= set(learner.kept)

    def latest_policy(self) -> Policy:
        """Or the one that the person went back to."""
        learner = self.folder.read()
        return load_policy(self.folder, learner.rounds[(learner.chosen or 0) - 1])

    def retrain(self, method: str, report: Report = silent) -> Round:
        """Train on all labels so far, and keep the policy as a new round."""
        sources = self.sources()
        data = gather(sources)
        seed = Stream.PRACTICE.seed(self.seed, len(self.folder.read().rounds))
        trained = fit(self.design, data, seed, report, device=self._device)
        read = {source.recording.path: source.labels.ticks for source in sources}
        ticks = tuple(read.get(path, 0) for path in self.folder.recording_paths())
        facts = Round(
            round=0,
            method=method,
            labels=len(data),
            teacher_seconds=round(sum(source.labels.seconds for source in sources), 3),
            ticks=ticks,
            validation_loss=trained.validation_loss,
            sha256="",
        )
        return self.folder.add_round(trained.policy.weights, facts)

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
        policy = load_policy(self.folder, round_)
        result = examine(policy, worlds, each, Stream.VALIDATION, self.seed, report, variety)
        exam = Exam(tuple(track.name for track in distinct), result.score)
        self.folder.add_exam(round_.round, exam)
        return exam
