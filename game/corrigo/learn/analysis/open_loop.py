"""A policy compared with a recording: in open loop on its states, and then driving alone."""

import numpy as np

from corrigo.drivers.policy import Policy
from corrigo.learn.data.trajectory import Trajectory
from corrigo.run.exam import alone
from corrigo.store.recording import Recording
from corrigo.world.physics import World
from corrigo.world.referee import Score, score


def action_error(policy: Policy, trajectory: Trajectory) -> float | None:
    """The root-mean-square difference from the labels, or None if there are none."""
    if not trajectory.labels.count:
        return None
    # A policy with memory must see every tick, and start afresh wherever the vehicle was moved.
    moved = np.flatnonzero(np.diff(trajectory.columns("stretch")[:, 0])) + 1
    stretches = np.split(np.arange(trajectory.labels.ticks), moved)
    actions = np.concatenate([policy.actions(trajectory.seen(at)) for at in stretches])
    return float(np.sqrt(np.nanmean((actions - trajectory.labels.values()) ** 2)))


def closed_loop(policy: Policy, recording: Recording, ticks: int) -> Score:
    """The policy driving alone from the recording's first state, for as long."""
    first = next(recording.ticks(), None)
    if first is None:
        return score([])
    run = alone(policy, World(recording.track, policy.config.vehicle), first.state)
    for _ in range(ticks):
        run.tick()
    return score([run.referee])
