"""The torch twin of `Policy`, and its losses."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from corrigo.drivers.policy import CONVOLUTIONS, HIDDEN, KEYS, Policy, random_weights
from corrigo.errors import UserError
from corrigo.learn import own
from corrigo.learn.dataset import Dataset
from corrigo.store.design import Design
from corrigo.store.folder import Weights
from corrigo.world.sensors import Observation, feel_echoes, feel_mirror

Rows = NDArray[np.int64]

ROWS_AT_ONCE = 4096
VALUES_AT_ONCE = 100_000
"""Small batches are drawn and augmented many at a time, which saves calls."""
# An input that hardly varied in the data must not be blown up when it does vary.
MIN_SPREAD = 0.1
# One that never varied, such as ice on a dry track, has taught nothing and is scaled away.
IGNORED_SPREAD = 1000.0


@dataclass(frozen=True)
class Augment:
    """What is done to each batch. Noise is in standard deviations of each input."""

    mirrored: float = 0.5
    """Times the share of the labels that are not from the commonest track.

    Mirror images prepare it for tracks that it has not seen. On its one track they only mislead,
    because a place that looks like the mirror of another is steered the wrong way.
    """
    noise: float = 0.03
    echo_noise: float = 3.0
    """On the inputs that echo the last action, such as the yaw rate.

    In a demonstration they predict the next action best, so a clone learns to turn only once it
    is turning. Corrections then fail to converge.
    """


class Network:
    """A model with its data. Pictures stay bytes until their batch is drawn, to save memory."""

    def __init__(
        self,
        design: Design,
        data: Dataset,
        seed: int,
        device: torch.device,
        gain: float = 1.0,
        module: nn.Module | None = None,
    ) -> None:
        def tensor(values: object) -> Tensor:
            return torch.as_tensor(values, device=device)

        self._design, self._device, self._elsewhere = design, device, data.elsewhere
        self._noise = torch.Generator(device).manual_seed(seed)
        self._views, self._feels, self._labels = map(tensor, (data.views, data.feels, data.labels))
        self._mirror = tensor(feel_mirror(design.sensor, design.vehicle)).float()
        self._echoes = tensor(feel_echoes(design.sensor, design.vehicle))
        self._keys, self._mirror_label = tensor(KEYS), tensor([-1.0, 1.0])
        self._weights = {name: tensor(w * gain) for name, w in random_weights(design, seed).items()}
        self._weights |= self._scaling()
        self.trained = [w.requires_grad_() for name, w in self._weights.items() if "." in name]
        self._module = copy.deepcopy(module).to(device) if module is not None else None
        if self._module is not None:
            self.trained = [w for w in self._module.parameters() if w.requires_grad]
        elif design.model == "own":
            raise UserError(
                "A learner with your own torch module learns from labels, through the API."
            )

    def augmented_losses(self, batches: Rows, augment: Augment) -> Iterator[Tensor]:
        """The loss on each batch in turn, with some of it mirrored and noise on the inputs."""
        some = int(batches.shape[1] * augment.mirrored * self._elsewhere)
        at_once = max(VALUES_AT_ONCE // (batches.shape[1] * self._views[0].numel()), 1)
        for first in range(0, len(batches), at_once):
            views, feels, labels = self._rows(batches[first : first + at_once])
            views[:, :some] = views[:, :some].flip(-1)
            feels[:, :some] *= self._mirror
            labels[:, :some] *= self._mirror_label
            views, feels = self._standard(views, feels)
            if self._views.ndim == 2:
                views += augment.noise * self._normal(views)
            feels += (augment.noise + augment.echo_noise * self._echoes) * self._normal(feels)
            targets, known = self._targets(labels)
            known /= known.sum((1, 2), keepdim=True)
            yield from map(self._error, views, feels, targets, known)

    def mean_loss(self, rows: Rows) -> float:
        errors = count = 0.0
        with torch.no_grad():
            for first in range(0, len(rows), ROWS_AT_ONCE):
                views, feels, labels = self._rows(rows[first : first + ROWS_AT_ONCE])
                targets, known = self._targets(labels)
                errors += float(self._error(*self._standard(views, feels), targets, known))
                count += float(known.sum())
        return errors / count

    def mean_actions(self, seen: Observation) -> Tensor:
        """With their gradient."""
        x = self._outputs(*self._standard(*map(torch.tensor, seen)))
        return x if self._design.loss == "mse" else x.view(len(x), 2, -1).softmax(-1) @ self._keys

    def load(self, weights: Weights) -> None:
        for name, values in weights.items():
            self._weights[name].data = torch.tensor(values, device=self._device)

    def policy(self) -> Policy | own.OwnPolicy:
        weights = {name: w.detach().cpu().numpy().copy() for name, w in self._weights.items()}
        if self._module is None:
            return Policy(self._design, weights)
        scaling = {name: values for name, values in weights.items() if "." not in name}
        return own.OwnPolicy(self._module, self._design, scaling | own.weights_of(self._module))

    def _scaling(self) -> dict[str, Tensor]:
        """Means and spreads of the mirrored data. A picture's pixels all share one spread."""
        views = self._views[:: len(self._views) // ROWS_AT_ONCE + 1].float()
        views = torch.cat([views, views.flip(-1)])
        feels = torch.cat([self._feels, self._feels * self._mirror])
        view_spread = views.std(0) if views.ndim == 2 else views.std().expand(views.shape[1:])
        feel_spread = feels.std(0)
        return {
            "view_mean": views.mean(0),
            "view_spread": view_spread.clamp(min=MIN_SPREAD),
            "feel_mean": feels.mean(0),
            "feel_spread": feel_spread.clamp(min=MIN_SPREAD).where(feel_spread > 0, IGNORED_SPREAD),
        }

    def _rows(self, rows: Rows) -> tuple[Tensor, ...]:
        at = torch.as_tensor(rows.ravel(), device=self._device)
        data = self._views, self._feels, self._labels
        return tuple(part.index_select(0, at).view(*rows.shape, *part.shape[1:]) for part in data)

    def _standard(self, views: Tensor, feels: Tensor) -> tuple[Tensor, Tensor]:
        w = self._weights
        views = views.float().sub_(w["view_mean"]).div_(w["view_spread"])
        return views, (feels - w["feel_mean"]) / w["feel_spread"]

    def _normal(self, like: Tensor) -> Tensor:
        return torch.randn(like.shape, generator=self._noise, device=self._device)

    def _targets(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """What the outputs are held against, and 1 for each axis that has a label."""
        known, labels = (~labels.isnan()).float(), labels.nan_to_num()
        if self._design.loss == "mse":
            return labels, known
        # An analog label is shared between the two nearest keys, which keeps its mean.
        return (1 - (labels[..., None] - self._keys).abs()).clamp(min=0), known

    def _outputs(self, views: Tensor, feels: Tensor) -> Tensor:
        if self._module is not None:
            return own.forward(self._module.train(torch.is_grad_enabled()), views, feels)
        w, model = self._weights, self._design.model
        for i, (kernel, _) in enumerate(CONVOLUTIONS[model]):
            views = functional.conv2d(
                views, w[f"conv{i}.weight"], w[f"conv{i}.bias"], kernel
            ).relu()
        x = torch.cat([views.flatten(1), feels], 1)
        for i in range(len(HIDDEN[model]) + 1):
            x = functional.linear(_tanh(x) if i else x, w[f"dense{i}.weight"], w[f"dense{i}.bias"])
        return x

    def _error(self, views: Tensor, feels: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """The weighted sum of the loss on each axis of each row."""
        x = self._outputs(views, feels)
        if self._design.loss == "mse":
            return ((x - targets) ** 2 * weights).sum()
        return (x.view(targets.shape).log_softmax(-1) * (targets * -weights[..., None])).sum()


def _tanh(x: Tensor) -> Tensor:
    """torch's own takes several times as long on some CPUs."""
    half = (x + x).sigmoid() - 0.5
    return half + half
