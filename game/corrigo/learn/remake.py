"""Making a round again from its learner's folder alone."""

import dataclasses

from msgspec.structs import replace

from corrigo.drivers.policy import NetworkPolicy
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import rule_of
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.base import Method
from corrigo.learn.methods.bc import built_in
from corrigo.run.exam import silent
from corrigo.store.learners.learner import Learner, Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording


class _Earlier(LearnerTrainer):
    """The trainer of a learner as it was just before one of its rounds."""

    def __init__(self, store: LearnerStore, round_: Round) -> None:
        super().__init__(store)
        self._round = round_

    @property
    def learner(self) -> Learner:
        now = self.store.read()
        return replace(now, rounds=now.rounds[: self._round.round - 1], chosen=self._round.parent)

    @property
    def graph(self) -> bytes | None:
        return self.store.graph(self._round) if self.config.model == "own" else None


def remake(store: LearnerStore, round_: Round, kind: type[Method] | None = None) -> NetworkPolicy:
    """Train the round again, and store nothing. `kind` is needed for a user's own method."""
    name = f"{store.name}@{round_.round}"
    if not round_.recipe:
        raise UserError(f"{name} was saved from your own code, or by a Corrigo before 0.5.0.")
    if not (kind := kind or built_in(round_.method)):
        raise UserError(f"{name} was fitted by your own {round_.method}. Give that as the method.")
    trainer, method = _Earlier(store, round_), kind.with_options(round_.options)
    teaching = TeachingConfig(method, (), round_.recipe, imitation_only=not round_.is_finetuned)
    paths, trajectories = store.recording_paths(), []
    learnt = enumerate(zip(paths, round_.ticks, strict=False))
    headers = {i: Recording(path).header for i, (path, ticks) in learnt if ticks}
    trainer.adapt_to_traffic(headers.values(), teaching)
    for i, header in headers.items():
        rule = rule_of(header, method.labels, round_.recipe.is_plain)
        if not (round_.recipe.aids.evidence or round_.recipe.aids.timing):
            # Before there were these aids, a correction that failed was learnt like any other.
            rule = dataclasses.replace(rule, drops_failed_corrections=False)
        read = round_.lines.get(i), round_.erasures.get(i, 0)
        trajectories.append(Trajectory(paths[i], trainer.config, rule, *read))
    dataset = Dataset(trajectories, frozenset(trainer.learner.same_batch))
    if dataset.digest() != round_.digest:
        raise UserError(f"The recordings of {name} no longer give the labels that it learnt.")
    update = method.update(trainer, dataset, teaching, silent)
    return NetworkPolicy(trainer.config, update.weights, update.graph)
