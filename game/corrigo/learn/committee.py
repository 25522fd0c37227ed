"""The small ensemble that measures a policy's doubt."""

from collections.abc import Sequence
from dataclasses import replace

from corrigo.drivers.actor import Actor
from corrigo.learn.dataset import Dataset
from corrigo.learn.trainer import fit_member
from corrigo.run.calls import Committee, threshold_for
from corrigo.run.exam import practice_lap
from corrigo.run.seeds import Stream
from corrigo.store.lines import Tick
from corrigo.world.physics import World

MEMBERS = 4
PRACTICE_LAPS = 2


def convene(
    policy: Actor, data: Dataset, worlds: Sequence[World], calls_per_lap: int, seed: int
) -> Committee:
    """Train the members, and set the threshold so that a practice run would use up the budget."""
    seeds = [Stream.PRACTICE.seed(seed, member) for member in range(MEMBERS)]
    committee = Committee(tuple(fit_member(policy, data, each) for each in seeds))
    laps = [worlds[i % len(worlds)] for i in range(max(PRACTICE_LAPS, len(worlds)))]
    disagreements = [
        committee.disagreement(world.track, line.state)
        for i, world in enumerate(laps)
        for line in practice_lap(policy, world, Stream.PRACTICE.seed(seed, i, 0))
        if isinstance(line, Tick)
    ]
    return replace(committee, threshold=threshold_for(disagreements, calls_per_lap * len(laps)))
