from dataclasses import replace

import numpy as np
import pytest

from corrigo.learn.audit import action_error
from corrigo.learn.dataset import Source, gather
from corrigo.learn.network import Network
from corrigo.learn.trainer import Settings, draw_chances, fit, held_out
from corrigo.store.design import Design
from corrigo.world.sensors import Observation
from tests.helpers import SAMPLE

QUICK = Settings(steps=120)


@pytest.fixture(scope="module")
def source():
    source = Source(SAMPLE, Design())
    source.catch_up()
    return source


@pytest.fixture(scope="module")
def data(source):
    return gather([source])


@pytest.mark.parametrize("loss", ["mse", "nll"])
@pytest.mark.parametrize("model", ["linear", "mlp"])
def test_every_model_and_loss_learns_the_labels(source, data, model, loss):
    policy = fit(Design(model=model, loss=loss), data, 0, settings=QUICK).policy
    assert action_error(policy, source) < 0.85 * np.sqrt(data.labels.var(axis=0).mean())


def test_the_same_seed_gives_the_same_weights_and_another_does_not(data):
    a, b, c = (fit(Design(), data, seed, settings=QUICK).policy.weights for seed in (1, 1, 2))
    assert all(np.array_equal(a[name], b[name]) for name in a)
    assert not np.array_equal(a["dense0.weight"], c["dense0.weight"])


def test_the_policy_that_drives_is_the_network_that_was_trained(data):
    network = Network(Design(loss="mse"), data, 0)
    policy = network.policy()
    outputs = [
        policy.outputs(Observation(*row)) for row in zip(data.views, data.motions, strict=True)
    ]
    loss = ((np.array(outputs) - data.labels) ** 2).mean()
    assert network.mean_loss(np.arange(len(data))) == pytest.approx(loss, rel=1e-4)


def test_left_bends_alone_teach_right_bends(data):
    policy = fit(Design(), data, 0, settings=QUICK).policy
    left = np.flatnonzero(data.labels[:, 0] == 1)
    flip = np.float32(Design().vehicle.motion_mirror)
    mirrored = [policy(Observation(data.views[i, ::-1], data.motions[i] * flip))[0] for i in left]
    assert np.mean(mirrored) < -0.4


def test_taps_are_averaged_instead_of_rounded_to_the_likeliest_key(data):
    tapping = np.column_stack([np.zeros(len(data)), np.arange(len(data)) % 4 == 0]).astype("f")
    policy = fit(Design(), replace(data, labels=tapping), 0, settings=QUICK).policy
    assert policy(Observation(data.views[500], data.motions[500]))[1] == pytest.approx(
        0.25, abs=0.08
    )


def test_an_axis_without_a_label_teaches_nothing(data):
    labels = np.float32([[0, 1], [0, np.nan], [0, np.nan]] * len(data))[: len(data)]
    policy = fit(Design(), replace(data, labels=labels), 0, settings=QUICK).policy
    assert policy(Observation(data.views[500], data.motions[500]))[1] > 0.95


def test_validation_holds_out_whole_stretches(data):
    held = held_out(data.stretches, 0)
    assert 0.1 < held.mean() < 0.25
    assert not set(data.stretches[held]) & set(data.stretches[~held])
    assert np.count_nonzero(np.diff(held)) <= 8


def test_a_long_demonstration_does_not_drown_the_corrections():
    corrections = np.arange(6000) < 300
    chances = draw_chances(corrections)
    assert chances[corrections].sum() / chances.sum() == pytest.approx(0.3)
