"""A test for each rule in docs/methods.md under "Scoring"."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.run.control import teacher_drives
from corrigo.run.exam import drive_laps, poisson_interval
from corrigo.run.loop import Run
from corrigo.world.batch import TALLY
from corrigo.world.judging import begin, judge
from corrigo.world.motion import NO_FAILURE
from corrigo.world.physics import FAILURES
from corrigo.world.referee import score
from tests.helpers import Steady, advance, moving, steady_run


def follow(world, places, may_stall=False):
    """The referee's tally of a vehicle seen at these values of progress, and its verdicts."""
    tally, verdicts = np.zeros(1, TALLY)[0], []
    begin(tally, places[0], world.track.length, pace_mps=20)
    for at in places[1:]:
        judge(tally, world.at_rest(at, 0), NO_FAILURE, may_stall)
        verdicts.append(FAILURES[tally.failure])
    return tally, verdicts


@given(st.lists(st.floats(-30, 30), max_size=60))
def test_distance_covered_is_the_furthest_point_however_it_was_reached(oval, steps):
    places = [sum(steps[:i]) for i in range(len(steps) + 1)]
    referee, _ = follow(oval, places)
    assert referee.laps == pytest.approx(max(places) / oval.track.length, abs=1e-6)


def test_rocking_over_the_line_counts_one_lap(oval):
    lap = oval.track.length
    referee, _ = follow(oval, [0, -1, 1, -1, lap / 2, *[lap - 1, lap + 1] * 5])
    assert int(referee.laps) == 1


def test_a_lap_driven_backwards_counts_for_nothing(oval):
    referee, _ = follow(oval, [-float(i) for i in range(400)])
    assert referee.laps == 0


def test_one_impact_is_one_crash_however_many_points_touch(oval):
    broadside = replace(moving(oval, 10, 10, offset=4.8), vy=6.0)
    run = steady_run(oval, start=broadside)
    assert advance(run, 60) == ["crash"]


def test_a_near_miss_is_no_crash(oval):
    def passes(gap):
        offset = oval.track.half_width_at(0) - oval.vehicle.width_m / 2 - gap
        return advance(steady_run(oval, start=moving(oval, -3, 10, offset)), 6)

    assert (passes(0.08), passes(-0.08)) == ([], ["crash"])


@given(st.floats(0, 600), st.floats(0, math.tau))
def test_nothing_passes_through_a_wall_at_top_speed(circuit, progress, turned):
    state, impact = moving(circuit, progress, 1.2 * circuit.vehicle.top_speed_mps, 0, turned), None
    while not impact:
        _, offset = circuit.track.locate(state.x, state.y, state.progress)
        assert abs(offset) < circuit.track.half_width_at(state.progress) + 0.5
        state, impact = circuit.step(state, (0, 1))
    assert impact == "crash"


def test_after_a_failure_the_car_is_at_rest_on_the_centre_line_a_length_on(oval):
    run = steady_run(oval, start=moving(oval, 10, 15, turned=0.6))
    while not run.tick():
        pass
    progress, offset = oval.track.locate(run.state.x, run.state.y, run.state.progress)
    assert (run.state.speed, offset) == pytest.approx((0, 0), abs=1e-3)
    assert 0 <= progress - run.last.state.progress - oval.vehicle.length_m < 1


@pytest.mark.parametrize(("throttle", "turned"), [(0, 0), (0.03, 0), (-1, 0), (0.4, math.pi)])
def test_a_parked_creeping_or_wrong_way_policy_stalls_after_three_seconds(oval, throttle, turned):
    run = steady_run(oval, 0, throttle, moving(oval, 10, 0, turned=turned))
    assert (advance(run, 89), run.tick()) == ([], "stall")


@pytest.mark.parametrize(("share_of_pace", "stalls"), [(0.09, True), (0.11, False)])
def test_a_stall_is_less_than_a_tenth_of_the_experts_pace(oval, share_of_pace, stalls):
    _, verdicts = follow(oval, [20 * share_of_pace * i / 30 for i in range(91)], may_stall=True)
    assert ("stall" in verdicts) == stalls


def test_a_person_in_control_never_stalls_and_a_key_puts_them_back(oval):
    start = moving(oval, 10, 0, offset=3, turned=2)
    run = Run(oval, start, teacher_drives, teacher=Steady(), teacher_name="person")
    assert advance(run, 300) == []
    run.put_back()
    assert (run.state.x, run.state.y, run.state.angle) == pytest.approx(
        oval.track.place(10), abs=1e-3
    )
    assert score([run.referee]).failures == 0


def test_a_hopeless_exam_stops_at_twenty_failures_per_lap_asked_for(oval):
    run = steady_run(oval)
    drive_laps(run, 2)
    result = score([run.referee])
    assert (result.stalls, result.mean_lap_s) == (40, None)
    assert result.failures_per_lap == pytest.approx(oval.track.length / oval.vehicle.length_m)


def test_the_interval_is_the_exact_poisson_one():
    assert poisson_interval(0, 20) == pytest.approx((0, 0.1844), abs=1e-4)
    assert poisson_interval(10, 1) == pytest.approx((4.795, 18.390), abs=1e-3)
