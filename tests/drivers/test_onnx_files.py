"""Someone else's ONNX file drives as it does for them, or is refused with the true cause."""

import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import corrigo
from corrigo.drivers.onnx_file import OnnxPolicy
from corrigo.errors import UserError
from corrigo.run.exam import alone, examine
from corrigo.run.seeds import Stream
from corrigo.run.solo import Solos, Until
from tests.helpers import FIXTURES, advance

MODELS = FIXTURES / "models"
SEEN = corrigo.load_recording("sample.jsonl").observations[100]


def model(signature, body, opset=18, ir_version=9, **tensors):
    """`rule` is the action of `lin.onnx`, for the input `x`."""
    text = f"""<ir_version: {ir_version}, opset_import: ["" : {opset}]>
        g {signature} {{ product = MatMul(x, W)  rule = Add(product, B)  {body} }}"""
    made = onnx.parser.parse_model(text)
    made.graph.initializer.extend(onnx.load(MODELS / "lin.onnx").graph.initializer)
    made.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in tensors.items())
    return made.SerializeToString()


def score(data, world, seed=0):
    return examine(OnnxPolicy(data), [world], 3, Stream.TEST, seed).score


@pytest.fixture(scope="module")
def rules_score(oval):
    found = score((MODELS / "lin.onnx").read_bytes(), oval)
    assert found.failures == 0
    return found


SAME_RULE = {
    "the action comes second": model(
        "(float[n,28] x) => (float[n,2] log_std, float[n,2] action)",
        "log_std = Neg(rule)  action = Identity(rule)",
    ),
    "only one output has two numbers": model(
        "(float[n,28] x) => (float[n,1] value, float[n,2] y)",
        "value = ReduceSum(rule, last)  y = Identity(rule)",
        last=np.array([1]),
    ),
    "its batch size is written into it": model(
        "(float[n,28] x) => (float[1,2] y)", "y = Reshape(rule, one)", one=np.array([1, 2])
    ),
    "it mixes the rows of a batch": model(
        "(float[n,28] x) => (float[n,2] y)",
        "most = ReduceMax(rule, first)  y = Max(most, rule)",
        first=np.array([0]),
    ),
    "it has a sequence axis of one": model(
        "(float[n,1,28] x) => (float[n,1,2] y)", "y = Identity(rule)"
    ),
}


@pytest.mark.parametrize("kind", SAME_RULE)
def test_one_rule_gets_one_score_however_it_is_laid_out(kind, oval, rules_score):
    assert score(SAME_RULE[kind], oval).mean_lap_s == pytest.approx(rules_score.mean_lap_s, 1e-3)


PLAIN = "(float[n,28] x) => (float[n,2] y)", "y = Identity(rule)"
REFUSED = {
    r"shape \(2, n\)": (MODELS / "transposed.onnx").read_bytes(),
    r"obs \(n, 33\), but an observation is \(n, 28\) for the car's rays, or \(n, 29\) for the q": (
        MODELS / "rays33.onnx"
    ).read_bytes(),
    "batch of exactly 32": model("(float[32,28] x) => (float[32,2] y)", PLAIN[1]),
    "sequence of observations": model("(float[n,t,28] x) => (float[n,t,2] y)", PLAIN[1]),
    "opset 99": model(*PLAIN, opset=99),
    "IR version 99": model(*PLAIN, ir_version=99),
    "mean and spread could each be": model(
        "(float[n,28] x) => (float[n,2] mean, float[n,2] spread)",
        "mean = Identity(rule)  spread = Exp(rule)",
    ),
    r"it gives y \(1, 28\)": model("(float[n,28] x) => (float[n,28] y)", "y = Identity(x)"),
    "gets only the observation and": model(
        "(float[n,28] x, float[n,2] h) => (float[n,2] y)", "y = Add(rule, h)"
    ),
    "and the output next_memory": model(
        "(float[n,28] x, float[n,2] memory) => (float[n,2] y)", "y = Add(rule, memory)"
    ),
    "more memory than there is": model(
        PLAIN[0],
        "sum = ReduceSum<keepdims=0>(rule)  all = Expand(sum, huge)  most = ReduceMax<keepdims=0>"
        "(all)  y = Add(rule, most)",
        huge=np.array([2**24, 2**24]),
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_model_that_cannot_drive_is_refused_with_its_own_cause(cause):
    with pytest.raises(UserError, match=cause):
        OnnxPolicy(REFUSED[cause])


def test_a_runtime_that_cannot_be_loaded_is_not_blamed_on_the_weights(cli, monkeypatch):
    monkeypatch.setattr("corrigo.drivers.runtime.find_spec", lambda name: True)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    said = cli("eval sample-cloned").err
    assert ("Visual C++" in said, "do not fit" in said) == (True, False)


def test_a_model_that_samples_gives_one_result_for_one_seed_in_any_batch(oval, monkeypatch):
    data = (MODELS / "random.onnx").read_bytes()
    first = score(data, oval, 1)
    monkeypatch.setattr("corrigo.run.exam.LAPS_AT_ONCE", 2)
    assert first == score(data, oval, 1) != score(data, oval, 2)


DRAWS = {
    "y = RandomNormalLike<mean=0.2, scale=0.1>(rule)": (0.2, 0.1),
    "y = RandomUniform<low=0.0, high=0.6, shape=[1,2]>()": (0.3, 0.6 / 12**0.5),
    "y = Bernoulli(odds)": (0.2, 0.4),
    "i = Multinomial<sample_size=2>(logits)  y = Cast<to=1>(i)": (0.2, 0.4),
    "y = Dropout(odds, half, on)": (0.2, 0.2),
}


@pytest.mark.parametrize("body", DRAWS)
def test_each_random_operator_keeps_its_distribution(body):
    odds, logits = np.float32([[0.2, 0.2]]), np.log(np.float32([[0.8, 0.2]]))
    more = {"odds": odds, "logits": logits, "half": np.array(0.5, "f"), "on": np.array(True)}
    policy = OnnxPolicy(model(PLAIN[0], body, **more))
    drawn = np.array([policy(SEEN) for _ in range(2000)])
    assert (drawn.mean(), drawn.std()) == pytest.approx(DRAWS[body], abs=0.03)


def test_a_models_memory_is_carried_in_each_run_and_is_zeros_after_a_reset(oval):
    policy = OnnxPolicy(
        model(
            "(float[n,2] memory, float[n,28] x) => (float[n,2] next_memory, float[n,2] action)",
            "next_memory = Add(memory, step)  action = Identity(memory)",
            step=np.float32([0.125, 0.25]),
        )
    )
    drivers, start = [policy.on(oval.track) for _ in range(2)], oval.at_rest(0, 0)
    drivers[0].act(start)
    drivers[0].fork().act(start)
    assert [driver.act(start) for driver in drivers] == [(0.125, 0.25), (0, 0)]
    drivers[1].reset()
    assert [driver.act(start) for driver in drivers] == [(0.25, 0.5), (0, 0)]

    starts = [(oval, oval.at_rest(along_m, 0)) for along_m in (0, 100)]
    together = Solos(policy, starts, Until(seconds=10)).finish()
    for i, (_, start) in enumerate(starts):
        run = alone(policy, oval, start)
        assert advance(run, 300)
        assert together.batch.state(i) == run.state
