"""Supervised learning: the one trainer that every method with labels shares."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from corrigo.errors import UserError
from corrigo.learn.data.samples import Samples
from corrigo.learn.training.alignment import AlignedModule, can_align
from corrigo.learn.training.dense import BETAS, EPSILON, compiled_descend
from corrigo.learn.training.models import Network, PolicyModule
from corrigo.names import Device
from corrigo.run.exam import Report, silent
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.store import Weights
from corrigo.world.sensors.base import Observation

HELD_OUT_SHARE = 0.15
VALIDATED_AFTER = 0.35
"""The validation loss is measured after this fraction of the training steps."""
WHITENING_FLOOR = 0.03
FEW_ROWS = 1600
WARM_UP_STEPS = 20
ROWS_AT_ONCE = 4096
VALUES_AT_ONCE = 200_000
"""Small batches are drawn and augmented many at a time, which saves calls."""
KEYS = (-1.0, 0.0, 1.0)


@dataclass(frozen=True)
class Hyperparameters:
    steps: int = 1200
    """The number of steps does not grow with the data, so nor does the wait."""
    batch: int = 256
    learning_rate: float = 0.007
    weight_decay: tuple[float, float] = (0.02, 0.6)
    """The decay for plenty of rows, and for few, which would otherwise be learnt by heart."""
    first_gain: float = 1.0
    """The first weights are multiplied by this."""


FOR_VECTORS = Hyperparameters(800, learning_rate=0.02, weight_decay=(0.1, 0.6), first_gain=2.0)
FOR_PICTURES = Hyperparameters(2000, 128, 0.002, (0.02, 0.02))
FOR_OWN_MODULES = Hyperparameters(2000)


class Fit(NamedTuple):
    weights: Weights
    validation_loss: float | None = None
    """None when there is too little data to hold any out."""


class Prepared(NamedTuple):
    """Several batches, as the network takes them. The first two axes are the batch and its rows."""

    views: Tensor
    feels: Tensor
    targets: Tensor
    weights: Tensor


TakeSteps = Callable[[Prepared, NDArray[np.float64], int], None]
"""Takes a step on each batch, given their learning rates and how many steps came before."""


def defaults_for(config: PolicyConfig) -> Hyperparameters:
    if config.sensor.is_picture:
        return FOR_PICTURES
    return FOR_OWN_MODULES if config.model == "own" else FOR_VECTORS


def new_module(
    config: PolicyConfig, seed: int, own: nn.Module | None = None, align: bool = False
) -> PolicyModule:
    """An untrained policy. The seed also fixes the training that follows, and any dropout."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    return AlignedModule(config) if align and can_align(config) else PolicyModule(config, own)


def fit(
    config: PolicyConfig,
    samples: Samples,
    seed: int,
    report: Report = silent,
    hyper: Hyperparameters | None = None,
    device: Device = "cpu",
    own: nn.Module | None = None,
) -> Fit:
    """Train from scratch. The same seed and samples give the same weights.

    Some stretches are left out of the first steps, and the validation loss is measured on them.
    Then they are taken in, because in a single lap a stretch may be the only sight of a bend.
    """
    hyper, rng = hyper or defaults_for(config), np.random.default_rng(seed)
    module = new_module(config, seed, own, samples.aids.alignment)
    if isinstance(module, AlignedModule):
        samples = module.aligned(samples)
    module.scale_to(Observation(samples.views[samples.taught], samples.feels[samples.taught]))
    module.to(pick_device(device))
    trained = [weight for weight in module.parameters() if weight.requires_grad]
    for weight in trained:
        weight.data *= hyper.first_gain
    least, most = hyper.weight_decay
    decay = max(least, most * min(FEW_ROWS / len(samples), 1.0))
    is_dense = own is None and not config.sensor.is_picture and module.view_mean.is_cpu
    take_steps = (_compiled_steps if is_dense else _torch_steps)(module, trained, decay)
    count = np.arange(hyper.steps)
    rates = hyper.learning_rate * np.minimum((count + 1) / WARM_UP_STEPS, 1 - count / hyper.steps)
    batches, held = _Batches(module, samples), held_out(samples.stretches, seed)

    def descend(step: int, end: int, chances: NDArray[np.float64]) -> None:
        for some in batches.of(_drawn(chances, (end - step, hyper.batch), rng)):
            report(step / hyper.steps)
            take_steps(some, rates[step : step + len(some.views)], step)
            step += len(some.views)

    validated, at_step = np.flatnonzero(held & samples.taught), int(VALIDATED_AFTER * hyper.steps)
    # More threads only slow such small products down, and would change their rounding.
    with threadpool_limits(1, "blas"):
        descend(0, at_step, samples.weights * ~held)
        validation_loss = batches.mean_loss(validated) if len(validated) else None
        descend(at_step, hyper.steps, samples.weights)
    batches.fold_whitening()
    return Fit(module.weights(), validation_loss)


def _drawn(
    chances: NDArray[np.float64], shape: tuple[int, int], rng: np.random.Generator
) -> NDArray[np.int64]:
    """Rows that are drawn with replacement. This is several times as fast as `rng.choice`."""
    counts = rng.multinomial(math.prod(shape), chances / chances.sum())
    return rng.permutation(np.arange(len(chances)).repeat(counts)).reshape(shape)


def _torch_steps(module: PolicyModule, trained: list[nn.Parameter], decay: float) -> TakeSteps:
    is_fused = isinstance(module.body, Network)
    optimiser = torch.optim.AdamW(trained, 0, BETAS, EPSILON, decay, fused=is_fused)

    def take_steps(batches: Prepared, rates: NDArray[np.float64], steps_taken: int) -> None:
        module.train()
        for rate, *batch in zip(rates.tolist(), *batches, strict=True):
            optimiser.param_groups[0]["lr"] = rate
            torch.autograd.backward(_loss(module, *batch))
            optimiser.step()
            optimiser.zero_grad()

    return take_steps


def _compiled_steps(module: PolicyModule, trained: list[nn.Parameter], decay: float) -> TakeSteps:
    descend, state = compiled_descend(), torch.zeros(3, sum(map(Tensor.numel, trained)))
    state[0] = nn.utils.parameters_to_vector(trained).detach()
    # From here on, the module's parameters are views of that row.
    nn.utils.vector_to_parameters(state[0], trained)
    sizes = np.array([trained[0].shape[1], *map(len, trained[1::2])], np.int64)

    def take_steps(batches: Prepared, rates: NDArray[np.float64], steps_taken: int) -> None:
        inputs = torch.cat([batches.views, batches.feels], 2)
        tables = (x.flatten(2).flatten(0, 1).contiguous().numpy() for x in (inputs, *batches[2:]))
        descend(state.numpy(), sizes, *tables, rates, steps_taken, decay)

    return take_steps


def _loss(
    module: PolicyModule, views: Tensor, feels: Tensor, targets: Tensor, weights: Tensor
) -> Tensor:
    """The weighted sum over rows and axes."""
    outputs = module.outputs(views, feels)
    if module.config.loss == "mse":
        return ((outputs - targets).square() * weights).sum()
    return (outputs.view(targets.shape).log_softmax(-1) * (targets * -weights[..., None])).sum()


def held_out(stretches: NDArray[np.int64], seed: int) -> NDArray[np.bool_]:
    """Which rows to validate on: whole stretches, never shuffled ticks."""
    distinct = np.unique(stretches)
    count = min(math.ceil(HELD_OUT_SHARE * len(distinct)), len(distinct) - 1)
    return np.isin(stretches, np.random.default_rng(seed).permutation(distinct)[:count])


def pick_device(name: Device) -> torch.device:
    """`auto` is a GPU when there is one."""
    if name == "cpu":
        return torch.device(name)
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if name != "auto" and (gpu is None or gpu.type != name):
        raise UserError(f"torch finds no {name} device here. Use --device cpu or auto.")
    return gpu or torch.device("cpu")


class _Batches:
    """A module with its samples. Pictures stay bytes until their batch is drawn, to save memory."""

    def __init__(self, module: PolicyModule, samples: Samples) -> None:
        def tensor(values: object) -> Tensor:
            return torch.as_tensor(values, device=module.view_mean.device)

        sensor, vehicle, aids = module.config.sensor, module.config.vehicle, samples.aids
        self.module, self._tensor, self._mirrored = module, tensor, samples.mirrored
        self._data = [*map(tensor, (samples.views, samples.feels, samples.labels))]
        self._feel_mirror, self._keys = tensor(sensor.feel_mirror(vehicle)), tensor(KEYS)
        self._whitening: Tensor | None = None
        if aids.whitening and isinstance(module.body, Network) and not sensor.is_picture:
            views = module.standardised(*self._data[:2])[0].cpu()
            variances, axes = torch.linalg.eigh(torch.cat([views, views.flip(-1)]).T.cov())
            self._whitening = tensor(axes * (variances + WHITENING_FLOOR).rsqrt() @ axes.T)

    def fold_whitening(self) -> None:
        """Whitening is linear, so the trained first layer can do it, and the graph need not."""
        if self._whitening is not None and isinstance(self.module.body, Network):
            on_view = self.module.body.dense[0].weight.data[:, : len(self._whitening)]
            on_view[:] = on_view @ self._whitening

    def of(self, batches: NDArray[np.int64]) -> Iterator[Prepared]:
        """These batches of rows, a few at a time. Some of the rows of each are mirrored."""
        some = int(batches.shape[1] * self._mirrored)
        at_once = max(VALUES_AT_ONCE // (batches.shape[1] * self._data[0][0].numel()), 1)
        for first in range(0, len(batches), at_once):
            views, feels, labels = self._rows(batches[first : first + at_once])
            views[:, :some] = views[:, :some].flip(-1)
            feels[:, :some] *= self._feel_mirror
            labels[:, :some, 0] *= -1
            views, feels = self.module.standardised(views, feels)
            targets, known = self._targets(labels)
            yield Prepared(self._whitened(views), feels, targets, known / known.sum((1, 2), True))

    @torch.no_grad()
    def mean_loss(self, rows: NDArray[np.int64]) -> float:
        total = count = 0.0
        self.module.eval()
        for part in np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1):
            views, feels, labels = self._rows(part)
            targets, known = self._targets(labels)
            views, feels = self.module.standardised(views, feels)
            total += float(_loss(self.module, self._whitened(views), feels, targets, known))
            count += float(known.sum())
        return total / count

    def _whitened(self, views: Tensor) -> Tensor:
        return views if self._whitening is None else views @ self._whitening

    def _rows(self, rows: NDArray[np.int64]) -> list[Tensor]:
        at = self._tensor(rows.ravel())
        return [part.index_select(0, at).view(*rows.shape, *part.shape[1:]) for part in self._data]

    def _targets(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The targets of the loss, and 1 for each axis that has a label."""
        known, labels = (~labels.isnan()).float(), labels.nan_to_num()
        if self.module.config.loss == "mse":
            return labels, known
        # An analog label is shared between the two nearest keys, which keeps its mean.
        return (1 - (labels[..., None] - self._keys).abs()).clamp(min=0), known
