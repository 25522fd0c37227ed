"""Supervised learning: the one trainer that every teaching method shares."""

import math
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from corrigo.drivers.actor import Actor
from corrigo.drivers.policy import Policy
from corrigo.errors import UserError
from corrigo.learn.dataset import Dataset
from corrigo.learn.network import Augment, Network
from corrigo.learn.own import OwnPolicy
from corrigo.names import Device
from corrigo.run.exam import Report, part_of, silent
from corrigo.store.design import Design, design_for
from corrigo.world.sensors import Observation

HELD_OUT_SHARE = 0.15
CORRECTION_SHARE = 0.3
MAX_CORRECTION_BOOST = 10.0
FEW_LABELS = 1600
WARM_UP_STEPS = 20
MEMBER_GAIN = 3.0


@dataclass(frozen=True)
class Settings:
    steps: int = 1000
    """Of each of the two passes. It does not grow with the data, so nor does the wait."""
    batch: int = 256
    learning_rate: float = 0.007
    weight_decay: tuple[float, float] = (0.02, 0.6)
    """With plenty of labels, and with few."""
    augment: Augment = field(default_factory=Augment)


SETTINGS = {
    "rays": Settings(),
    "camera": Settings(batch=128, learning_rate=0.002, weight_decay=(0.02, 0.02)),
}


@dataclass(frozen=True)
class Fit:
    policy: Policy | OwnPolicy
    validation_loss: float | None
    """None when there is too little data to hold any out."""


def fit(
    design: Design,
    data: Dataset,
    seed: int,
    report: Report = silent,
    settings: Settings | None = None,
    device: Device = "cpu",
    module: torch.nn.Module | None = None,
    rehearsed: Dataset | None = None,
) -> Fit:
    """Train from scratch. The same seed and data give the same weights.

    The first pass leaves some stretches out and measures the loss on them. The second takes them
    in, because in a single lap a stretch may be the only sight of a bend. `rehearsed` is learnt
    beside the labels, and is never validated on.
    """
    torch.set_num_threads(1)
    settings = settings or SETTINGS[design.sensor.name]
    if module is not None:
        # Its dropout draws from torch's shared generator.
        torch.manual_seed(seed)
    held = held_out(data.stretches, seed)
    if rehearsed:
        data, held = data.followed_by(rehearsed), np.pad(held, (0, len(rehearsed)))
    network = Network(design, data, seed, pick_device(device), module=module)
    rng, chances = np.random.default_rng(seed), draw_chances(data.corrections)

    _descend(network, chances * ~held, settings, rng, part_of(report, 0, 2))
    validation_loss = network.mean_loss(np.flatnonzero(held)) if held.any() else None
    _descend(network, chances, settings, rng, part_of(report, 1, 2))
    return Fit(network.policy(), validation_loss)


def fit_member(policy: Actor, data: Dataset, seed: int) -> Actor:
    """A quick copy of a policy for a committee, taught only where there are labels.

    It learns the policy's actions, because copies taught the noisy labels disagree everywhere.
    Large first weights and no decay leave the copies far apart wherever nothing holds them.
    """
    design, settings = (
        msgspec.structs.replace(policy.design, loss="mse"),
        SETTINGS[policy.design.sensor.name],
    )
    if design.model == "own":
        design = design_for(design.vehicle, design.sensor.name, loss="mse")
    actions = np.array(policy.actions(Observation(data.views, data.feels)), np.float32)
    network = Network(design, replace(data, labels=actions), seed, pick_device("cpu"), MEMBER_GAIN)
    quick = replace(
        settings, steps=settings.steps // 2, weight_decay=(0.0, 0.0), augment=Augment(mirrored=0.0)
    )
    _descend(network, np.ones(len(data)), quick, np.random.default_rng(seed), silent)
    return network.policy()


def held_out(stretches: NDArray[np.int64], seed: int) -> NDArray[np.bool_]:
    """Which rows to validate on: whole stretches, never shuffled ticks."""
    distinct = np.unique(stretches)
    count = min(math.ceil(HELD_OUT_SHARE * len(distinct)), len(distinct) - 1)
    return np.isin(stretches, np.random.default_rng(seed).permutation(distinct)[:count])


def draw_chances(corrections: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How often to draw each row, so that a long demonstration does not drown the corrections."""
    few = max(int(corrections.sum()), 1)
    boost = CORRECTION_SHARE / (1 - CORRECTION_SHARE) * (len(corrections) - few) / few
    return np.where(corrections, np.clip(boost, 1.0, MAX_CORRECTION_BOOST), 1.0)


def decay_for(labels: int, least: float, most: float) -> float:
    """A few labels are learnt by heart unless the weights are held down. Many would underfit."""
    return max(least, most * min(FEW_LABELS / labels, 1.0))


def pick_device(name: Device) -> torch.device:
    """`auto` is a GPU when there is one."""
    if name == "cpu":
        return torch.device(name)
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if name != "auto" and (gpu is None or gpu.type != name):
        raise UserError(f"torch finds no {name} device here. Use --device cpu or auto.")
    return gpu or torch.device("cpu")


def warm_up() -> None:
    """torch's first optimiser takes over a second to make. Pay that before anyone is waiting."""
    torch.optim.AdamW([torch.zeros(1, requires_grad=True)], fused=True).step()


def _descend(
    network: Network,
    chances: NDArray[np.float64],
    settings: Settings,
    rng: np.random.Generator,
    report: Report,
) -> None:
    decay = decay_for(len(chances), *settings.weight_decay)
    optimiser = torch.optim.AdamW(network.trained, weight_decay=decay, fused=True)
    batches = rng.choice(len(chances), (settings.steps, settings.batch), p=chances / chances.sum())
    for step, loss in enumerate(network.augmented_losses(batches, settings.augment)):
        ramp = min((step + 1) / WARM_UP_STEPS, 1 - step / settings.steps)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * ramp
        for weight in network.trained:
            weight.grad = None
        torch.autograd.backward(loss)
        optimiser.step()
        if step % 50 == 0:
            report(step / settings.steps)
