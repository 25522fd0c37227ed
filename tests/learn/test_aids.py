import dataclasses
import math

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from corrigo.drivers.policy import NetworkPolicy
from corrigo.drivers.teachers import Expert
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.training.supervised import fit, new_module
from corrigo.run.exam import alone, examine
from corrigo.run.loop import recorded
from corrigo.run.seeds import Stream
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import ALL_AIDS, PLAIN, Recipe, track_key
from corrigo.store.learners.roster import named
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import Controller, World
from corrigo.world.vehicles.car import Car
from corrigo.world.vehicles.quad import Quad
from tests.helpers import SAMPLE, advance, demonstration, moving

CONFIG = config_for(Car())


def dataset(*paths):
    return Dataset([Trajectory(path, CONFIG) for path in paths])


def taught(*paths, aids=ALL_AIDS):
    return NetworkPolicy(CONFIG, fit(CONFIG, dataset(*paths).samples(Recipe(aids=aids)), 0).weights)


def laps_at(effort, world, folder, seconds):
    run = alone(Expert(), world, world.at_rest(0, 0))
    run._teacher = dataclasses.replace(run._teacher, driver=Controller(world, effort))
    with recorded(run, folder, run.header("record")) as path:
        advance(run, 30 * seconds)
    return path


def test_plain_is_the_teachers_labels_alone_and_equally_weighted(home):
    corrected = LearnerTrainer(named(home, "sample-corrected")).dataset()
    plain, count = corrected.samples(Recipe(aids=PLAIN)), corrected.label_count
    assert (len(plain), plain.taught.all(), set(plain.weights)) == (count, True, {1})
    rehearsed = corrected.samples(Recipe(aids=replace(PLAIN, rehearsal=True)))
    approved = sum(each.labels.approved().sum() for each in corrected)
    assert 0 < (~rehearsed.taught).sum() == min(approved, 1.5 * count)


@pytest.mark.parametrize("track", ["wild:7", "slalom"])
def test_no_aid_consults_the_expert(tmp_path, monkeypatch, track):
    vehicle = Quad() if track == "slalom" else Car()
    path = demonstration(tmp_path, World(load_track(track), vehicle), 8)
    monkeypatch.setattr("corrigo.world.batch.Batch.expert_actions", None)
    monkeypatch.setattr(type(vehicle), "expert_offset", None)
    samples = Dataset([Trajectory(path, config_for(vehicle))]).samples(Recipe(aids=ALL_AIDS))
    assert (~samples.taught).sum() > 2 * samples.taught.sum()


def test_one_steady_line_teaches_the_way_back_to_it_and_how_to_pull_away(oval, tmp_path):
    driver = taught(laps_at(0.8, oval, tmp_path, 25)).on(oval.track)
    for progress in np.linspace(0, oval.track.length, 12):
        left, right = (driver.act(moving(oval, progress, 14, m))[0] for m in (1.5, -1.5))
        assert left < right - 0.15
        assert driver.act(oval.at_rest(progress, 0))[1] > 0.3


def test_newer_teaching_wins_over_older_at_the_same_place(oval, tmp_path):
    slow, fast = laps_at(0.6, oval, tmp_path, 60), laps_at(0.9, oval, tmp_path, 40)
    sped_up, slowed = (
        examine(taught(*order), [oval], 2, Stream.TEST, 0).score.mean_lap_s
        for order in ((slow, fast), (fast, slow))
    )
    assert sped_up < 0.85 * slowed


def test_long_teaching_on_a_new_track_does_not_drown_one_lap_of_an_old_one(oval, tmp_path):
    both = dataset(SAMPLE, laps_at(0.8, oval, tmp_path, 400))
    samples = both.samples(Recipe(aids=replace(PLAIN, recency=True)))
    old = samples.weights[-both.trajectories[0].labels.count :].sum()
    assert old / samples.weights.sum() > 0.4


def test_the_more_labels_are_from_other_tracks_the_more_is_mirrored(oval, tmp_path):
    other, aids = laps_at(0.8, oval, tmp_path, 10), replace(PLAIN, mirroring=True)
    assert dataset(SAMPLE, SAMPLE).samples(Recipe(aids=aids)).mirrored == 0
    both = dataset(SAMPLE, other)
    assert both.samples(Recipe(aids=aids)).mirrored == pytest.approx(300 / both.label_count / 2)


@pytest.mark.parametrize("loss", ["mse", "nll"])
@pytest.mark.parametrize("model", ["linear", "mlp"])
def test_an_aligned_quadcopter_turns_its_push_as_the_world_is_turned(model, loss):
    rays = replace(config_for(Quad()).sensor, angles_deg=(40, 80, 120, 160))
    config = replace(config_for(Quad(), model=model, loss=loss), sensor=rays)
    module = new_module(config, 0, align=True)
    policy, view, pushes = NetworkPolicy(config, module.weights()), np.linspace(0, 2, 9), []
    for turns in range(9):
        turn = np.exp(1j * math.tau * turns / 9)
        velocity, gate = (2 + 1j) * turn, (0.6 + 0.8j) * turn
        feel = velocity.real, velocity.imag, 0.1 * turns, 0, gate.real, gate.imag
        seen = np.float32([*np.roll(view, -turns), *feel])
        tilt, climb = policy(seen)
        assert (tilt, climb) == pytest.approx(module(torch.tensor(seen[None]))[0].tolist(), 1e-4)
        pushes.append(complex(-tilt, climb) / turn)
    assert pushes == pytest.approx([pushes[0]] * 9, abs=1e-5)
    assert abs(pushes[0]) > 0.01


def test_a_new_track_gets_a_third_of_the_training_however_much_else_is_known(
    tmp_path, oval, circuit
):
    config = config_for(oval.vehicle)
    paths = [
        demonstration(tmp_path, circuit, 20, "expert"),
        demonstration(tmp_path, oval, 2, "expert"),
    ]
    dataset, aids = (
        Dataset([Trajectory(path, config) for path in paths]),
        replace(PLAIN, recency=True),
    )
    shares = [
        (weights := dataset.samples(Recipe(aids=aids, focus=focus)).weights)[:60].sum()
        / weights.sum()
        for focus in ((), (track_key(oval.track.spec),))
    ]
    assert shares == pytest.approx([1 / 11, 0.35], abs=0.01)
