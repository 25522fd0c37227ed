from dataclasses import replace

import numpy as np
import pytest

from corrigo.drivers.policy import NetworkPolicy
from corrigo.learn.analysis.open_loop import action_error
from corrigo.learn.analysis.saliency import saliency
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.training import supervised
from corrigo.learn.training.supervised import Hyperparameters, fit, held_out, new_module
from corrigo.store.learners.config import config_for
from corrigo.world.sensors.base import Observation
from corrigo.world.vehicles.car import Car
from tests.helpers import SAMPLE

QUICK = Hyperparameters(steps=120)
CONFIG = config_for(Car())


def read(config):
    return Trajectory(SAMPLE, config)


def gather(trajectories):
    return Dataset(trajectories).samples()


def trained(config, samples, seed, hyper=QUICK):
    return NetworkPolicy(config, fit(config, samples, seed, hyper=hyper).weights)


@pytest.fixture(scope="module")
def source():
    return read(CONFIG)


@pytest.fixture(scope="module")
def data(source):
    return gather([source])


@pytest.mark.parametrize("loss", ["mse", "nll"])
@pytest.mark.parametrize("model", ["linear", "mlp"])
def test_every_model_and_loss_learns_the_labels(source, data, model, loss):
    policy = trained(config_for(Car(), model=model, loss=loss), data, 0)
    assert action_error(policy, source) < 0.85 * np.sqrt(data.labels.var(axis=0).mean())


@pytest.mark.parametrize(("model", "loss"), [("mlp", "nll"), ("mlp", "mse"), ("linear", "nll")])
def test_the_compiled_steps_give_the_weights_that_torch_gives(data, monkeypatch, model, loss):
    config, hyper = config_for(Car(), model=model, loss=loss), Hyperparameters(steps=40)
    compiled = fit(config, data, 0, hyper=hyper).weights
    monkeypatch.setattr(supervised, "_compiled_steps", supervised._torch_steps)
    for name, values in fit(config, data, 0, hyper=hyper).weights.items():
        assert np.abs(compiled[name] - values).max() < 1e-3


def test_the_same_seed_gives_the_same_weights_and_another_does_not(data):
    a, b, c = (trained(CONFIG, data, seed).weights for seed in (1, 1, 2))
    assert all(np.array_equal(a[name], b[name]) for name in a)
    assert not np.array_equal(a["dense0.weight"], c["dense0.weight"])


@pytest.mark.parametrize("model", ["linear", "cnn"])
def test_the_recording_that_teaches_the_rays_teaches_the_camera(model):
    config = config_for(Car(), "camera", model)
    source = read(config)
    data = gather([source])
    policy = trained(config, data, 0, Hyperparameters(120, 64, 0.002))
    assert data.views.dtype == np.uint8
    assert action_error(policy, source) < 0.85 * np.sqrt(data.labels.var(axis=0).mean())


def test_a_fork_is_not_averaged_into_straight_on(data):
    either_way = np.column_stack([np.arange(len(data)) % 2 * 2 - 1, np.zeros(len(data))])
    policy = trained(CONFIG, replace(data, labels=either_way.astype("f")), 0)
    assert (
        min(abs(steering) for steering, _ in policy.actions(Observation(data.views, data.feels)))
        > 0.9
    )


def test_the_rays_that_sway_a_policy_are_the_ones_that_it_uses(data):
    config = config_for(Car(), model="linear", loss="mse")
    weights = new_module(config, 0).weights()
    weights["dense0.weight"][:] = 0
    weights["dense0.weight"][0, 3] = 0.1
    salience = saliency(NetworkPolicy(config, weights), Observation(data.views[99], data.feels[99]))
    assert np.flatnonzero(salience).tolist() == [3]


def test_left_bends_teach_right_bends_only_once_there_are_several_tracks(data):
    only_left = np.where(data.labels[:, :1] >= 0, data.labels, np.nan)
    only_left[:, 1] = data.labels[:, 1]
    left = np.flatnonzero(only_left[:, 0] == 1)
    flip = np.float32(CONFIG.sensor.feel_mirror(Car()))
    mirrored = Observation(data.views[left, ::-1], data.feels[left] * flip)

    def steering(elsewhere):
        taught = replace(data, labels=only_left, mirrored=elsewhere / 2)
        return np.array(trained(CONFIG, taught, 0).actions(mirrored))[:, 0]

    assert steering(0.5).mean() < -0.15 < -0.02 < steering(0.0).mean()


@pytest.mark.parametrize("axis", [0, 1])
def test_taps_are_averaged_instead_of_rounded_to_the_likeliest_key(data, axis):
    in_left_bend = data.labels[:, 0] == 1
    tapping = np.zeros_like(data.labels)
    tapping[:, axis] = in_left_bend & (np.arange(len(data)) % 3 == 0)
    policy = trained(CONFIG, replace(data, labels=tapping), 0)
    actions = np.array(policy.actions(Observation(data.views, data.feels)))[in_left_bend, axis]
    assert 0.07 < np.median(actions) < 0.4


def test_an_axis_without_a_label_teaches_nothing(data):
    labels = np.float32([[0, 1], [0, np.nan], [0, np.nan]] * len(data))[: len(data)]
    policy = trained(CONFIG, replace(data, labels=labels), 0)
    assert policy.actions(data.seen)[500, 1] > 0.95


def test_validation_holds_out_whole_stretches(data):
    held = held_out(data.stretches, 0)
    assert 0.1 < held.mean() < 0.25
    assert not set(data.stretches[held]) & set(data.stretches[~held])
    assert np.count_nonzero(np.diff(held)) <= 8
