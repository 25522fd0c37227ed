"""Run these with `pytest`. They use the scripted teacher, whatever TEACHER is."""

import dagger as yours
import numpy as np
import pytest
import torch

import corrigo


@pytest.fixture(autouse=True)
def headless(monkeypatch, tmp_path):
    monkeypatch.setenv("CORRIGO_HOME", str(tmp_path))
    monkeypatch.setattr(yours, "TEACHER", "expert")
    torch.manual_seed(0)


def test_a_clone_gives_the_teachers_actions_in_the_teachers_states():
    observations, labels = yours.examples([yours.collect(None, 0)])
    error = (yours.clone(observations, labels)(observations) - labels).square().mean()
    assert error < 0.1 * labels.var(0).mean()


def test_dagger_lets_the_network_drive_keeps_every_round_and_learns_the_track(monkeypatch):
    sizes, clone = [], yours.clone
    monkeypatch.setattr(yours, "clone", lambda x, y: sizes.append(len(x)) or clone(x, y))
    network, rounds = yours.dagger(5)
    assert [each.control.mean() for each in rounds] == [1, 0, 0, 0, 0]
    assert sizes == np.cumsum([len(yours.examples([each])[0]) for each in rounds]).tolist()
    assert corrigo.examine(network, yours.TRACK, laps=10).failures_per_lap <= 0.5
