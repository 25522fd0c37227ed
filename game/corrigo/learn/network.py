"""The torch twin of `Policy`, and its losses."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from corrigo.drivers.policy import HIDDEN, KEYS, Policy, random_weights
from corrigo.learn.dataset import Dataset
from corrigo.store.design import Design

Rows = NDArray[np.int64]

# An input that hardly varied in the data must not be blown up when it does vary.
MIN_SPREAD = 0.1
ECHO_NOISE = 3.0
"""Noise, in standard deviations, on the inputs that echo the last action, such as the yaw rate.

In a demonstration they predict the next action best, so a clone learns to turn only once it is
turning. Corrections then fail to converge.
"""


class Network:
    """A model with its data. Each row is there twice: as it is, and mirrored."""

    def __init__(self, design: Design, data: Dataset, seed: int) -> None:
        self._design, self._count = design, len(data)
        self._noise = torch.Generator().manual_seed(seed)
        self._weights = {k: torch.from_numpy(v) for k, v in random_weights(design, seed).items()}
        self.trained = [w.requires_grad_() for name, w in self._weights.items() if "." in name]

        mirrored = data.views[..., ::-1], data.motions * np.array(design.vehicle.motion_mirror, "f")
        both = np.vstack([np.hstack([data.views, data.motions]), np.hstack(mirrored)])
        inputs = torch.from_numpy(both)
        self._weights["mean"] = inputs.mean(0)
        self._weights["spread"] = inputs.std(0).clamp(min=MIN_SPREAD)
        self._inputs = (inputs - self._weights["mean"]) / self._weights["spread"]

        echoes = [False] * data.views.shape[1] + list(design.vehicle.motion_echoes)
        self._echo_noise = torch.tensor(echoes) * ECHO_NOISE

        labels = torch.from_numpy(np.vstack([data.labels, data.labels * np.array([-1, 1], "f")]))
        self._known, self._targets = ~labels.isnan(), labels.nan_to_num()
        if design.loss == "nll":
            # An analog label is shared between the two nearest keys, which keeps its mean.
            self._targets = (1 - (self._targets[..., None] - torch.tensor(KEYS)).abs()).clamp(min=0)

    def augmented_loss(self, rows: Rows, noise: float) -> Tensor:
        """The loss on a batch, with every other row mirrored and noise on the inputs."""
        batch = torch.from_numpy(rows + self._count * (np.arange(len(rows)) % 2))
        inputs = self._inputs[batch]
        jitter = (noise + self._echo_noise) * torch.randn(inputs.shape, generator=self._noise)
        return self._loss(inputs + jitter, batch)

    def mean_loss(self, rows: Rows) -> float:
        with torch.no_grad():
            return float(self._loss(self._inputs[rows], torch.from_numpy(rows)))

    def policy(self) -> Policy:
        return Policy(
            self._design, {k: w.detach().numpy().copy() for k, w in self._weights.items()}
        )

    def _loss(self, x: Tensor, batch: Tensor) -> Tensor:
        """The mean over the axes that have a label."""
        for i in range(len(HIDDEN[self._design.model]) + 1):
            weight, bias = self._weights[f"dense{i}.weight"], self._weights[f"dense{i}.bias"]
            x = functional.linear(x.tanh() if i else x, weight, bias)
        targets, known = self._targets[batch], self._known[batch]
        if self._design.loss == "mse":
            errors = (x - targets) ** 2
        else:
            errors = -(targets * x.view(targets.shape).log_softmax(-1)).sum(-1)
        return (errors * known).sum() / known.sum()
