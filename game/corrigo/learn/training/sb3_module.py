"""A Stable-Baselines3 model and its wrappers as one torch module, which can be exported."""

import math
from typing import Any

import torch
from stable_baselines3.common import vec_env
from stable_baselines3.common.preprocessing import preprocess_obs
from torch import Tensor, nn

from corrigo.drivers.sb3 import Sb3Policy, stacks_of

Parts = dict[str, Tensor]
"""A batch of observations: `observation`, or `image` and `feel`."""


class Sb3Module(nn.Module):
    """Its memory holds the earlier frames of each stack, and then a recurrent policy's state."""

    def __init__(self, source: Sb3Policy) -> None:
        super().__init__()
        self.policy, self._is_picture = source.network, source.config.sensor.is_picture
        self.wrappers = nn.ModuleList(_WRAPPERS[type(each)](each) for each in source.wrappers)
        layers, _, size = getattr(self.policy, "lstm_hidden_state_shape", (0, 0, 0))
        self._state_shape = 2, layers, size
        self._sizes: list[Any] = [*(each.memory_size for each in self.wrappers), 2 * layers * size]
        self.memory_size = sum(self._sizes)

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        first, kept = inputs[0], []
        seen = {"observation": first}
        if self._is_picture:
            seen = {"image": first.permute(0, 2, 3, 1), "feel": inputs[1]}
        memory = inputs[-1] if self.memory_size else first.new_zeros(first.shape[0], 0)
        *frames, state = memory.split(self._sizes, 1)  # type: ignore[no-untyped-call]
        for wrapper, earlier in zip(self.wrappers, frames, strict=True):
            seen, later = wrapper(seen, earlier)
            kept += later
        action, later = self._predict(seen, state)
        return (action, torch.cat([*kept, *later], 1)) if self.memory_size else action

    def _predict(self, seen: Parts, state: Tensor) -> tuple[Tensor, list[Tensor]]:
        """What `policy.predict` does, without leaving torch."""
        policy, later = self.policy, []
        if self._is_picture and seen["image"].shape[1:] != policy.observation_space["image"].shape:
            seen = seen | {"image": seen["image"].permute(0, 3, 1, 2)}
        given = seen.get("observation", seen)
        if self._sizes[-1]:
            scaled = preprocess_obs(given, policy.observation_space, policy.normalize_images)
            features = policy.pi_features_extractor(scaled)
            before = state.unflatten(1, self._state_shape).permute(1, 2, 0, 3)  # type: ignore[no-untyped-call]
            latent, after = policy.lstm_actor(features[None], (before[0], before[1]))
            latent = policy.mlp_extractor.forward_actor(latent[0])
            action = policy._get_action_dist_from_latent(latent).mode()
            later.append(torch.stack(after).permute(2, 0, 1, 3).flatten(1))
        else:
            action = policy._predict(given, deterministic=True)
        low, high = (torch.tensor(x) for x in (policy.action_space.low, policy.action_space.high))
        if policy.squash_output:
            return low + (action + 1) / 2 * (high - low), later
        return action.clamp(low, high), later


class _Normalize(nn.Module):
    memory_size = 0

    def __init__(self, wrapper: Any) -> None:
        super().__init__()
        statistics = wrapper.obs_rms if wrapper.norm_obs else {}
        statistics = statistics if isinstance(statistics, dict) else {"observation": statistics}
        self._keys, self._limit = list(statistics), float(wrapper.clip_obs)
        for key, its in statistics.items():
            self.register_buffer(f"{key}_mean", torch.tensor(its.mean))
            self.register_buffer(f"{key}_spread", torch.tensor(its.var + wrapper.epsilon).sqrt())

    def forward(self, seen: Parts, earlier: Tensor) -> tuple[Parts, list[Tensor]]:
        for key in self._keys:
            scaled = (seen[key] - getattr(self, f"{key}_mean")) / getattr(self, f"{key}_spread")
            seen = seen | {key: scaled.clamp(-self._limit, self._limit)}
        return seen, []


class _FrameStack(nn.Module):
    def __init__(self, wrapper: Any) -> None:
        super().__init__()
        stacks = stacks_of(wrapper)
        self._axes = {key: stack.stack_dimension for key, stack in stacks.items()}
        self._shapes = {key: list(stack.stacked_shape) for key, stack in stacks.items()}
        """The shape of each stack without its newest frame."""
        for key, stack in stacks.items():
            self._shapes[key][stack.repeat_axis] -= stack.observation_space.shape[stack.repeat_axis]
        self._sizes = [*map(math.prod, self._shapes.values())]
        self.memory_size = sum(self._sizes)

    def forward(self, seen: Parts, earlier: Tensor) -> tuple[Parts, list[Tensor]]:
        if not self.memory_size:
            return seen, []
        stacked, later = {}, []
        for key, frames in zip(self._axes, earlier.split(self._sizes, 1), strict=True):  # type: ignore[no-untyped-call]
            axis, frames = self._axes[key], frames.unflatten(1, self._shapes[key])
            stacked[key] = torch.cat([frames, seen[key]], axis)
            later.append(stacked[key].narrow(axis, seen[key].shape[axis], frames.shape[axis]))
        return stacked, [each.flatten(1) for each in later]


class _Transpose(nn.Module):
    memory_size = 0

    def __init__(self, wrapper: Any) -> None:
        super().__init__()
        self._keys = [] if wrapper.skip else list(wrapper.image_space_keys)

    def forward(self, seen: Parts, earlier: Tensor) -> tuple[Parts, list[Tensor]]:
        return seen | {key: seen[key].permute(0, 3, 1, 2) for key in self._keys}, []


_WRAPPERS: dict[type, type[nn.Module]] = {
    vec_env.VecNormalize: _Normalize,
    vec_env.VecFrameStack: _FrameStack,
    vec_env.VecTransposeImage: _Transpose,
}
