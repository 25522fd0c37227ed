"""Teaching a fine-tuned policy more, without undoing what it learnt alone.

Labels cannot make that policy again from scratch. So it goes on from its own weights, and learns
the newer labels together with its own actions in the states that it reaches by itself.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from corrigo.learn.data.samples import Labelled, Samples
from corrigo.learn.training.models import PolicyModule
from corrigo.learn.training.rollouts import Rollout, act, anywhere, roll_out
from corrigo.run.exam import Report
from corrigo.world.batch import RefereedBatch
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation

RUNS, DECISIONS, HELD_TICKS, EXPLORATION = 256, 64, 4, 0.3
RETAINED_TRACKS = 24
"""It drives on this many generated tracks, besides its own."""
BLAMED_DECISIONS, SAME_PLACE_M = 20, 10.0
STEPS, OWN_ROWS, NEW_ROWS, LEARNING_RATE = 250, 384, 128, 0.001
LABELS_AS_HEAVY, LEAST_WEIGHT = 20_000, 0.1
"""This many new labels weigh as much as all of its own driving, and a few weigh at least this."""


def learn_more(
    module: PolicyModule,
    new: Samples,
    parts: Sequence[Labelled],
    worlds: Sequence[World],
    randomization: Randomization,
    seed: int,
    report: Report,
) -> None:
    """`new` are the rows that have been made from the labels in `parts`."""
    rng = np.random.default_rng(seed)
    batch = RefereedBatch.of(anywhere(worlds, randomization, rng) for _ in range(RUNS))
    rollout = roll_out(module.eval(), batch, DECISIONS, HELD_TICKS, EXPLORATION, rng)
    own, own_actions = rollout.decided_on, rollout.means.reshape(-1, 2)
    worth_keeping = np.flatnonzero(~_is_overruled(rollout, batch, parts))
    weight = max(new.taught.sum() / LABELS_AS_HEAVY, LEAST_WEIGHT)
    weights = torch.tensor([1 / OWN_ROWS] * OWN_ROWS + [weight / NEW_ROWS] * NEW_ROWS)
    optimiser = torch.optim.Adam(module.parameters(), fused=True)
    drawn = rng.choice(len(new), (STEPS, NEW_ROWS), p=new.weights / new.weights.sum())
    for step, rows in enumerate(drawn):
        own_rows = rng.choice(worth_keeping, OWN_ROWS)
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


def _is_overruled(
    rollout: Rollout, batch: RefereedBatch, parts: Sequence[Labelled]
) -> NDArray[np.bool_]:
    """For each decision, whether it led to a failure, or was at a place that has new labels."""
    overruled, states = np.zeros_like(rollout.failed), rollout.states[:-1]
    for t, run in zip(*rollout.failed.nonzero(), strict=True):
        overruled[max(t - BLAMED_DECISIONS, 0) : t + 1, run] = True
    for number, world in enumerate(batch.worlds):
        track, here = world.track, states["world"] == number
        place_m = SAME_PLACE_M * track.spec.terrain.size * track.size
        for part in (each for each in parts if each.trajectory.track.spec == track.spec):
            taught = part.trajectory.columns("progress")[part.labelled] % track.length // place_m
            overruled[here] |= np.isin(states["progress"][here] % track.length // place_m, taught)
    return overruled.ravel()
