import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.world.physics import World
from corrigo.world.state import GRAVITY_MPS2, TICK_S
from corrigo.world.vehicles.car import Car
from tests.helpers import moving, ring

CAR = Car()
OPEN = World(ring(400, 60), CAR)
LIMIT = CAR.grip * GRAVITY_MPS2


def drive(state, action, ticks, world=OPEN):
    states = [state]
    for _ in range(ticks):
        states.append(world.step(states[-1], action)[0])
    return states


def acceleration(a, b):
    return math.hypot(b.vx - a.vx, b.vy - a.vy) / TICK_S


@given(st.floats(5, 28), st.floats(-1, 1), st.floats(-1, 1))
def test_the_tyres_never_give_more_than_their_grip(speed, steering, throttle):
    states = drive(moving(OPEN, 0, speed), (steering, throttle), 30)
    air = CAR.coast_per_s * speed
    assert max(map(acceleration, states, states[1:], strict=False)) <= LIMIT + air + 0.5


def test_at_speed_full_lock_reaches_the_grip_and_slides_without_spinning():
    states = drive(moving(OPEN, 0, 24), (1, 0.4), 40)
    forward, side, _ = CAR.motion(states[-1])
    assert acceleration(*states[-2:]) > 0.8 * LIMIT
    assert 0.8 < abs(side) < forward / 4


def test_steering_is_rate_limited_and_eases_with_speed():
    wheel = drive(replace(moving(OPEN, 0, 10), actuators=(-1, 0)), (1, 0), 1)[-1].actuators[0]
    assert wheel == pytest.approx(-1 + CAR.steering_rate_per_s * TICK_S, abs=1e-4)
    assert CAR.lock_at(25) < CAR.lock_at(12) / 2 < CAR.lock_at(0) / 2


def test_tapping_steers_by_the_share_of_time_that_the_key_is_down():
    actuators, wheel = (0.0, 0.0), []
    for tick in range(600):
        actuators = CAR.actuate(actuators, (float(tick % 12 < 3), 0), 0, 0, 0, TICK_S)
        wheel.append(actuators[0])
    assert sum(wheel) / len(wheel) == pytest.approx(0.25, abs=0.01)


def test_a_gust_pushes_the_car_and_another_seed_pushes_it_elsewhere():
    gusty = World(ring(400, 60, gust_mps=8), CAR)
    start = moving(OPEN, 0, 20)
    ends = [drive(replace(start, seed=seed), (0, 0), 60, gusty)[-1].x for seed in (1, 2)]
    calm = drive(start, (0, 0), 60)[-1].x
    assert min(abs(calm - ends[0]), abs(calm - ends[1]), abs(ends[0] - ends[1])) > 0.05


def test_a_step_does_not_depend_on_the_steps_before_it(oval):
    state = moving(oval, 20, 15)
    first = oval.step(state, (0.3, 1))
    assert oval.step(moving(oval, 20, 28, offset=5, turned=1), (0, 0))[1] == "crash"
    assert oval.step(state, (0.3, 1)) == first
