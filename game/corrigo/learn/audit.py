"""A policy held against a recording: on the teacher's states, and then on its own."""

import numpy as np

from corrigo.drivers.actor import Actor
from corrigo.learn.dataset import Source
from corrigo.run.exam import alone
from corrigo.store.recording import Recording
from corrigo.world.physics import World
from corrigo.world.referee import Score, score


def action_error(policy: Actor, source: Source) -> float | None:
    """The root-mean-square difference from the labels, or None if there are none."""
    if not source.labels.count:
        return None
    seen, labels, _ = source.rows()
    actions = np.array(policy.actions(seen))
    return float(np.sqrt(np.nanmean((actions - labels) ** 2)))


def closed_loop(policy: Actor, recording: Recording, ticks: int) -> Score:
    """The policy driving alone from the recording's first state, for as long."""
    first = next(recording.ticks(), None)
    if first is None:
        return score([])
    run = alone(policy, World(recording.track, policy.design.vehicle), first.state)
    for _ in range(ticks):
        run.tick()
    return score([run.referee])
