"""Rollouts: many runs of a policy with noise on its actions, for reinforcement learning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from corrigo.learn.training.models import PolicyModule
from corrigo.run.seeds import Stream
from corrigo.run.solo import Start
from corrigo.tracks.track import Floats
from corrigo.world.batch import STATE, RefereedBatch
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation


@dataclass(frozen=True)
class Rollout:
    """Each array has the axes (decision, run). `seen` and `states` also have the last outcome."""

    seen: Observation
    states: NDArray[Any]
    others: NDArray[Any]
    means: NDArray[np.float32]
    """The policy's own actions."""
    actions: NDArray[np.float32]
    """Those with the noise, which were executed."""
    gained_m: Floats
    failed: NDArray[np.bool_]
    """A run that fails is respawned before its next decision, as in an exam."""
    touched: NDArray[np.bool_]
    """Whether it touched another vehicle."""

    @property
    def decided_on(self) -> Observation:
        """A row for each decision of each run, in the order of `actions.reshape(-1, 2)`."""
        return Observation(*(x[:-1].reshape(-1, *x.shape[2:]) for x in self.seen))


def anywhere(
    worlds: Sequence[World], randomization: Randomization, rng: np.random.Generator
) -> Start:
    """A varied start in any of these worlds, with its own gusts and boulders."""
    world = worlds[int(rng.integers(len(worlds)))]
    return world, randomization.anywhere(world, Stream.PRACTICE.seed(int(rng.integers(2**31))))


def act(module: PolicyModule, seen: Observation) -> Tensor:
    """The action that the policy would drive with, for each row."""
    sensor = module.config.sensor
    inputs = sensor.model_inputs(sensor.pack(seen)).values()
    return cast(Tensor, module(*map(torch.from_numpy, inputs)))


def log_chance(actions: Tensor, means: Tensor, spread: float) -> Tensor:
    """The logarithm of each noisy action's density, apart from a constant."""
    return -(actions - means).square().sum(1) / (2 * spread**2)


def hold(
    batch: RefereedBatch, actions: NDArray[np.float32], ticks: int
) -> tuple[Floats, NDArray[np.bool_]]:
    """Hold an action in each run. Gives its progress, and whether it failed and was respawned."""
    going, held = batch.all, actions.astype(float).clip(-1, 1)
    before_m, failed = batch.states["progress"].copy(), np.zeros(len(going), bool)
    for _ in range(ticks):
        if batch.tick(going, held):
            failed[batch.failed(going)] = True
            going, held = going[~failed[going]], held[~failed[going]]
            batch.redraw()
    gained_m = batch.states["progress"] - before_m
    batch.respawn(np.flatnonzero(failed))
    return gained_m, failed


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
    others, touched = [batch.others.copy()], np.zeros(shape, bool)
    seen, states, means = [sensor.sense(batch, batch.all)], [rows.copy()], []
    actions = spread * rng.standard_normal((*shape, 2), np.float32)
    gained_m, failed = np.zeros(shape), np.zeros(shape, bool)
    for t in range(decisions):
        means.append(act(module, seen[-1]).numpy())
        actions[t] += means[-1]
        gained_m[t], failed[t] = hold(batch, actions[t], held_ticks)
        seen.append(sensor.sense(batch, batch.all))
        states.append(rows.copy())
        others.append(batch.others.copy())
        touched[t] = batch.tallies["ticks"] - batch.tallies["touched_at"] <= held_ticks
    observations = Observation(*map(np.stack, zip(*seen, strict=True)))
    visited = np.stack(states).view(STATE)
    return Rollout(
        observations, visited, np.stack(others), np.stack(means), actions, gained_m, failed, touched
    )
