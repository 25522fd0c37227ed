"""Fine-tuning: a taught learner trains alone, by reinforcement learning. It is not imitation.

`training/ppo.py` has the algorithm. This file says where it trains, and which checkpoint is kept.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from corrigo.drivers.policy import NetworkPolicy
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.executors import tell
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.learn.practice import worlds_like
from corrigo.run.exam import Report, examine
from corrigo.run.seeds import Stream
from corrigo.run.solo import Start, is_fast
from corrigo.store.learners.learner import FINETUNE
from corrigo.store.learners.store import Weights
from corrigo.world.physics import World, world_of
from corrigo.world.randomization import Randomization
from corrigo.world.referee import Score

if TYPE_CHECKING:
    from corrigo.learn.training.models import PolicyModule

TRAINING_TRACKS, EXAM_TRACKS = 64, 16
"""How many tracks are generated to train on, and how many others to be examined on."""
CHECKPOINTS = 6
EXAM_LAPS, SLOW_EXAM_LAPS, LONGEST_EXAM_LAP_S = 120, 16, 120.0
FAILURE_LAPS = 3.0
"""When checkpoints are compared, a failure counts as much as the time of this many laps."""
EVERY_STATE = 10


class Checkpoint(NamedTuple):
    done: float
    """The share of the training that it has had."""
    weights: Weights
    score: Score

    @property
    def cost(self) -> float:
        lap_s, rate = self.score.mean_lap_s, self.score.mishaps_per_lap or 0.0
        return lap_s * (1 + FAILURE_LAPS * rate) if lap_s else math.inf


@dataclass(frozen=True)
class Finetune(Method):
    name = FINETUNE
    labels = None
    takes_input = False
    trains_alone = True
    play = PlayMode("finetune", "Train alone", "it practises without you")

    round_steps: int = 3_000_000
    """Ticks of the simulator that the learner practises for in a round."""

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        """It takes no teacher time."""
        return iter(())

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        learner = trainer.learner
        if not (newest := learner.newest):
            raise UserError("Only a learner that has been taught can train alone.")
        module = trainer.module_of(newest)
        as_taught = trainer.module_of(learner.last_taught(newest))
        if trainer.has_changed(dataset):
            weights = trainer.supervised(dataset, teaching, lambda _: report(0)).weights
            module, as_taught = trainer.module_with(weights), trainer.module_with(weights)
        own = trainer.own_worlds(dataset, teaching)
        shown = [
            (world_of(track, trainer.config.vehicle), state)
            for track, state in dataset.teacher_states()[::EVERY_STATE]
        ]
        seed, varied = teaching.seed_for(len(learner.rounds)), teaching.recipe.randomization
        kept = []
        for each in self.train(module, as_taught, trainer.graph, own, shown, varied, seed, report):
            kept.append(each)
            tell(report, each)
        report(1.0)
        update = trainer.trained(best_of(kept).weights, dataset, own[0])
        return replace(update, builds_on=[newest], finetuned_steps=self.round_steps)

    def train(
        self,
        module: PolicyModule,
        as_taught: PolicyModule,
        graph: bytes | None,
        own: Sequence[World],
        shown: Sequence[Start],
        varied: Randomization,
        seed: int,
        report: Report,
    ) -> Iterator[Checkpoint]:
        """Train `module`, and examine it before, now and then on the way, and at the end."""
        from corrigo.learn.training.ppo import ppo

        short = [world for world in own if world.lap_s < LONGEST_EXAM_LAP_S]
        examined = [*short[-EXAM_TRACKS:], *worlds_like(own, EXAM_TRACKS, TRAINING_TRACKS)]

        def checkpoint(done: float) -> Checkpoint:
            policy = NetworkPolicy(module.config, module.weights(), graph)
            laps = math.ceil((EXAM_LAPS if is_fast(policy) else SLOW_EXAM_LAPS) / len(examined))
            result = examine(policy, examined, laps, Stream.VALIDATION, 1, randomization=varied)
            return Checkpoint(done, policy.weights, result.score)

        yield checkpoint(last := 0.0)
        worlds = [*own, *worlds_like(own, TRAINING_TRACKS)]
        for done in ppo(module, as_taught, worlds, shown, varied, self.round_steps, seed):
            report(done)
            if int(done * CHECKPOINTS) > int(last * CHECKPOINTS):
                yield checkpoint(last := done)


def best_of(checkpoints: Sequence[Checkpoint]) -> Checkpoint:
    """A tie goes to the later one."""
    return min(reversed(checkpoints), key=lambda each: each.cost)
