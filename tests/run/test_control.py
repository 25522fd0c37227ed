import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.drivers.driver import Input
from corrigo.run.control import BetaMixture, Intervention
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from tests.helpers import Steady

LEFT, NOTHING = Input((1, 0)), Input()


def test_a_key_takes_its_own_axis_at_once_and_leaves_the_other():
    assert (Intervention()(LEFT), Intervention()(Input((0, -1)))) == ((1, 0), (0, 1))


def test_holding_takes_both_axes_with_no_key_down():
    assert Intervention()(Input(hold=True)) == (1, 1)


def test_control_is_kept_across_the_gaps_between_taps():
    assert set(map(Intervention(), ([LEFT] * 3 + [NOTHING] * 8) * 5)) == {(1, 0)}


def test_control_is_handed_back_smoothly_within_a_second():
    shares = [share for share, _ in map(Intervention(), [LEFT] + [NOTHING] * 30)]
    assert shares[-1] == 0
    assert all(0 <= a - b <= 0.25 for a, b in itertools.pairwise(shares))


def test_the_executed_action_blends_the_drivers_and_a_burst_of_taps_is_one_takeover(oval):
    person = Steady()
    run = Run(oval, oval.at_rest(0, 0), Intervention(), policy=Steady(-0.1, 0.6), teacher=person)
    actions = []
    for steering in [0, 1, 0, 0, 1] + [0] * 30 + [1]:
        person.action = (steering, 0)
        run.tick()
        actions.append(run.last.action)
    assert actions[:3] == [(-0.1, 0.6), (1, 0.6), (-0.1, 0.6)]
    assert actions[-2] == (-0.1, 0.6)
    assert run.referee.lap.counts["takeover"] == 2


def test_a_single_tap_in_a_bend_does_not_straighten_the_wheel_and_insisting_does(oval):
    def steering(keys):
        person = Steady()
        run = Run(oval, oval.at_rest(0, 0), Intervention(), policy=Steady(0.6), teacher=person)
        for key in keys:
            person.action = (key, 0)
            run.tick()
        return run.last.action[0]

    assert steering([1, 1, 0, 0, 0]) == steering([-1, -1, 0, 0, 0]) == 0.6
    assert steering([-1, -1, 0] * 4) == 0


def test_beta_is_the_teachers_share_and_control_changes_hands_in_stretches():
    shares = [share for share, _ in map(BetaMixture(0.3, seed=1), [NOTHING] * 30_000)]
    assert sum(shares) / len(shares) == pytest.approx(0.3, abs=0.04)
    assert min(len(list(same)) for _, same in itertools.groupby(shares)) == 30


@given(st.lists(st.lists(st.integers(0, 2**64), max_size=3), min_size=3, max_size=3))
def test_the_three_streams_of_seeds_never_meet(keys):
    assert [stream.seed(*k) % 3 for stream, k in zip(Stream, keys, strict=True)] == [0, 1, 2]
