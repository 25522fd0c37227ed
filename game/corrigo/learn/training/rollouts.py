"""Rollouts: many runs of a policy with noise on its actions, for reinforcement learning."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from corrigo.learn.training.models import PolicyModule
from corrigo.tracks.track import Floats
from corrigo.world.batch import STATE, RefereedBatch
from corrigo.world.sensors.base import Observation


@dataclass(frozen=True)
class Rollout:
    """Each array has the axes (decision, run). `seen` and `states` also have the last outcome."""

    seen: Observation
    states: NDArray[Any]
    means: NDArray[np.float32]
    """The policy's own actions."""
    actions: NDArray[np.float32]
    """Those with the noise, which were executed."""
    gained_m: Floats
    failed: NDArray[np.bool_]
    """A run that fails is respawned before its next decision, as in an exam."""

    @property
    def decided_on(self) -> Observation:
        """A row for each decision of each run, in the order of `actions.reshape(-1, 2)`."""
        return Observation(*(x[:-1].reshape(-1, *x.shape[2:]) for x in self.seen))


def act(module: PolicyModule, seen: Observation) -> Tensor:
    """The action that the policy would drive with, for each row."""
    sensor = module.config.sensor
    inputs = sensor.model_inputs(sensor.pack(seen)).values()
    return cast(Tensor, module(*map(torch.from_numpy, inputs)))


@torch.no_grad()
def roll_out(
    module: PolicyModule,
    batch: RefereedBatch,
    decisions: int,
    held_ticks: int,
    spread: float,
    rng: np.random.Generator,
) -> Rollout:
    """Drive the batch on. Each action has Gaussian noise of this spread, and is held a while."""
    sensor, shape = module.config.sensor, (decisions, len(batch.all))
    # As plain bytes, because numpy is slow to copy records field by field.
    rows = batch.states.view(f"V{STATE.itemsize}")
    seen, states, means = [sensor.sense(batch, batch.all)], [rows.copy()], []
    actions = spread * rng.standard_normal((*shape, 2), np.float32)
    gained_m, failed = np.zeros(shape), np.zeros(shape, bool)
    for t in range(decisions):
        means.append(act(module, seen[-1]).numpy())
        actions[t] += means[-1]
        going, held = batch.all, actions[t].astype(float).clip(-1, 1)
        gained_m[t] = -batch.states["progress"]
        for _ in range(held_ticks):
            if batch.tick(going, held):
                failed[t, batch.failed(going)] = True
                going, held = going[~failed[t, going]], held[~failed[t, going]]
                batch.redraw()
        gained_m[t] += batch.states["progress"]
        batch.respawn(np.flatnonzero(failed[t]))
        seen.append(sensor.sense(batch, batch.all))
        states.append(rows.copy())
    observations = Observation(*map(np.stack, zip(*seen, strict=True)))
    visited = np.stack(states).view(STATE)
    return Rollout(observations, visited, np.stack(means), actions, gained_m, failed)
