from dataclasses import replace

import numpy as np
import pytest
import torch

from corrigo.drivers.policy import Policy, random_weights
from corrigo.drivers.sway import sway
from corrigo.learn.audit import action_error
from corrigo.learn.dataset import Source, gather, rehearsal
from corrigo.learn.network import Network
from corrigo.learn.pupil import Pupil
from corrigo.learn.trainer import Settings, draw_chances, fit, held_out
from corrigo.store.design import Design, design_for
from corrigo.store.roster import named
from corrigo.world.car import Car
from corrigo.world.sensors import Observation, feel_mirror
from tests.helpers import ROOT, SAMPLE

QUICK = Settings(steps=120)


def read(design):
    source = Source(SAMPLE, design)
    source.catch_up()
    return source


@pytest.fixture(scope="module")
def source():
    return read(Design())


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


@pytest.mark.parametrize("model", ["linear", "mlp", "cnn"])
def test_the_policy_that_drives_is_the_network_that_was_trained(model):
    design = design_for(Car(), model=model, loss="mse")
    data = gather([read(design)])
    network = Network(design, data, 0, torch.device("cpu"))
    outputs = network.policy().outputs(Observation(data.views, data.feels))
    loss = ((outputs - data.labels) ** 2).mean()
    assert network.mean_loss(np.arange(len(data))) == pytest.approx(loss, rel=1e-5)


@pytest.mark.parametrize("model", ["linear", "cnn"])
def test_the_recording_that_teaches_the_rays_teaches_the_camera(model):
    design = design_for(Car(), "camera", model)
    source = read(design)
    data = gather([source])
    policy = fit(design, data, 0, settings=Settings(120, 64, 0.002)).policy
    assert data.views.dtype == np.uint8
    assert action_error(policy, source) < 0.85 * np.sqrt(data.labels.var(axis=0).mean())


def test_a_fork_is_not_averaged_into_straight_on(data):
    either_way = np.column_stack([np.arange(len(data)) % 2 * 2 - 1, np.zeros(len(data))])
    policy = fit(Design(), replace(data, labels=either_way.astype("f")), 0, settings=QUICK).policy
    assert (
        min(abs(steering) for steering, _ in policy.actions(Observation(data.views, data.feels)))
        > 0.9
    )


def test_the_rays_that_sway_a_policy_are_the_ones_that_it_uses(data):
    design = Design(model="linear", loss="mse")
    weights = random_weights(design, 0)
    weights["dense0.weight"][:] = 0
    weights["dense0.weight"][0, 3] = 0.1
    swayed = sway(Policy(design, weights), Observation(data.views[99], data.feels[99]))
    assert np.flatnonzero(swayed).tolist() == [3]


def test_left_bends_teach_right_bends_only_once_there_are_several_tracks(data):
    only_left = np.where(data.labels[:, :1] >= 0, data.labels, np.nan)
    only_left[:, 1] = data.labels[:, 1]
    left = np.flatnonzero(only_left[:, 0] == 1)
    flip = np.float32(feel_mirror(Design().sensor, Car()))
    mirrored = Observation(data.views[left, ::-1], data.feels[left] * flip)

    def steering(elsewhere):
        taught = replace(data, labels=only_left, elsewhere=elsewhere)
        return np.array(fit(Design(), taught, 0, settings=QUICK).policy.actions(mirrored))[:, 0]

    assert steering(0.5).mean() < -0.15 < -0.02 < steering(0.0).mean()


@pytest.mark.parametrize("axis", [0, 1])
def test_taps_are_averaged_instead_of_rounded_to_the_likeliest_key(data, axis):
    in_left_bend = data.labels[:, 0] == 1
    tapping = np.zeros_like(data.labels)
    tapping[:, axis] = in_left_bend & (np.arange(len(data)) % 3 == 0)
    policy = fit(Design(), replace(data, labels=tapping), 0, settings=QUICK).policy
    actions = np.array(policy.actions(Observation(data.views, data.feels)))[in_left_bend, axis]
    assert 0.07 < np.median(actions) < 0.4


def test_an_axis_without_a_label_teaches_nothing(data):
    labels = np.float32([[0, 1], [0, np.nan], [0, np.nan]] * len(data))[: len(data)]
    policy = fit(Design(), replace(data, labels=labels), 0, settings=QUICK).policy
    assert policy(Observation(data.views[500], data.feels[500]))[1] > 0.95


def test_validation_holds_out_whole_stretches(data):
    held = held_out(data.stretches, 0)
    assert 0.1 < held.mean() < 0.25
    assert not set(data.stretches[held]) & set(data.stretches[~held])
    assert np.count_nonzero(np.diff(held)) <= 8


def test_a_long_demonstration_does_not_drown_the_corrections():
    corrections = np.arange(6000) < 300
    chances = draw_chances(corrections)
    assert chances[corrections].sum() / chances.sum() == pytest.approx(0.3)


def test_what_the_teacher_let_be_is_rehearsed_but_cannot_drown_the_labels(home):
    sources = Pupil(named(home, "sample-corrected"), 0).sources()
    approved = sum(source.labels.approved().sum() for source in sources)
    assert len(rehearsal(sources, 10**6)) == pytest.approx(approved / 2, abs=len(sources))
    assert len(rehearsal(sources, 100)) == 150
    assert rehearsal(sources[:1], 100) is None


def test_the_share_of_labels_from_other_tracks_is_counted(home, source):
    corrections = named(home, "sample-corrected").recording_paths()[1]
    (same := Source(corrections, Design())).catch_up()
    (
        other := Source(next(ROOT.glob("tests/fixtures/format-1/*/*kite-record.jsonl")), Design())
    ).catch_up()
    assert gather([source, same]).elsewhere == 0
    counts = sorted((source.labels.count, other.labels.count))
    assert gather([source, other]).elsewhere == pytest.approx(counts[0] / sum(counts))
