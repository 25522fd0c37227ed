"""A Stable-Baselines3 model as a driver, behind the wrappers that it was trained behind.

Only someone who has such a model gets here, so Stable-Baselines3 is installed.
"""

import copy
import gc
from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.vec_env.stacked_observations import StackedObservations

from corrigo.drivers.own import evaluating, guarded
from corrigo.drivers.policy import Policy, as_action
from corrigo.errors import UserError
from corrigo.names import SENSORS
from corrigo.store.learners.config import PolicyConfig
from corrigo.world.sensors.base import Packed, Sensor
from corrigo.world.state import Action

FOLLOWED = (vec_env.VecNormalize, vec_env.VecFrameStack, vec_env.VecTransposeImage)
HARMLESS = (vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder)
NOT_FOLLOWED: tuple[Any, ...] = (
    gymnasium.ObservationWrapper,
    gymnasium.ActionWrapper,
    gymnasium.wrappers.FrameStackObservation,
    gymnasium.wrappers.MaxAndSkipObservation,
)
LEAST_GRIP = 0.05
_USE_A_FUNCTION = "Give a function that does what the wrapper does, and then calls predict."
_LOAD_WITH_ENV = (
    "Load it with the wrappers that it was trained behind, as in "
    "PPO.load(path, env=VecNormalize.load(statistics, env))."
)


class Sb3Policy(Policy):
    """It drives by its likeliest action, and sees by the sensor that it was trained with.

    Its memory is the frames of each VecFrameStack, and the state of a recurrent policy.
    """

    def __init__(self, config: PolicyConfig, given: Any) -> None:
        model = given if isinstance(given, BaseAlgorithm) else _model_of(given)
        self.network: Any = model.policy if model else given
        env = model.get_env() if model else None
        self.wrappers = _wrappers_of(env) if env else []
        """Those that change the observation, in the order in which they do."""
        space = env.unwrapped.observation_space if env else self.network.observation_space
        self.config = PolicyConfig(config.vehicle, _sensor_for(space, config), "own", "mse")
        if self.network.action_space.shape != (2,):
            raise UserError(f"An action is two numbers, and not {self.network.action_space}.")
        if model and not model.get_vec_normalize_env() and _was_normalised(model, self.config):
            raise UserError(f"The model was trained behind VecNormalize. {_LOAD_WITH_ENV}")

    def step(self, observation: Packed, memory: Any, seed: int) -> tuple[Action, Any]:
        stacks, state = (
            (copy.deepcopy(memory[0]), memory[1]) if memory else (dict[int, Any](), None)
        )
        seen: Any = (
            {key: np.asarray(values)[None] for key, values in observation.items()}
            if isinstance(observation, dict)
            else np.asarray(observation)[None]
        )
        for i, wrapper in enumerate(self.wrappers):
            if isinstance(wrapper, vec_env.VecNormalize):
                seen = wrapper.normalize_obs(seen)
            elif isinstance(wrapper, vec_env.VecTransposeImage):
                seen = wrapper.transpose_observations(seen)
            elif i in stacks:
                seen = stacks[i].update(seen, np.zeros(1, bool), [{}])[0]
            else:
                stacks[i] = _stack_like(wrapper)
                seen = stacks[i].reset(seen)
        with evaluating(self.network):
            action, state = guarded(self.network.predict, seen, state, None, True)
        return as_action(action), (stacks, state)


def stacks_of(wrapper: vec_env.VecFrameStack) -> dict[str, Any]:
    """Its stack for each part of the observation. One vector has the key `observation`."""
    stack = wrapper.stacked_obs
    return getattr(stack, "sub_stacked_observations", {"observation": stack})


def _stack_like(wrapper: vec_env.VecFrameStack) -> Any:
    """An empty stack for one run."""
    orders = {k: "first" if x.channels_first else "last" for k, x in stacks_of(wrapper).items()}
    its = wrapper.stacked_obs
    return StackedObservations(
        1, its.n_stack, its.observation_space, orders.get("observation", orders)
    )


def _model_of(policy: object) -> BaseAlgorithm | None:
    """A model's `policy` does not know the wrappers, nor its model. So the model is sought."""
    models = (each for each in gc.get_objects() if issubclass(type(each), BaseAlgorithm))
    return next((each for each in models if getattr(each, "policy", None) is policy), None)


def _wrappers_of(env: vec_env.VecEnv) -> list[Any]:
    wrappers = list[Any]()
    while isinstance(env, vec_env.VecEnvWrapper):
        if type(env) in FOLLOWED:
            wrappers.insert(0, env)
        elif type(env) not in HARMLESS:
            raise UserError(f"Corrigo does not know {type(env).__name__}. {_USE_A_FUNCTION}")
        env = env.venv
    # The processes of a closed SubprocVecEnv cannot be asked.
    with suppress(OSError, EOFError):
        for kind in NOT_FOLLOWED:
            if any(env.env_is_wrapped(kind)):
                raise UserError(f"The model's environment has a {kind.__name__}. {_USE_A_FUNCTION}")
    return wrappers


def _sensor_for(space: gymnasium.Space[Any], config: PolicyConfig) -> Sensor:
    def sizes(each: gymnasium.Space[Any]) -> object:
        """A model without its environment has its pictures' colours first."""
        parts = each if isinstance(each, gymnasium.spaces.Dict) else {"": each}
        return {key: sorted(part.shape or ()) for key, part in parts.items()}

    mounted = config.sensor, *(SENSORS[name].on(config.vehicle) for name in SENSORS)
    for sensor in (each.sensing_vehicles(wanted) for wanted in (False, True) for each in mounted):
        if sizes(sensor.space(config.vehicle)) == sizes(space):
            return sensor
    parts = space.values() if isinstance(space, gymnasium.spaces.Dict) else [space]
    raise UserError(
        f"The model takes {' and '.join(str(part.shape) for part in parts)}, which no sensor of "
        f"the {config.vehicle.words.noun} gives. If it is for another vehicle, name that. If it "
        f"was trained behind VecFrameStack: {_LOAD_WITH_ENV}"
    )


def _was_normalised(model: BaseAlgorithm, config: PolicyConfig) -> bool:
    """A saved model has no statistics, but it keeps its last observation from before them too."""
    last: Any = model._last_obs
    raw = model._last_original_obs
    if raw is None or isinstance(model, OnPolicyAlgorithm):
        return raw is not None
    # An off-policy model always keeps both. A dry road's grip is only 0 once it is normalised.
    sensor = config.sensor
    if not (sensor.grip_probes_m and isinstance(last, np.ndarray)):
        return False
    first = sensor.shape[0] + len(config.vehicle.feel_mirror)
    return bool(np.min(last[:, first : first + len(sensor.grip_probes_m)]) < LEAST_GRIP)
