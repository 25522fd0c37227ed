import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.state import GRAVITY_MPS2
from corrigo.world.vehicles.quad import Quad
from tests.helpers import advance, ring, steady_run

QUAD = Quad()
SKY = ring(400, 60)


def fly(action, ticks, quad=QUAD, **changes):
    world = World(SKY, quad)
    state = start = replace(world.at_rest(0, 0), **changes)
    for _ in range(ticks):
        state = world.step(state, action)[0]
    return start, state


def test_hover_thrust_equals_weight():
    start, end = fly((0, 0), 150)
    newtons = sum(end.actuators) / 2 * QUAD.thrust_limit_g * GRAVITY_MPS2 * QUAD.mass_kg
    assert newtons == pytest.approx(QUAD.mass_kg * GRAVITY_MPS2, rel=1e-4)
    assert (end.x, end.y) == pytest.approx((start.x, start.y), abs=0.01)


def test_without_thrust_or_air_it_falls_freely():
    start, end = fly((0, 0), 60, Quad(thrust_limit_g=0.001, drag_per_s=0))
    assert end.vy == pytest.approx(-GRAVITY_MPS2 * 2, rel=0.002)
    assert start.y - end.y == pytest.approx(GRAVITY_MPS2 * 2**2 / 2, rel=0.015)


def test_a_heavier_run_sinks():
    assert fly((0, 0), 30, mass=1.2)[1].vy < -1


@pytest.mark.parametrize("key", [-1, 1])
def test_a_key_sets_the_tilt_and_it_flies_that_way_without_losing_height(key):
    start, end = fly((key, 0), 45)
    assert end.angle == pytest.approx(key * QUAD.max_tilt_rad, abs=0.01)
    assert (start.x - end.x) * key > 2
    assert end.y == pytest.approx(start.y, abs=0.15)


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(-3, 3), st.floats(-20, 20))
def test_the_rotors_lag_and_keep_within_their_limit(tilt, lift, angle, spin):
    rotors = QUAD.actuate((0.0, 1.0), (tilt, lift), angle, 0, spin, 1 / 60)
    assert 0 <= rotors[0] < 0.6
    assert 0.4 < rotors[1] <= 1


@pytest.mark.parametrize(("lift", "failure"), [(-1, "fall"), (1, "crash")])
def test_the_floor_is_a_fall_and_the_roof_a_crash(lift, failure):
    assert advance(steady_run(World(load_track("cavern"), QUAD), 0, lift), 60)[0] == failure


def test_a_side_wall_is_a_crash_even_on_the_way_down():
    world = World(ring(60, 5), QUAD)
    assert advance(steady_run(world, 1, -0.2), 80)[0] == "crash"


def test_at_rest_it_still_feels_which_way_the_lap_runs():
    world = World(ring(20, 5), QUAD)
    *_, east, north = QUAD.feel(world.track.lane, world.at_rest(0, 0))
    assert north > 0.9
    assert math.hypot(east, north) == pytest.approx(1)
