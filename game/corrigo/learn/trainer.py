"""Supervised learning: the one trainer that every teaching method shares."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from corrigo.drivers.policy import HIDDEN, KEYS, Policy, random_weights
from corrigo.learn.dataset import Dataset
from corrigo.run.exam import Report, part_of, silent
from corrigo.store.design import Design


@dataclass(frozen=True)
class Settings:
    steps: int = 700
    """Of each of the two passes."""
    batch: int = 256
    learning_rate: float = 0.01
    weight_decay: float = 0.05
    view_noise: float = 0.05
    motion_noise: float = 0.3
    held_out_share: float = 0.15
    correction_share: float = 0.3


@dataclass(frozen=True)
class Fit:
    policy: Policy
    validation_loss: float | None
    """None when there is too little data to hold any out."""


def fit(
    design: Design,
    data: Dataset,
    seed: int,
    report: Report = silent,
    settings: Settings = Settings(),
) -> Fit:
    """Train from scratch. The same seed and data give the same weights.

    The first pass leaves some stretches out and measures the loss on them. The second takes them
    in, because in a single lap a stretch may be the only sight of a bend.
    """
    torch.set_num_threads(1)
    network = Network(design, data, seed, settings)
    held = held_out(data.stretches, settings.held_out_share, seed)
    chances = _chances(data.corrections, settings.correction_share)
    rng = np.random.default_rng(seed)

    network.descend(chances * ~held, rng, part_of(report, 0, 2))
    validation_loss = network.loss_on(np.flatnonzero(held)) if held.any() else None
    network.descend(chances, rng, part_of(report, 1, 2))
    return Fit(network.policy(), validation_loss)


def held_out(stretches: NDArray[np.int64], share: float, seed: int) -> NDArray[np.bool_]:
    """Which rows to validate on: whole stretches, never shuffled ticks."""
    distinct = np.unique(stretches)
    count = min(math.ceil(share * len(distinct)), len(distinct) - 1)
    return np.isin(stretches, np.random.default_rng(seed).permutation(distinct)[:count])


def _chances(corrections: NDArray[np.bool_], share: float) -> NDArray[np.float64]:
    """How often to draw each row, so that a long demonstration does not drown the corrections."""
    few = max(int(corrections.sum()), 1)
    boost = share / (1 - share) * (len(corrections) - few) / few
    return np.where(corrections, np.clip(boost, 1.0, 10.0), 1.0)


class Network:
    """The torch twin of `Policy`, with the data that it learns from."""

    def __init__(self, design: Design, data: Dataset, seed: int, settings: Settings) -> None:
        self._design, self._settings = design, settings
        self._noise = torch.Generator().manual_seed(seed)
        views, motions = torch.from_numpy(data.views), torch.from_numpy(data.motions)
        labels = torch.from_numpy(data.labels)
        mirrored = [views.flip(-1), motions * torch.tensor(design.vehicle.motion_mirror)]
        inputs = torch.cat([torch.cat([views, motions], 1), torch.cat(mirrored, 1)])
        self._labels = torch.cat([labels, labels * torch.tensor([-1.0, 1.0])])
        self._rows = len(data)
        self._weights = {k: torch.from_numpy(v) for k, v in random_weights(design, seed).items()}
        self._weights["mean"] = inputs.mean(0)
        self._weights["spread"] = inputs.std(0).clamp(min=0.1)
        self._inputs = (inputs - self._weights["mean"]) / self._weights["spread"]
        self._jitter = torch.tensor(
            [settings.view_noise] * views.shape[1]
            + [settings.view_noise]
            + [settings.motion_noise] * (motions.shape[1] - 1)
        )

    def descend(
        self, chances: NDArray[np.float64], rng: np.random.Generator, report: Report
    ) -> None:
        s = self._settings
        trained = [w.requires_grad_() for name, w in self._weights.items() if "." in name]
        optimiser = torch.optim.AdamW(trained, weight_decay=s.weight_decay, fused=True)
        rows = rng.choice(self._rows, (s.steps, s.batch), p=chances / chances.sum())
        rows += self._rows * rng.integers(2, size=rows.shape)
        for step, batch in enumerate(torch.from_numpy(rows)):
            optimiser.param_groups[0]["lr"] = s.learning_rate * min(
                (step + 1) / 20, 1 - step / s.steps
            )
            x = self._inputs[batch]
            x = x + self._jitter * torch.randn(x.shape, generator=self._noise)
            optimiser.zero_grad()
            self._loss(self._forward(x), self._labels[batch]).backward()
            optimiser.step()
            if step % 50 == 0:
                report(step / s.steps)

    def loss_on(self, rows: NDArray[np.int64]) -> float:
        with torch.no_grad():
            return float(self._loss(self._forward(self._inputs[rows]), self._labels[rows]))

    def policy(self) -> Policy:
        return Policy(
            self._design, {k: v.detach().numpy().copy() for k, v in self._weights.items()}
        )

    def _forward(self, x: Tensor) -> Tensor:
        for i in range(len(HIDDEN[self._design.model]) + 1):
            x = functional.linear(
                x.tanh() if i else x,
                self._weights[f"dense{i}.weight"],
                self._weights[f"dense{i}.bias"],
            )
        return x

    def _loss(self, outputs: Tensor, labels: Tensor) -> Tensor:
        known, labels = ~labels.isnan(), labels.nan_to_num()
        if self._design.loss == "mse":
            errors = (outputs - labels) ** 2
        else:
            shares = (1 - (labels[..., None] - torch.tensor(KEYS)).abs()).clamp(min=0)
            errors = -(shares * outputs.view(shares.shape).log_softmax(-1)).sum(-1)
        return (errors * known).sum() / known.sum()
