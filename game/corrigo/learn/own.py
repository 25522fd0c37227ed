"""A user's own torch module as a learner's model."""

import copy

import torch
from torch import Tensor, nn

from corrigo.drivers.actor import Actor
from corrigo.errors import UserError
from corrigo.store.design import Design
from corrigo.store.folder import Weights
from corrigo.world.sensors import Observation
from corrigo.world.state import Action, clip

PREFIX = "module/"


def forward(module: nn.Module, views: Tensor, feels: Tensor) -> Tensor:
    """Rays and feel go in as one tensor. A picture and feel go in as two."""
    actions: Tensor = (
        module(torch.cat([views, feels], 1)) if views.ndim == 2 else module(views, feels)
    )
    if actions.shape != (len(views), 2):
        raise UserError(f"The module must give shape (n, 2), and gave {tuple(actions.shape)}.")
    return actions


def weights_of(module: nn.Module) -> Weights:
    return {
        PREFIX + k: v.detach().cpu().float().numpy().copy() for k, v in module.state_dict().items()
    }


class OwnPolicy(Actor):
    """Runs a copy, so the user's module never changes."""

    def __init__(self, module: nn.Module, design: Design, weights: Weights) -> None:
        self.design, self.weights, self._module = (
            design,
            weights,
            copy.deepcopy(module).cpu().eval(),
        )
        own = {
            k.removeprefix(PREFIX): torch.tensor(v)
            for k, v in weights.items()
            if k.startswith(PREFIX)
        }
        try:
            self._module.load_state_dict(own)
        except RuntimeError as error:
            raise UserError(f"This module is not the kind that was taught: {error}") from None

    def __call__(self, observation: Observation) -> Action:
        w = self.weights
        view, feel = (
            torch.tensor((values - w[f"{part}_mean"]) / w[f"{part}_spread"])[None]
            for part, values in observation._asdict().items()
        )
        with torch.no_grad():
            steering, throttle = forward(self._module, view, feel)[0].tolist()
        return clip(steering), clip(throttle)
