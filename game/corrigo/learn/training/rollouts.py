"""Short runs of a policy made stochastic, for REINFORCE."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corrigo.drivers.driver import Held
from corrigo.drivers.policy import Policy
from corrigo.run.control import policy_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.tracks.track import Floats, Track
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.base import Observation
from corrigo.world.state import State

EXPLORATION = 0.4
"""The spread of the Gaussian about the policy's action. Exams take the action itself."""
EPISODES = 8
DECISIONS = 40
TICKS_A_DECISION = 6
BATCH_TICKS = EPISODES * DECISIONS * TICKS_A_DECISION


@dataclass(frozen=True)
class Batch:
    """A row a decision, episode after episode."""

    seen: Observation
    actions: Floats
    left: list[tuple[Track, State]]
    reached: list[tuple[Track, State]]


def roll_out(
    policy: Policy, worlds: Sequence[World], randomization: Randomization, rng: np.random.Generator
) -> Batch:
    seen, actions, left, reached = [], [], [], []
    for _ in range(EPISODES):
        world, held = worlds[int(rng.integers(len(worlds)))], Held()
        start = randomization.anywhere(world, Stream.PRACTICE.seed(int(rng.integers(2**31))))
        run, driver = Run(world, start, policy_drives, policy=held), policy.on(world.track)
        for _ in range(DECISIONS):
            left.append((world.track, run.state))
            seen.append(driver.observe(run.state))
            actions.append(rng.normal(policy(policy.config.sensor.pack(seen[-1])), EXPLORATION))
            held.action = tuple(actions[-1].tolist())
            for _ in range(TICKS_A_DECISION):
                run.tick()
            reached.append((world.track, run.state))
    return Batch(
        Observation(*map(np.array, zip(*seen, strict=True))), np.array(actions), left, reached
    )
