"""A policy that turns its all-round view until the way ahead is up, and turns its action back.

A quadcopter's rays and keys are fixed to the world. Without this, it must be taught separately to
pass a boulder on its left, above it, and in every other direction.
"""

import dataclasses
import math
from typing import cast

import numpy as np
import torch
from torch import Tensor

from corrigo.learn.data.samples import Samples
from corrigo.learn.training.models import PolicyModule
from corrigo.store.learners.config import PolicyConfig
from corrigo.world.sensors.vehicles import INPUTS


def can_align(config: PolicyConfig) -> bool:
    return config.model != "own" and config.sensor.is_all_round and bool(config.vehicle.world_axes)


class AlignedModule(PolicyModule):
    """The view is turned by a whole number of rays. Each table has an entry for each such turn.

    A turned value is one value times a cosine, plus its partner times a sine. The tables are
    stored with the weights, so that one graph suits any number of rays.
    """

    turn_fit: Tensor
    """An observation times this is greatest for the turn that brings the way ahead up."""
    turn_values: Tensor
    turn_partners: Tensor
    turn_cosines: Tensor
    turn_sines: Tensor
    turn_actions: Tensor

    def __init__(self, config: PolicyConfig) -> None:
        super().__init__(config)
        assert config.vehicle.world_axes
        rays, (vectors, pushes) = config.sensor.shape[0], config.vehicle.world_axes
        turns, size = torch.arange(rays), rays + len(self.feel_mean)
        cos, sin = (f(turns * math.tau / rays) for f in (torch.cos, torch.sin))
        values, partners = (torch.arange(size).repeat(rays, 1) for _ in range(2))
        fit, cosines, sines = (torch.zeros(rays, size) for _ in range(3))
        values[:, :rays], cosines[:, :rays] = (turns + turns[:, None]) % rays, 1.0
        # What it feels besides these vectors, such as its tilt, cannot be turned and is left out.
        for x, y in ((rays + i, rays + j) for i, j in vectors):
            partners[:, x], partners[:, y] = y, x
            cosines[:, x], cosines[:, y], sines[:, x], sines[:, y] = cos, cos, -sin, sin
            fit[:, x], fit[:, y] = sin, cos
        if config.sensor.senses_vehicles:
            cosines[:, -len(INPUTS) :] = 1.0
        across = sin * math.prod(pushes)
        self.register_buffer("turn_fit", fit.T.contiguous())
        self.register_buffer("turn_values", values)
        self.register_buffer("turn_partners", partners)
        self.register_buffer("turn_cosines", cosines)
        self.register_buffer("turn_sines", sines)
        actions = torch.stack([cos, -across, across, cos], 1).view(-1, 2, 2)
        self.register_buffer("turn_actions", actions)

    def forward(
        self, seen: Tensor, feel: Tensor | None = None, memory: Tensor | None = None
    ) -> Tensor:
        turned, rotations = self._turned(seen)
        action = cast(Tensor, super().forward(turned))
        return (action[:, None] @ rotations)[:, 0].clamp(-1.0, 1.0)

    def aligned(self, samples: Samples) -> Samples:
        """The samples as the network sees them. A key on one axis means none on the other."""
        turned, rotations = self._turned(torch.tensor(np.hstack(samples.seen)))
        labels = (rotations @ torch.tensor(samples.labels).nan_to_num()[..., None])[..., 0]
        views, feels = np.hsplit(turned.numpy(), [len(self.view_mean)])
        return dataclasses.replace(
            samples, views=views.copy(), feels=feels.copy(), labels=labels.clamp(-1, 1).numpy()
        )

    def _turned(self, seen: Tensor) -> tuple[Tensor, Tensor]:
        """Each row turned, and the matrix that turns an action with it."""
        turns = (seen @ self.turn_fit).argmax(1)
        tables = self.turn_values, self.turn_partners, self.turn_cosines, self.turn_sines
        values, partners, cosines, sines = (table.index_select(0, turns) for table in tables)
        actions = self.turn_actions.index_select(0, turns)
        return seen.gather(1, values) * cosines + seen.gather(1, partners) * sines, actions
