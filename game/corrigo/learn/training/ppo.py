"""Fine-tuning a taught policy with PPO (Schulman and others, 2017).

The reward is progress, less penalties for failures and bumps. A squared pull keeps the actions
near those that it was taught. Runs begin in the teacher's states, anywhere on generated tracks, and
shortly before recent failures, because a good driver's failures are too rare to wait for.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from corrigo.learn.training.models import PolicyModule
from corrigo.learn.training.rollouts import Rollout, act, anywhere, log_chance, roll_out
from corrigo.run.solo import Start
from corrigo.world.batch import RefereedBatch, States
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation
from corrigo.world.state import TICK_S

RUNS, DECISIONS, HELD_TICKS = 256, 24, 4
"""A rollout has this many runs of this many decisions. Each action is held for some ticks."""
EXPLORATION = (0.45, 0.3)
"""The spread of the noise on each action, at first and at last."""
FAILURE_S = 20.0
"""A failure costs as much as this many seconds of progress at the `expert`'s mean pace."""
TOUCH_S = 4.0
"""Each decision in which it touches another vehicle costs this much."""
DISCOUNT, GAE_LAMBDA, CLIP = 0.96, 0.85, 0.2
EPOCHS, MINIBATCH = 2, 512
POLICY_RATE, CRITIC_RATE, MOST_GRADIENT = 0.0005, 0.003, 1.0
CRITIC_HIDDEN, VALUE_S = 64, 5.0
"""The critic's width, and the seconds of progress that one unit of its output stands for."""
CRITIC_FIRST = 0.03
"""For this share of the training only the critic learns."""
PULL = 0.03
FROM_TEACHER, FROM_FAILURES, FROM_ANYWHERE = 8, 40, 16
"""After each rollout, this many runs begin anew at each kind of start."""
BEFORE_FAILURE_S = (1.5, 3.0)
FAILURES_KEPT = 500


def ppo(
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
    fresh = partial(anywhere, worlds, randomization, rng)
    before_failures = deque[Start](maxlen=FAILURES_KEPT)
    batch = RefereedBatch.of((fresh() for _ in range(RUNS)), [*worlds, *(w for w, _ in shown)])
    optimiser = torch.optim.Adam([{"params": x.parameters()} for x in (module, critic)], fused=True)
    updates = math.ceil(steps / (RUNS * DECISIONS * HELD_TICKS))
    module.eval()
    for update in range(updates):
        done = update / updates
        spread = float(np.interp(done, (0, 1), EXPLORATION))
        rollout = roll_out(module, batch, DECISIONS, HELD_TICKS, spread, rng)
        seen, actions = rollout.decided_on, torch.from_numpy(rollout.actions).flatten(0, 1)
        with torch.no_grad():
            advantages, returns = _advantages(rollout, critic, batch.worlds)
            before = log_chance(actions, torch.from_numpy(rollout.means).flatten(0, 1), spread)
            as_taught = act(taught, seen)
        rates = POLICY_RATE * (1 - done) if done >= CRITIC_FIRST else 0.0, CRITIC_RATE
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate
        shuffled = np.concatenate([rng.permutation(len(actions)) for _ in range(EPOCHS)])
        for rows in shuffled.reshape(-1, MINIBATCH):
            some = Observation(seen.view[rows], seen.feel[rows])
            means = act(module, some)
            ratios = (log_chance(actions[rows], means, spread) - before[rows]).exp()
            clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.minimum(ratios * advantages[rows], clipped * advantages[rows]).mean()
            strayed = (means - as_taught[rows]).square().sum(1).mean()
            error = ((critic(some) - returns[rows]) / VALUE_S).square().mean()
            optimiser.zero_grad()
            torch.autograd.backward(error - gain + PULL * strayed)
            nn.utils.clip_grad_norm_(module.parameters(), MOST_GRADIENT)
            optimiser.step()
        before_failures += _before_failures(rollout, batch, rng)
        pools = [shown] * FROM_TEACHER + [before_failures] * FROM_FAILURES + [()] * FROM_ANYWHERE
        for run, pool in zip(rng.permutation(RUNS).tolist(), pools, strict=False):
            batch.resume(run, *(pool[int(rng.integers(len(pool)))] if pool else fresh()))
        batch.redraw()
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
    rewards = rollout.gained_m / paces_mps[rollout.states["world"][:-1]]
    rewards -= FAILURE_S * rollout.failed + TOUCH_S * rollout.touched
    values, goes_on = critic(rollout.seen).numpy(), DISCOUNT * ~rollout.failed
    advantages = rewards + goes_on * values[1:] - values[:-1]
    for t in reversed(range(len(advantages) - 1)):
        advantages[t] += GAE_LAMBDA * goes_on[t] * advantages[t + 1]
    standard = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    returns = advantages + values[:-1]
    return torch.tensor(standard.ravel()).float(), torch.tensor(returns.ravel()).float()


def _before_failures(
    rollout: Rollout, batch: RefereedBatch, rng: np.random.Generator
) -> Iterator[Start]:
    """For each failure, a state from which there is still time to avoid it."""
    decision_s = HELD_TICKS * TICK_S
    for t, run in zip(*rollout.failed.nonzero(), strict=True):
        then = max(int(t) - round(rng.uniform(*BEFORE_FAILURE_S) / decision_s), 0)
        if (t - then) * decision_s >= BEFORE_FAILURE_S[0]:
            yield batch.world(run), States(rollout.states[:, run], rollout.others[:, run])[then]
