"""An ONNX model as a function from observations and memories to actions and the next memories."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from corrigo.drivers.runtime import evaluator, runtime_error
from corrigo.drivers.sampling import Noise, random_nodes, take_noise_as_inputs
from corrigo.drivers.signature import (
    NEXT_MEMORY,
    Inputs,
    action_among,
    ports_of,
    require_single_observations,
)
from corrigo.errors import UserError
from corrigo.store.learners.config import PolicyConfig
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import Controller, world_of
from corrigo.world.sensors.base import Observation
from corrigo.world.state import quantize_action, ticks

Memories = Sequence[Any]
"""What each run's policy remembers. None is nothing, as after a reset."""
Stepped = tuple[NDArray[np.float32], Memories]

TRIED_AT_S = (0, 0.5, 1, 2, 3)
TRIED_BATCHES = (2, 5)
TOLERANCE = 1e-4


class Network:
    """Each row gets the action that it would get alone, and a row's seed fixes what it samples."""

    def __init__(self, model: onnx.ModelProto, examples: Inputs) -> None:
        """The model is tried on `examples`, which are at least five observations."""
        self._ports, self._memory = ports_of(model)
        self._noises = list[Noise]()
        require_single_observations(self._ports, examples)
        first = self._feeds(_rows(examples, 0, 1), [None])
        if sampling := random_nodes(model):
            self._noises = take_noise_as_inputs(model, _values_in(model, sampling, first))
            first |= self._noise(0)
        self._evaluate, self._outputs = evaluator(model), [x.name for x in model.graph.output]
        results = dict(zip(self._outputs, self._call(first), strict=True))
        remembered = results.pop(NEXT_MEMORY, None)
        if self._memory and np.shape(remembered) != first[self._memory.name].shape:
            raise UserError(f"its {NEXT_MEMORY} has another shape than its {self._memory}")
        self._outputs = [action_among({name: np.shape(x) for name, x in results.items()})]
        self._outputs += [NEXT_MEMORY] if self._memory else []
        # The check calls `step`, which must run one row at a time until the answer is known.
        self.takes_batches = False
        self.takes_batches = not self._noises and self._batches_agree(examples)

    @property
    def remembers(self) -> bool:
        return self._memory is not None

    @property
    def samples(self) -> bool:
        return bool(self._noises)

    def step(self, inputs: Inputs, memories: Memories, seeds: Sequence[int]) -> Stepped:
        """Gives an action and a memory for each row."""
        if self.takes_batches:
            actions, *remembered = self._call(self._feeds(inputs, memories))
            return actions.reshape(-1, 2), remembered[0][:, None] if remembered else memories
        results = [
            self._call(self._feeds(_rows(inputs, i, i + 1), [memory]) | self._noise(seed))
            for i, (memory, seed) in enumerate(zip(memories, seeds, strict=True))
        ]
        actions = np.array([result[0] for result in results], np.float32).reshape(-1, 2)
        return actions, [result[1] for result in results] if self._memory else memories

    def _batches_agree(self, examples: Inputs) -> bool:
        """Whether a batch gives what its rows give alone. If not, rows are run one at a time.

        A model may have its batch size written into it, or take a mean over its batch.
        """
        if any(port.shape[0] or len(port.shape) < 2 for port in self._ports):
            return False
        most = len(next(iter(examples.values())))
        memories = self.step(examples, [None] * most, range(most))[1]
        alone, remembered = self.step(examples, memories, range(most))
        agree = True
        for size in TRIED_BATCHES:
            try:
                actions, *more = self._call(self._feeds(_rows(examples, 0, size), memories[:size]))
            except UserError:
                return False
            if size > 2 and actions.shape == (2, size):
                raise UserError("its action has the shape (2, n), and must have the shape (n, 2)")
            agree &= _close(actions.reshape(len(actions), -1), alone[:size])
            agree &= not more or _close(more[0][:, None], np.array(remembered[:size]))
        return agree

    def _feeds(self, inputs: Inputs, memories: Memories) -> Inputs:
        feeds = {
            p.name: p.fed(values) for p, values in zip(self._ports, inputs.values(), strict=True)
        }
        if port := self._memory:
            empty = np.zeros([size or 1 for size in port.shape], port.dtype)
            feeds[port.name] = np.concatenate([empty if x is None else x for x in memories])
        return feeds

    def _noise(self, seed: int) -> Inputs:
        if not self._noises:
            return {}
        rng = np.random.default_rng(seed)
        return {noise.name: noise.draw(rng) for noise in self._noises}

    def _call(self, feeds: Inputs) -> Sequence[Any]:
        try:
            return self._evaluate(self._outputs, feeds)
        # onnxruntime's errors share no base class.
        except Exception as error:
            raise runtime_error(error, "run") from None


@cache
def example_inputs(config: PolicyConfig, real: bool = True) -> Inputs:
    """A few observations of the expert pulling away, on which a model is tried as it is loaded.

    A built-in model needs no `real` ones, which saves the time that their track takes to load.
    """
    vehicle, sensor = config.vehicle, config.sensor
    if not real:
        sizes = sensor.shape, (len(sensor.feel_mirror(vehicle)),)
        ones = Observation(*(np.ones((len(TRIED_AT_S), *size), "f") for size in sizes))
        return sensor.model_inputs(sensor.pack(ones))
    world = world_of(load_track(vehicle.terrain.default_track), vehicle)
    expert, states = Controller(world), [world.at_rest(0, 0)]
    for _ in range(ticks(TRIED_AT_S[-1])):
        states.append(world.step(states[-1], quantize_action(expert.act(states[-1])))[0])
    seen = sensor.observe_all(world.track, vehicle, [states[ticks(at)] for at in TRIED_AT_S])
    return sensor.model_inputs(sensor.pack(seen))


def _values_in(model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto], feeds: Inputs) -> Inputs:
    """What goes into these nodes, and what comes out, in one call of the model."""
    names = [*{name for node in nodes for name in (*node.input, node.output[0]) if name}]
    opened = onnx.ModelProto.FromString(model.SerializeToString())
    opened.graph.ClearField("output")
    opened.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    evaluate = evaluator(opened)
    try:
        return dict(zip(names, evaluate(names, feeds), strict=True))
    except Exception as error:
        raise runtime_error(error, "run") from None


def _rows(inputs: Inputs, first: int, end: int) -> Inputs:
    return {name: values[first:end] for name, values in inputs.items()}


def _close(ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, TOLERANCE, TOLERANCE)
