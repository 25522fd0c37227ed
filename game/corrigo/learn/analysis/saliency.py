"""Which rays or pixels a policy is using."""

import numpy as np
from numpy.typing import NDArray

from corrigo.drivers.policy import NetworkPolicy
from corrigo.world.sensors.base import Observation

Saliency = NDArray[np.float32]


def has_saliency(policy: NetworkPolicy) -> bool:
    return bool(policy.weights) and policy.is_reactive


def saliency(policy: NetworkPolicy, seen: Observation) -> Saliency:
    """How far the action moves when each part of the view is replaced by its mean in training."""
    parts = policy.config.sensor.parts()
    hidden = np.concatenate([parts, np.zeros_like(parts[:1])])
    views = np.where(hidden, policy.weights["view_mean"], seen.view)
    actions = policy.actions(Observation(views, np.tile(seen.feel, (len(views), 1))))
    return np.asarray(np.linalg.norm(actions[:-1] - actions[-1], axis=1), np.float32)
