"""What several test modules build."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from onnx import helper, numpy_helper

from corrigo.drivers.driver import Input
from corrigo.drivers.teachers import teacher_for
from corrigo.run.control import policy_drives
from corrigo.run.exam import alone
from corrigo.run.loop import Run, recorded
from corrigo.store.home import SHIPPED
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Track
from corrigo.world.batch import FIRST, Batch
from corrigo.world.sensors.rays import Rays

ROOT = Path(__file__).parent.parent
MAIN = str(ROOT / "main.py")
SAMPLE = SHIPPED.recordings / "sample.jsonl"
FIXTURES = ROOT / "tests" / "fixtures"


class Steady:
    """A driver, or a teacher, that always does the same."""

    def __init__(self, steering=0.0, throttle=0.0):
        self.action = (steering, throttle)

    def act(self, state):
        return self.action

    def respond(self, state, cues):
        return Input(self.action)

    def reset(self):
        pass


def steady_run(world, steering=0.0, throttle=0.0, start=None):
    return Run(
        world, start or world.at_rest(0, 0), policy_drives, policy=Steady(steering, throttle)
    )


def advance(run, ticks):
    """The failures on the way."""
    return [failure for _ in range(ticks) if (failure := run.tick())]


def ring(radius, width, **more):
    turns = [math.tau * i / 48 for i in range(48)]
    points = tuple((radius * math.cos(a), radius * math.sin(a), width) for a in turns)
    return Track(TrackSpec(name="ring", points=points, **more))


def ray_distances(world, state, rays=None):
    return (rays or Rays()).distances(Batch.of_one(world, state), FIRST, np.array([state.angle]))[0]


def moving(world, progress, speed, offset=0.0, turned=0.0):
    """The vehicle going straight at `speed`, `turned` from the track's heading."""
    x, y, heading = world.track.place(progress, offset)
    angle = heading + turned
    vx, vy = speed * math.cos(angle), speed * math.sin(angle)
    return replace(world.at_rest(progress, 0), x=x, y=y, angle=angle, vx=vx, vy=vy)


def demonstration(folder, world, seconds, teacher="keys", seed=0):
    run = alone(who := teacher_for(teacher), world, world.at_rest(0, seed))
    with recorded(run, folder, run.header("record", who.label_delay_ms)) as path:
        advance(run, round(seconds * 30))
    return path


def rewrite(source, target, change):
    """Copy a recording, after `change` has had the list of its lines as dicts."""
    lines = [json.loads(line) for line in source.read_text().splitlines()]
    change(lines)
    target.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return target


def bare_environment():
    """No display, and nothing that points at the checkout."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "SDL_AUDIODRIVER", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if name not in hidden}


def linear_onnx(batch=("n",), speed=10.0, more_nodes=(), more_tensors=()):
    """Someone else's model: it steers towards the longer of two rays, and holds a speed."""
    weights = np.zeros((28, 2), "f")
    weights[[4, 14], 0], weights[19, 1] = (1.5, -1.5), -1
    tensors = {"w": weights, "b": np.float32([0, speed]), **dict(more_tensors)}
    nodes = [
        helper.make_node("MatMul", ["obs", "w"], ["product"]),
        *more_nodes,
        helper.make_node(
            "Add", [more_nodes[-1].output[0] if more_nodes else "product", "b"], ["out"]
        ),
    ]
    ends = (
        helper.make_tensor_value_info(name, 1, [*batch, size])
        for name, size in (("obs", 28), ("out", 2))
    )
    graph = helper.make_graph(
        nodes,
        "theirs",
        *([end] for end in ends),
        [numpy_helper.from_array(v, k) for k, v in tensors.items()],
    )
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9
    ).SerializeToString()


def slow_but(cases, *quick):
    """The cases of a parametrized test, of which only the `quick` ones are in `make test`."""
    return [x if x in quick else pytest.param(x, marks=pytest.mark.slow) for x in cases]
