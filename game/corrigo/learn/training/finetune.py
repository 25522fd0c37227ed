"""Fine-tuning a taught policy with PPO (Schulman and others, 2017).

The reward is progress, less a penalty for each failure. A squared pull keeps the policy's actions
near those that it was taught. Runs begin in the teacher's states, anywhere on generated tracks, and
shortly before recent failures, because a good driver's failures are too rare to wait for.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from corrigo.learn.training.models import PolicyModule
from corrigo.learn.training.rollouts import Rollout, act, roll_out
from corrigo.run.seeds import Stream
from corrigo.run.solo import Start
from corrigo.world.batch import RefereedBatch, States
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation
from corrigo.world.state import TICK_S

RUNS, DECISIONS, HELD_TICKS = 256, 32, 4
"""A rollout has this many runs of this many decisions. Each action is held for some ticks."""
EXPLORATION = (0.3, 0.2)
"""The spread of the noise on each action, at first and at last."""
FAILURE_S = 20.0
"""A failure costs as much as this many seconds of progress at the `expert`'s mean pace."""
DISCOUNT, GAE_LAMBDA, CLIP = 0.96, 0.85, 0.2
EPOCHS, MINIBATCH = 2, 1024
POLICY_RATE, CRITIC_RATE, MOST_GRADIENT = 0.0005, 0.003, 1.0
CRITIC_HIDDEN, VALUE_S = 64, 5.0
"""The critic's width, and the seconds of progress that one unit of its output stands for."""
CRITIC_FIRST = 0.03
"""For this share of the training only the critic learns."""
PULL = 0.1
RESTARTED = {"teacher": 8, "anywhere": 16, "failure": 40}
"""After each rollout, this many runs begin anew at each kind of start."""
BEFORE_FAILURE_S = (1.5, 4.0)
FAILURES_KEPT = 500


def finetune(
    module: PolicyModule,
    taught: PolicyModule,
    worlds: Sequence[World],
    shown: Sequence[Start],
    randomization: Randomization,
    steps: int,
    seed: int,
) -> Iterator[float]:
    """Train `module` for this many ticks, and yield the share that is done after each update.

    `shown` are the teacher's states, and the pull is towards `taught`.
    """
    rng, critic = np.random.default_rng(seed), Critic(module)
    starts = _Starts(worlds, shown, randomization, rng)
    batch = RefereedBatch.of((starts.anywhere() for _ in range(RUNS)), worlds)
    optimiser = torch.optim.Adam([{"params": x.parameters()} for x in (module, critic)], fused=True)
    updates = math.ceil(steps / (RUNS * DECISIONS * HELD_TICKS))
    module.eval()
    for update in range(updates):
        done = update / updates
        spread = float(np.interp(done, (0, 1), EXPLORATION))
        rollout = roll_out(module, batch, DECISIONS, HELD_TICKS, spread, rng)
        seen, actions = rollout.decided_on, torch.from_numpy(rollout.actions).flatten(0, 1)
        with torch.no_grad():
            advantages, returns = _advantages(rollout, critic, worlds)
            before = _log_chances(actions, torch.from_numpy(rollout.means).flatten(0, 1), spread)
            as_taught = act(taught, seen)
        rates = POLICY_RATE * (1 - done) if done >= CRITIC_FIRST else 0.0, CRITIC_RATE
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate
        shuffled = np.concatenate([rng.permutation(len(actions)) for _ in range(EPOCHS)])
        for rows in shuffled.reshape(-1, MINIBATCH):
            some = Observation(seen.view[rows], seen.feel[rows])
            means = act(module, some)
            ratios = (_log_chances(actions[rows], means, spread) - before[rows]).exp()
            clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.minimum(ratios * advantages[rows], clipped * advantages[rows]).mean()
            strayed = (means - as_taught[rows]).square().sum(1).mean()
            error = ((critic(some) - returns[rows]) / VALUE_S).square().mean()
            optimiser.zero_grad()
            torch.autograd.backward(error - gain + PULL * strayed)
            nn.utils.clip_grad_norm_(module.parameters(), MOST_GRADIENT)
            optimiser.step()
        starts.restart_some(batch, rollout)
        yield (update + 1) / updates


class Critic(nn.Module):
    """The value of an observation, in seconds of progress. It standardises as the policy does."""

    def __init__(self, policy: PolicyModule) -> None:
        super().__init__()
        self._standardised = policy.standardised
        size, width = policy.view_mean.numel() + len(policy.feel_mean), CRITIC_HIDDEN
        self.layers = nn.Sequential(
            nn.Linear(size, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, 1),
        )

    def forward(self, seen: Observation) -> Tensor:
        view, feel = self._standardised(*map(torch.from_numpy, seen))
        value: Tensor = self.layers(torch.cat([view.flatten(feel.dim() - 1), feel], -1))
        return value[..., 0] * VALUE_S


def _advantages(rollout: Rollout, critic: Critic, worlds: Sequence[World]) -> tuple[Tensor, Tensor]:
    """Generalised advantage estimation. Gives the standardised advantages, and the returns."""
    paces_mps = np.array([world.plan.mean_pace_mps for world in worlds])
    rewards = (
        rollout.gained_m / paces_mps[rollout.states["world"][:-1]] - FAILURE_S * rollout.failed
    )
    values, goes_on = critic(rollout.seen).numpy(), DISCOUNT * ~rollout.failed
    advantages = rewards + goes_on * values[1:] - values[:-1]
    for t in reversed(range(len(advantages) - 1)):
        advantages[t] += GAE_LAMBDA * goes_on[t] * advantages[t + 1]
    standard = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    returns = advantages + values[:-1]
    return torch.tensor(standard.ravel()).float(), torch.tensor(returns.ravel()).float()


def _log_chances(actions: Tensor, means: Tensor, spread: float) -> Tensor:
    return -(actions - means).square().sum(1) / (2 * spread**2)


class _Starts:
    """Where runs begin. Each gets a new seed for its gusts and boulders, unless it is a retry."""

    def __init__(
        self,
        worlds: Sequence[World],
        shown: Sequence[Start],
        randomization: Randomization,
        rng: np.random.Generator,
    ) -> None:
        self._worlds, self._shown, self._randomization, self._rng = (
            worlds,
            shown,
            randomization,
            rng,
        )
        self._before_failures = deque[Start](maxlen=FAILURES_KEPT)

    def anywhere(self) -> Start:
        world = self._worlds[self._rng.integers(len(self._worlds))]
        seed = Stream.PRACTICE.seed(int(self._rng.integers(2**31)))
        return world, self._randomization.anywhere(world, seed)

    def restart_some(self, batch: RefereedBatch, rollout: Rollout) -> None:
        rng, decision_s = self._rng, HELD_TICKS * TICK_S
        for t, run in zip(*rollout.failed.nonzero(), strict=True):
            then = max(t - round(rng.uniform(*BEFORE_FAILURE_S) / decision_s), 0)
            if (t - then) * decision_s >= BEFORE_FAILURE_S[0]:
                state = States(rollout.states[then, run : run + 1])[0]
                self._before_failures.append((batch.world(run), state))
        pools = {"teacher": self._shown, "anywhere": (), "failure": self._before_failures}
        drawn = [pools[kind] for kind, count in RESTARTED.items() for _ in range(count)]
        for run, pool in zip(rng.permutation(RUNS).tolist(), drawn, strict=False):
            batch.resume(run, *(pool[rng.integers(len(pool))] if pool else self.anywhere()))
        batch.redraw()
