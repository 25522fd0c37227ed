"""Which rays or pixels sway a policy."""

import numpy as np

from corrigo.drivers.policy import Policy, Values
from corrigo.world.sensors import Observation

PATCH_PIXELS = 4


def sway(policy: Policy, seen: Observation) -> Values:
    """How far the action moves when each ray, or each patch of the picture, is made ordinary.

    Ordinary is the mean of the training data. The shape is (rays,), or (rows, columns) of patches.
    """
    picture = seen.view.ndim > 1
    shape = [side // PATCH_PIXELS for side in seen.view.shape[1:]] if picture else seen.view.shape
    count = int(np.prod(shape))
    hidden = np.eye(count + 1, count, dtype=bool).reshape(-1, *shape)
    if picture:
        hidden = hidden.repeat(PATCH_PIXELS, axis=1).repeat(PATCH_PIXELS, axis=2)[:, None]
    views = np.where(hidden, policy.weights["view_mean"], seen.view)
    actions = np.array(policy.actions(Observation(views, np.tile(seen.feel, (count + 1, 1)))))
    moved: Values = np.linalg.norm(actions[:-1] - actions[-1], axis=1).astype(np.float32)
    return moved.reshape(shape)
