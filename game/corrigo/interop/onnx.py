"""A policy as an ONNX model, from raw observations to actions."""

from pathlib import Path

import numpy as np

from corrigo.drivers.policy import CONVOLUTIONS, HIDDEN, TORN, Policy
from corrigo.errors import needing
from corrigo.store.atomic import new_file

with needing("onnx"):
    import onnx
    import onnx.parser

# The same rule as `Policy` has: the mean key, unless left and right are both likely.
_FROM_KEYS = """
    logits = Reshape(x, by_axis)
    odds = Softmax<axis = 2>(logits)
    minus, none, plus = Split<axis = 2>(odds)
    mean = Sub(plus, minus)
    lesser = Min(plus, minus)
    past = Sub(lesser, torn_from)
    ramp = Div(past, torn_span)
    torn = Clip(ramp, zero, one)
    moved = Mul(torn, lesser)
    gain = Mul(moved, steering_twice)
    loss = Neg(gain)
    leans_right = Less(mean, zero)
    commitment = Where(leans_right, loss, gain)
    committed = Add(mean, commitment)
    action = Flatten(committed)
"""


def write_onnx(policy: Policy, path: Path) -> None:
    design, weights = policy.design, policy.weights
    feel, constants = (
        len(weights["feel_mean"]),
        {k.replace(".", "_"): v for k, v in weights.items()},
    )
    if design.sensor.name == "rays":
        rays = design.sensor.shape[0]
        inputs, constants["parts"] = f"float[N, {rays + feel}] observation", np.array([rays, feel])
        lines = ["view, feel = Split<axis = 1>(observation, parts)"]
    else:
        _, height, width = design.sensor.shape
        inputs = f"uint8[N, {height}, {width}, 3] image, float[N, {feel}] feel"
        lines = ["planes = Transpose<perm = [0, 3, 1, 2]>(image)", "view = Cast<to = 1>(planes)"]
    for part in ("view", "feel"):
        lines += [
            f"{part}_off = Sub({part}, {part}_mean)",
            f"{part}0 = Div({part}_off, {part}_spread)",
        ]
    convolutions = CONVOLUTIONS[design.model]
    for i, (kernel, _) in enumerate(convolutions):
        lines += [
            f"c{i} = Conv<strides = [{kernel}, {kernel}]>(view{i}, conv{i}_weight, conv{i}_bias)",
            f"view{i + 1} = Relu(c{i})",
        ]
    lines += [f"flat = Flatten(view{len(convolutions)})", "h0 = Concat<axis = 1>(flat, feel0)"]
    hidden = len(HIDDEN[design.model])
    for i in range(hidden + 1):
        lines += [f"d{i} = Gemm<transB = 1>(h{i}, dense{i}_weight, dense{i}_bias)"]
        lines += [f"h{i + 1} = Tanh(d{i})" if i < hidden else f"x = Identity(d{i})"]
    numbers: dict[str, object] = {"one": 1, "least": -1}
    if design.loss == "nll":
        constants["by_axis"] = np.array([-1, 2, 3])
        numbers = {
            "one": 1,
            "zero": 0,
            "torn_from": TORN[0],
            "torn_span": TORN[1] - TORN[0],
            "steering_twice": [[2], [0]],
        }
    lines.append(_FROM_KEYS if design.loss == "nll" else "action = Clip(x, least, one)")
    constants |= {name: np.array(value, np.float32) for name, value in numbers.items()}

    head = f'<ir_version: 8, opset_import: ["" : 17]> corrigo ({inputs}) => (float[N, 2] action)'
    model = onnx.parser.parse_model(head + " {\n" + "\n".join(lines) + "\n}")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in constants.items())
    with new_file(path) as draft:
        draft.write_bytes(model.SerializeToString())
