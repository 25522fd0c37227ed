"""The training loop that anyone would write first. `bench` compares the trainer with it."""

import itertools

import numpy as np
import torch
from torch import nn

from corrigo.learn.data.samples import Samples
from corrigo.learn.training.models import HIDDEN


def plain_loop(data: Samples, steps: int, batch: int) -> None:
    """The default model and loss, with no augmentation and no validation."""
    torch.set_num_threads(1)
    inputs = torch.tensor(np.hstack([data.views, data.feels]))
    keys = torch.tensor(np.nan_to_num(data.labels)).round().long() + 1
    sizes = itertools.pairwise((inputs.shape[1], *HIDDEN["mlp"], 6))
    model = nn.Sequential(*[each for pair in sizes for each in (nn.Linear(*pair), nn.Tanh())][:-1])
    optimiser = torch.optim.AdamW(model.parameters())
    for _ in range(steps):
        rows = torch.randint(len(inputs), (batch,))
        loss = nn.functional.cross_entropy(model(inputs[rows]).view(-1, 3), keys[rows].view(-1))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
