import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.tracks.catalog import load_track
from corrigo.tracks.check import flaw
from corrigo.tracks.generate import generate
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Track
from tests.helpers import ring

CIRCUIT = load_track("circuit")


def test_a_ring_has_the_length_and_curvature_of_its_circle():
    track = ring(50, 8)
    assert track.length == pytest.approx(math.tau * 50, rel=1e-4)
    assert track.curvature == pytest.approx(1 / 50, rel=0.01)
    assert np.hypot(*track.left.T) == pytest.approx(46, abs=0.01)


@given(st.floats(-2000, 2000), st.floats(-1, 1), st.floats(-1.5, 1.5))
def test_lane_coordinates_go_there_and_back(progress, across, hint):
    offset = across * min(CIRCUIT.half_width_at(progress), 5)
    x, y, _ = CIRCUIT.place(progress, offset)
    assert CIRCUIT.locate(x, y, progress + hint) == pytest.approx((progress, offset), abs=0.03)


def test_progress_does_not_jump_to_a_hairpins_other_leg():
    along = np.arange(CIRCUIT.samples)
    apart = np.linalg.norm(CIRCUIT.centre[:, None] - CIRCUIT.centre, axis=2)
    laps_apart = np.abs(along[:, None] - along)
    apart[(laps_apart < 70) | (laps_apart > CIRCUIT.samples - 70)] = np.inf
    here, there = np.unravel_index(apart.argmin(), apart.shape)
    assert apart[here, there] < 35
    progress, _ = CIRCUIT.locate(*CIRCUIT.centre[there], here * CIRCUIT.spacing)
    assert abs(progress - here * CIRCUIT.spacing) < 10


def test_progress_is_followed_straight_over_a_crossing():
    turns = np.linspace(0, math.tau, 60, endpoint=False)
    points = tuple((90 * math.cos(t), 45 * math.sin(2 * t), 7.0) for t in turns)
    eight, progress = Track(TrackSpec(name="eight", points=points)), 0.0
    for truth in np.arange(0, 2 * eight.length, 0.9):
        progress, _ = eight.locate(*eight.place(truth, 2.0)[:2], progress)
        assert progress == pytest.approx(truth, abs=0.05)
    assert (flaw(eight), len(eight.crossings)) == (None, 1)


def test_a_bend_tighter_than_its_width_is_a_flaw():
    assert "too tight" in flaw(ring(8, 17)).why


@given(st.integers(0, 10**9))
def test_every_random_track_is_drivable(seed):
    assert flaw(Track(generate(seed))) is None


def test_random_tracks_repeat_by_seed_and_vary_between_seeds():
    assert generate(7) == generate(7)
    tracks = [Track(generate(seed)) for seed in range(12)]
    assert np.ptp([track.length for track in tracks]) > 100
    assert {round(t.curvature.sum() * t.spacing / math.tau) for t in tracks} == {-1, 1}


def test_circuit_bends_both_ways_and_has_a_hairpin_and_narrow_stretches():
    assert CIRCUIT.curvature.min() < -0.04 < 0.04 < CIRCUIT.curvature.max()
    turn_in_60_m = np.convolve(CIRCUIT.curvature * CIRCUIT.spacing, np.ones(60))
    assert np.abs(turn_in_60_m).max() > math.radians(150)
    assert 2 * CIRCUIT.half_width.min() < 7
