"""Corrigo: teach a vehicle to drive by showing it and by correcting it. See docs/python.md."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

from corrigo.errors import UserError
from corrigo.names import VEHICLES

if TYPE_CHECKING:
    from corrigo import methods
    from corrigo.api.driving import examine, load_policy, load_recording, replay
    from corrigo.api.own_loop import collect, save_learner
    from corrigo.api.teaching import remake, teach
    from corrigo.api.window import race, watch
    from corrigo.learn.data.arrays import samples

__version__ = "0.8.0"
__all__ = [
    "UserError", "collect", "examine", "load_policy", "load_recording", "methods", "race",
    "remake", "replay", "samples", "save_learner", "teach", "watch",
]  # fmt: skip
_MODULES = {
    "collect": "api.own_loop",
    "race": "api.window",
    "remake": "api.teaching",
    "samples": "learn.data.arrays",
    "save_learner": "api.own_loop",
    "teach": "api.teaching",
    "watch": "api.window",
}

# onnxruntime reads this as it loads. Without it, it makes a device id and uploads usage data.
# Child processes inherit it, and a worker on another computer sets it when it imports Corrigo.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

for _vehicle in VEHICLES:
    gymnasium.register(
        f"corrigo/{_vehicle.capitalize()}-v0",
        "corrigo.interop.env:DrivingEnv",
        vector_entry_point="corrigo.interop.vector_env:DrivingVectorEnv",
        max_episode_steps=1800,
        kwargs={"vehicle": _vehicle},
    )


def __getattr__(name: str) -> object:
    """The API is loaded on first use, so that the game and `--help` do not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'corrigo' has no attribute '{name}'")
    if name == "methods":
        return import_module("corrigo.methods")
    return getattr(import_module(f"corrigo.{_MODULES.get(name, 'api.driving')}"), name)
