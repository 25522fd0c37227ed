"""A user's own torch module as a learner's model."""

import copy

import torch
from torch import Tensor, nn

from corrigo.drivers.actor import Actor
from corrigo.errors import UserError
from corrigo.store.design import Design
from corrigo.store.folder import Weights
from corrigo.world.sensors import Observation, feel_mirror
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


def try_out(module: nn.Module, design: Design, method: str) -> None:
    """So that a mistake is found before any teaching."""
    if method in ("feature-matching", "gail"):
        raise UserError(f"{method} cannot train your own module. Choose a method that uses labels.")
    view, feel = design.sensor.shape, len(feel_mirror(design.sensor, design.vehicle))
    try:
        forward(copy.deepcopy(module).cpu().eval(), torch.zeros(2, *view), torch.zeros(2, feel))
    except (RuntimeError, TypeError) as error:
        raise UserError(
            f"The module must take a view {view} and {feel} more values: {error}"
        ) from None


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
