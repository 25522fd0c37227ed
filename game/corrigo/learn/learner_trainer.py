"""Training one learner: reading its dataset, fitting a policy, and keeping and examining rounds.

torch is imported only when something is trained, because the window loads this module too.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import json

from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.trajectory import Trajectory
from corrigo.names import Device
from corrigo.run.exam import TREMOR, Report, examine, part_of
from corrigo.run.seeds import Stream
from corrigo.store.fingerprint import Fingerprint, fingerprint
from corrigo.store.learners.learner import Exam, Round
from corrigo.store.learners.sources import bring_home
from corrigo.store.learners.store import LearnerStore, Weights
from corrigo.store.recording import Recording
from corrigo.world.physics import world_of

if TYPE_CHECKING:
    from torch.nn import Module

    from corrigo.learn.training.models import PolicyModule


@dataclass(frozen=True)
class Update:
    """What a method makes of a dataset: the next round's weights."""

    weights: Weights
    validation_loss: float | None = None
    mixture: tuple[float, ...] = ()
    """For SMILe: the chance of each round's weights, up to these."""
    uses_labels: bool = True


class LearnerTrainer:
    """Keeps the learner's observations in memory, so that a round only reads what is new."""

    def __init__(
        self,
        store: LearnerStore,
        device: Device = "cpu",
        module: "Module | None" = None,
        graph: bytes | None = None,
    ) -> None:
        """`module` is the user's own, if it was given, and `graph` is its export."""
        self.store, self.config = store, store.read().config
        self._device, self._module, self._graph = device, module, graph
        self._read: dict[Path, Trajectory] = {}
        self._known: dict[Path, Fingerprint] = {}

    @property
    def graph(self) -> bytes | None:
        """The graph that the next round runs in, if that is a user's own module."""
        return self._graph or self.store.graph()

    def dataset(self) -> Dataset:
        """Everything that the learner learns from, read up to now."""
        self.store.require_recordings()
        learner = self.store.read()
        paths = [self.store.home.recordings / name for name in learner.kept]
        self._read = {path: self._read[path] for path in paths if path in self._read}
        try:
            return Dataset(self.read(paths).trajectories, frozenset(learner.peers))
        except UserError as error:
            advice = "To go on without it, leave it out in History or with `edit --drop`."
            raise UserError(f"{error} {advice}") from None

    def read(self, paths: Sequence[Path]) -> Dataset:
        for path in paths:
            self.config.require(Recording(path).header.vehicle, self.store.name, path)
            known = self._known.get(path)
            if path not in self._read or not (known and known.fits(path)):
                self._read[path] = Trajectory(path, self.config)
            self._known[path] = fingerprint(path)
            self._read[path].catch_up()
        return Dataset([self._read[path] for path in paths])

    def unlearnt(self, dataset: Dataset) -> Dataset:
        """The trajectories that hold ticks which the last round had not seen."""
        learnt = self.store.read().ticks_learnt
        return Dataset(
            [t for t in dataset if t.labels.ticks > learnt.get(t.recording.path.name, 0)]
        )

    def has_changed(self, dataset: Dataset) -> bool:
        """Whether there is anything to learn that the last round did not."""
        learner = self.store.read()
        if not learner.rounds:
            return dataset.label_count > 0
        if not learner.rounds[-1].labels:
            # It learnt from states alone, and cloning must not replace that unasked.
            return any(self.unlearnt(dataset))
        # Swapping one recording for another may leave the count as it was.
        dropped = any(
            ticks and name in learner.dropped for name, ticks in learner.ticks_learnt.items()
        )
        return dropped or dataset.label_count != learner.rounds[-1].labels

    def newest_policy(self) -> Policy | None:
        """The policy that teaching continues from."""
        newest = self.store.read().newest
        return load_policy(self.store, newest) if newest else None

    def random_policy(self, seed: int) -> Policy:
        return NetworkPolicy(self.config, self.new_module(seed).weights(), self.graph)

    def new_module(self, seed: int) -> "PolicyModule":
        from corrigo.learn.training.supervised import new_module

        return new_module(self.config, seed, self._own_module())

    def fit(self, dataset: Dataset, teaching: TeachingConfig, report: Report) -> Update:
        """Supervised learning on the dataset's labels."""
        from corrigo.learn.training import supervised

        samples = dataset.samples(teaching.aids, {track.spec for track in teaching.tracks})
        seed, own = teaching.training_seed, self._own_module()
        return Update(*supervised.fit(self.config, samples, seed, report, None, self._device, own))

    def keep(self, update: Update, dataset: Dataset, method: str) -> Round:
        """Store the next round. New recordings join the learner in the same write."""
        if graph := self.graph:
            from corrigo.learn.training.verification import verify_trained

            world = world_of(dataset.trajectories[-1].track, self.config.vehicle)
            verify_trained(self.new_module(0), update.weights, graph, world)
        for each in dataset:
            if each.recording.path.parent == self.store.scratch:
                self._read.pop(each.recording.path)
                each.recording.path = bring_home(each.recording.path, self.store.home, move=True)
        names, by_name = self.store.read().recordings, {t.recording.path.name: t for t in dataset}
        fresh = [each.recording.path for name, each in by_name.items() if name not in names]
        names += tuple(path.name for path in fresh)
        facts = Round(
            round=0,
            method=method,
            labels=dataset.label_count if update.uses_labels else 0,
            teacher_seconds=round(dataset.teacher_seconds, 3),
            ticks=tuple(by_name[name].labels.ticks if name in by_name else 0 for name in names),
            validation_loss=update.validation_loss,
            sha256="",
            mixture=update.mixture,
        )
        return self.store.add_round(update.weights, facts, fresh, graph)

    def examine(self, teaching: TeachingConfig, report: Report) -> list[int]:
        """Examine each round that has had no exam, and the best if its exam was another one."""
        learner = self.store.read()
        waiting = [round_ for round_ in learner.rounds if not round_.exam]
        if not waiting or not teaching.exam_laps:
            return []
        tracks = teaching.exam_tracks or (*self.store.tracks(), *teaching.tracks)
        distinct = sorted({t.spec: t for t in tracks}.values(), key=lambda track: track.name)
        worlds = [world_of(track, self.config.vehicle) for track in distinct]
        laps, varied = math.ceil(teaching.exam_laps / len(worlds)), teaching.randomization
        described = json.encode(
            ([track.spec for track in distinct], laps, varied, TREMOR, "spread")
        )
        names, terms = tuple(t.name for t in distinct), hashlib.sha256(described).hexdigest()[:12]
        if (best := learner.top_ranked) and best.exam and best.exam.terms != terms:
            waiting.append(best)
        exams = {}
        for i, round_ in enumerate(waiting):
            policy, part = load_policy(self.store, round_), part_of(report, i, len(waiting))
            result = examine(policy, worlds, laps, Stream.VALIDATION, 0, part, varied)
            exams[round_.round] = Exam(names, result.score, terms, result.by_track)
        self.store.add_exams(exams)
        return list(exams)

    def _own_module(self) -> "Module | None":
        """The user's module if it was given, and else that module rebuilt from its graph."""
        if self._module is not None or self.config.model != "own":
            return self._module
        from corrigo.learn.training.graph_module import GraphModule

        return GraphModule(self.graph or b"")
