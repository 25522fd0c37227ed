"""Imitation from the teacher's states alone: feature matching, and GAIL's learnt features."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from corrigo.learn.training.models import PolicyModule
from corrigo.learn.training.rollouts import anywhere, log_chance, roll_out
from corrigo.learn.training.supervised import KEYS
from corrigo.run.exam import Report
from corrigo.tracks.track import Floats, Track
from corrigo.world.batch import RefereedBatch, States
from corrigo.world.physics import world_of
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation
from corrigo.world.state import State

EXPLORATION = 0.4
"""The spread of the Gaussian about the policy's action. Exams take the action itself."""
RUNS, DECISIONS, HELD_TICKS = 8, 40, 6
LEAST_SPREADS = (4.0, 1.0, 0.2)
"""The least spreads of speed, offset and heading error. A good teacher's own are too small."""
MOST_SPREADS_OFF = 4.0
DISCOUNT = 0.85
LEARNING_RATE = 0.003
LEARNT_FEATURES = 16
ADVERSARY_STEPS = 10
ADVERSARY_MOST_WEIGHT = 0.3
"""Small weights keep the features smooth, so that they show a poor policy which way is better."""

Visit = tuple[Track, State]


def lane_state(track: Track, state: State) -> tuple[float, float, float]:
    """Speed along the track, offset from its centre, and the course's angle to it."""
    _, offset = track.locate(state.x, state.y, state.progress)
    heading = track.place(state.progress)[2]
    along = state.vx * math.cos(heading) + state.vy * math.sin(heading)
    across = state.vy * math.cos(heading) - state.vx * math.sin(heading)
    return along, offset, math.atan2(across, max(along, 1.0))


class Features(Protocol):
    """The features of standardised lane states, which have the shape (n, 3)."""

    def __call__(self, states: Tensor) -> Tensor: ...

    def tell_apart(self, learner: Tensor, teacher: Tensor) -> None: ...


class Moments:
    """Fixed features: each value and its square."""

    def __call__(self, states: Tensor) -> Tensor:
        return torch.cat([states, states**2], 1)

    def tell_apart(self, learner: Tensor, teacher: Tensor) -> None:
        """Fixed features learn nothing."""


class Adversary:
    """Features between -1 and 1, trained to push the two means apart."""

    def __init__(self, seed: int) -> None:
        rng, shapes = np.random.default_rng(seed), [(3, 32), (32,), (32, LEARNT_FEATURES)]
        spread = ADVERSARY_MOST_WEIGHT
        self._weights = [torch.tensor(rng.uniform(-spread, spread, shape)) for shape in shapes]
        self._optimiser = torch.optim.Adam([w.requires_grad_() for w in self._weights], 0.01)

    def __call__(self, states: Tensor) -> Tensor:
        first, bias, second = self._weights
        return ((states @ first + bias).abs() @ second / 4).tanh()

    def tell_apart(self, learner: Tensor, teacher: Tensor) -> None:
        for _ in range(ADVERSARY_STEPS):
            self._optimiser.zero_grad()
            torch.autograd.backward(-(self(learner).mean(0) - self(teacher).mean(0)).abs().sum())
            self._optimiser.step()
            for weight in self._weights:
                weight.data.clamp_(-ADVERSARY_MOST_WEIGHT, ADVERSARY_MOST_WEIGHT)


def match(
    module: PolicyModule,
    visits: Sequence[Visit],
    features: Features,
    randomization: Randomization,
    steps: int,
    seed: int,
    report: Report,
) -> None:
    """Train `module` to minimise the L1 distance between mean features, in `steps` ticks."""
    shown = np.array([lane_state(*visit) for visit in visits])
    mean, spread = shown.mean(0), np.maximum(shown.std(0), LEAST_SPREADS)

    def standard(lane_states: Floats) -> Tensor:
        return torch.tensor((lane_states - mean) / spread).clamp(
            -MOST_SPREADS_OFF, MOST_SPREADS_OFF
        )

    config, teacher = module.config, standard(shown)
    optimiser = torch.optim.Adam(module.parameters(), LEARNING_RATE)
    worlds = [world_of(track, config.vehicle) for track in dict.fromkeys(t for t, _ in visits)]
    rng, used = np.random.default_rng(seed), 0
    while used < steps:
        batch = RefereedBatch.of(anywhere(worlds, randomization, rng) for _ in range(RUNS))
        rollout = roll_out(module, batch, DECISIONS, HELD_TICKS, EXPLORATION, rng)
        tracks = [batch.world(run).track for run in range(RUNS)] * (DECISIONS + 1)
        visited = standard(
            np.array([*map(lane_state, tracks, States(rollout.states.ravel()), strict=False)])
        )
        before, learner = visited[:-RUNS], visited[RUNS:]
        features.tell_apart(learner, teacher)
        with torch.no_grad():
            f = features(learner)
            rewards = -(f @ (f.mean(0) - features(teacher).mean(0)).sign())
        # REINFORCE: make each action likelier by as much as it did better than the baseline.
        means, actions = _mean_actions(module, rollout.decided_on), rollout.actions.reshape(-1, 2)
        log_chances = log_chance(torch.from_numpy(actions), means, EXPLORATION)
        optimiser.zero_grad()
        torch.autograd.backward(-(log_chances * _advantages(before.numpy(), rewards)).mean())
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - used / steps)
        optimiser.step()
        used += RUNS * DECISIONS * HELD_TICKS
        report(min(used / steps, 1.0))


def _advantages(states: Floats, rewards: Tensor) -> Tensor:
    """Discounted returns less the baseline: their regression on the state before acting."""
    returns = rewards.numpy().reshape(DECISIONS, RUNS).copy()
    for t in reversed(range(DECISIONS - 1)):
        returns[t] += DISCOUNT * returns[t + 1]
    weight_left = np.repeat(1 - DISCOUNT ** np.arange(DECISIONS, 0, -1), RUNS)[:, None]
    products = (states[:, :, None] * states[:, None]).reshape(len(states), -1)
    basis = np.hstack([np.ones_like(weight_left), states, products]) * weight_left
    better = returns.ravel() - basis @ np.linalg.lstsq(basis, returns.ravel())[0]
    return torch.tensor(better / (better.std() + 1e-9))


def _mean_actions(module: PolicyModule, seen: Observation) -> Tensor:
    """The policy's mean action for each observation, with its gradient."""
    outputs = module.outputs(*module.standardised(*map(torch.tensor, seen)))
    keyed = module.config.loss == "nll"
    return module.odds(outputs) @ torch.tensor(KEYS) if keyed else outputs
