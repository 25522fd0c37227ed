"""The policy as a torch module. It is trained here, and exported to drive in onnxruntime."""

import copy
import itertools
import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from corrigo.drivers.own import action_and_memory, action_of, guarded
from corrigo.errors import UserError
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.store import Weights
from corrigo.world.sensors.base import Observation
from corrigo.world.sensors.vehicles import INPUTS

HIDDEN = {"linear": (), "mlp": (64, 64, 64), "cnn": (64, 64)}
CONVOLUTIONS = {"cnn": ((4, 24), (2, 32))}
"""Each layer's kernel and channels. The stride is the kernel."""
FORK_ODDS = (0.22, 0.35)
"""As the lesser of the odds of left and right rises through this range, the policy commits."""
MIN_SPREAD = 0.1
"""An input that hardly varied in the data must not be blown up when it does vary."""
IGNORED_SPREAD = 1000.0
"""An input that never varied, such as the grip on a dry track, is scaled away."""
VEHICLES_SPREAD = 0.35
SCALED_ON_ROWS = 4096


class Network(nn.Module):
    """The built-in models: convolutions if there are any, and then dense tanh layers."""

    def __init__(self, config: PolicyConfig) -> None:
        super().__init__()
        shape, feel = config.sensor.shape, len(config.sensor.feel_mirror(config.vehicle))
        for i, (kernel, channels) in enumerate(CONVOLUTIONS.get(config.model, ())):
            self.add_module(f"conv{i}", nn.Conv2d(shape[0], channels, kernel, kernel))
            shape = channels, shape[1] // kernel, shape[2] // kernel
        sizes = math.prod(shape) + feel, *HIDDEN[config.model], 6 if config.loss == "nll" else 2
        for i, pair in enumerate(itertools.pairwise(sizes)):
            self.add_module(f"dense{i}", layer := nn.Linear(*pair))
            nn.init.zeros_(layer.bias)
        self.convolutions = [layer for layer in self.children() if isinstance(layer, nn.Conv2d)]
        self.dense = [layer for layer in self.children() if isinstance(layer, nn.Linear)]

    def forward(self, x: Tensor, feel: Tensor | None = None) -> Tensor:
        for convolution in self.convolutions:
            x = convolution(x).relu()
        if feel is not None:
            x = torch.cat([x.contiguous().view(x.shape[0], -1), feel], 1)
        y: Tensor = self.dense[0](x)
        for layer in self.dense[1:]:
            # The same function: torch's own tanh is ten times as slow on some processors.
            y = layer((y + y).sigmoid() * 2 - 1 if self.training else y.tanh())
        return y


class PolicyModule(nn.Module):
    """From raw observations to actions: it standardises, runs `body`, and picks the action.

    `body` is the built-in network, or a copy of a user's module. It takes one standardised vector,
    or a standardised picture (n, 3, height, width) and the vehicle's feel.
    """

    view_mean: Tensor
    view_spread: Tensor
    feel_mean: Tensor
    feel_spread: Tensor

    def __init__(self, config: PolicyConfig, own: nn.Module | None = None) -> None:
        super().__init__()
        self.config, self._prefix = config, "" if own is None else "module/"
        self.body = Network(config) if own is None else _copied(own).cpu().float()
        feel = len(config.sensor.feel_mirror(config.vehicle))
        for part, shape in (("view", config.sensor.shape), ("feel", (feel,))):
            self.register_buffer(f"{part}_mean", torch.zeros(shape))
            self.register_buffer(f"{part}_spread", torch.ones(shape))

    def forward(
        self, seen: Tensor, feel: Tensor | None = None, memory: Tensor | None = None
    ) -> Tensor | tuple[Tensor, Tensor]:
        """Takes what users are given: one vector, or an image of bytes and the feel.

        For a body with memory it takes that too, and gives the next memory after the action.
        """
        inputs: tuple[Tensor, ...]
        if feel is None:
            mean = torch.cat([self.view_mean, self.feel_mean])
            inputs = ((seen - mean) / torch.cat([self.view_spread, self.feel_spread]),)
        else:
            inputs = self.standardised(seen.permute(0, 3, 1, 2), feel)
        if memory is None:
            return self._action(self.body(*inputs), seen.shape[0])
        outputs, next_memory = action_and_memory(self.body(*inputs, memory.clone()), memory)
        return self._action(outputs, seen.shape[0]), next_memory

    def _action(self, outputs: Any, rows: int) -> Tensor:
        outputs = self._checked(outputs, rows)
        if self.config.loss == "mse":
            return torch.clamp(outputs, -1.0, 1.0)
        return _action_from_keys(self.odds(outputs))

    def _checked(self, given: Any, rows: int | Tensor) -> Tensor:
        outputs: Tensor = action_of(given)
        # In a trace, sizes are tensors, and comparing them would count as a branch.
        if (
            self.config.model == "own"
            and not isinstance(rows, Tensor)
            and outputs.shape != (rows, 2)
        ):
            raise UserError(
                f"The module must give shape (n, 2). For {rows} it gave {tuple(outputs.shape)}."
            )
        return outputs

    def standardised(self, view: Tensor, feel: Tensor) -> tuple[Tensor, Tensor]:
        view = (view.float() - self.view_mean) / self.view_spread
        return view, (feel - self.feel_mean) / self.feel_spread

    def outputs(self, view: Tensor, feel: Tensor) -> Tensor:
        """From standardised inputs: the action itself, or the logits of the keys."""
        inputs = (view, feel) if self.config.sensor.is_picture else (torch.cat([view, feel], 1),)
        return self._checked(self.body(*inputs), len(view))

    @staticmethod
    def odds(outputs: Tensor) -> Tensor:
        """With the loss `nll`: the odds of the keys -1, 0 and 1, as (n, axis, key)."""
        return outputs.reshape(-1, 2, 3).softmax(-1)

    def scale_to(self, seen: Observation) -> None:
        """Standardise by these observations and their mirror images."""
        views = torch.tensor(seen.view[:: len(seen.view) // SCALED_ON_ROWS + 1]).float()
        mirror = torch.tensor(self.config.sensor.feel_mirror(self.config.vehicle))
        feels = torch.tensor(seen.feel)
        views, feels = torch.cat([views, views.flip(-1)]), torch.cat([feels, feels * mirror])
        # A picture's pixels all share one spread.
        spread = views.std() if self.config.sensor.is_picture else views.std(0)
        self.view_mean[:], self.view_spread[:] = views.mean(0), spread.clamp(min=MIN_SPREAD)
        self.feel_mean[:], spread = feels.mean(0), feels.std(0)
        self.feel_spread[:] = spread.clamp(min=MIN_SPREAD).where(spread > 0, IGNORED_SPREAD)
        if self.config.sensor.senses_vehicles:
            # These are mostly zeros, so their spread says nothing of their range.
            others = slice(-len(INPUTS), None)
            self.feel_mean[others] = 0.0
            self.feel_spread[others].masked_fill_(spread[others] > 0, VEHICLES_SPREAD)

    def stored_name(self, key: str) -> str:
        """What a key of the state dict is called in a round's file and in the graph."""
        return self._prefix + key.removeprefix("body.") if key.startswith("body.") else key

    def weights(self) -> Weights:
        found = self.stored().items()
        return {self.stored_name(k): v.detach().cpu().float().numpy().copy() for k, v in found}

    def stored(self) -> dict[str, Tensor]:
        """The state dict, less any buffer with infinities, such as an attention mask."""
        masks = {key for key, buffer in self.named_buffers() if buffer.isinf().any()}
        return {key: tensor for key, tensor in self.state_dict().items() if key not in masks}

    def load(self, weights: Weights) -> None:
        """Weights that lack the inputs for other vehicles are given them, and ignore them."""
        for key, tensor in self.stored().items():
            given = torch.tensor(weights[self.stored_name(key)])
            if key == "body.dense0.weight":
                tensor.zero_()
            tensor[tuple(map(slice, given.shape))] = given


class _Detaching(TorchFunctionMode):
    """A module may have kept a tensor with its gradient's history, which torch refuses to copy."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def _copied(module: nn.Module) -> nn.Module:
    with _Detaching():
        copied: nn.Module = guarded(copy.deepcopy, module)
    return copied


def _action_from_keys(odds: Tensor) -> Tensor:
    """The mean key, because people steer by tapping: the likeliest key would mostly be none.

    Left and right both being likely is a fork, as before a boulder, and their mean is a crash.
    There the lesser side's odds go over to the greater side.
    """
    minus, plus = odds[:, :, 0], odds[:, :, 2]
    mean, lesser, (low, high) = plus - minus, torch.minimum(minus, plus), FORK_ODDS
    # How much of both sides' odds moves over. Only the steering has forks.
    moved = (lesser - low).clamp(0.0, high - low) * lesser * torch.tensor([2 / (high - low), 0.0])
    return mean + torch.where(mean < 0, -moved, moved)
