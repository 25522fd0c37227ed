"""Teaching a fine-tuned policy more, without undoing what it learnt alone.

Labels cannot make that policy again from scratch. So it goes on from its own weights, and learns
the newer labels together with its own actions in the states that it reaches by itself.
"""

from collections.abc import Sequence

import numpy as np
import torch

from corrigo.learn.data.samples import Samples
from corrigo.learn.training.models import PolicyModule
from corrigo.learn.training.rollouts import act, anywhere, roll_out
from corrigo.run.exam import Report
from corrigo.world.batch import RefereedBatch
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation

RUNS, DECISIONS, HELD_TICKS, EXPLORATION = 256, 64, 4, 0.3
RETAINED_TRACKS = 24
"""It drives on this many generated tracks, besides its own."""
BLAMED_DECISIONS = 20
"""This many decisions before one of its own failures are not worth keeping."""
STEPS, OWN_ROWS, NEW_ROWS, LEARNING_RATE = 250, 384, 128, 0.001
LABELS_AS_HEAVY = 20_000
"""This many new labels weigh as much as all of its own driving."""


def learn_more(
    module: PolicyModule,
    new: Samples,
    worlds: Sequence[World],
    randomization: Randomization,
    seed: int,
    report: Report,
) -> None:
    rng = np.random.default_rng(seed)
    batch = RefereedBatch.of(anywhere(worlds, randomization, rng) for _ in range(RUNS))
    rollout = roll_out(module.eval(), batch, DECISIONS, HELD_TICKS, EXPLORATION, rng)
    own, own_actions = rollout.decided_on, rollout.means.reshape(-1, 2).copy()
    for t, run in zip(*rollout.failed.nonzero(), strict=True):
        own_actions.reshape(DECISIONS, RUNS, 2)[max(t - BLAMED_DECISIONS, 0) : t + 1, run] = np.nan
    weight = new.taught.sum() / LABELS_AS_HEAVY
    weights = torch.tensor([1 / OWN_ROWS] * OWN_ROWS + [weight / NEW_ROWS] * NEW_ROWS)
    optimiser = torch.optim.Adam(module.parameters(), fused=True)
    drawn = rng.choice(len(new), (STEPS, NEW_ROWS), p=new.weights / new.weights.sum())
    for step, rows in enumerate(drawn):
        own_rows = rng.integers(len(own_actions), size=OWN_ROWS)
        views, feels, labels = (
            np.concatenate([kept[own_rows], newer[rows]])
            for kept, newer in zip((*own, own_actions), (*new.seen, new.labels), strict=True)
        )
        actions, targets = act(module, Observation(views, feels)), torch.from_numpy(labels)
        errors = actions - torch.where(targets.isnan(), actions.detach(), targets)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        optimiser.zero_grad()
        torch.autograd.backward(errors.square().sum(1) @ weights.float())
        optimiser.step()
        report(step / STEPS)
