import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.tracks.catalog import load_track
from corrigo.tracks.check import flaw
from corrigo.tracks.spec import Ice, Obstacle, OpenEdge
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import Controller, World
from corrigo.world.randomization import Randomization
from corrigo.world.sensors.camera import COLOURS, ICE, OBSTACLE, Camera
from corrigo.world.sensors.rays import Rays
from corrigo.world.state import GRAVITY_MPS2, TICK_S
from corrigo.world.vehicles.car import Car
from tests.helpers import advance, moving, ray_distances, ring, steady_run

SLALOM = World(load_track("slalom"), Car())


def road(**features):
    return World(ring(900, 12, **features), Car())


def pixels_of(colour, world, state):
    picture = Camera().picture(world, state)
    return np.argwhere(np.abs(picture.astype(int) - colour).sum(axis=2) < 60)


@pytest.mark.parametrize(("turned", "failure"), [(0.5, "fall"), (-0.5, "crash")])
def test_an_open_edge_is_a_fall_and_the_wall_opposite_still_a_crash(turned, failure):
    world = road(open_edges=(OpenEdge(0, 100, "left"),))
    assert advance(steady_run(world, start=moving(world, 10, 15, turned=turned)), 45) == [failure]


def test_rays_stop_at_an_open_edge():
    world = road(open_edges=(OpenEdge(0, 100),))
    state = moving(world, 50, 0)
    assert ray_distances(world, state)[0] == pytest.approx(6, abs=0.01)


def test_on_ice_cornering_is_limited_by_its_grip():
    world, most = road(ice=(Ice(0, 500, 0.3),)), 0
    state = moving(world, 10, 12, offset=-4)
    for _ in range(20):
        before, (state, _) = state, world.step(state, (1, 0))
        sideways = (state.vy - before.vy) * before.vx - (state.vx - before.vx) * before.vy
        most = max(most, sideways / before.speed / TICK_S)
    assert most == pytest.approx(0.3 * Car().grip * GRAVITY_MPS2, rel=0.1)


def test_both_sensors_see_ice_before_the_car_is_on_it():
    world = road(ice=(Ice(25, 35, 0.3),))
    state = moving(world, 0, 0)
    grips = Rays().observe(world.track, world.vehicle, state).feel[3:]
    assert grips.tolist() == pytest.approx([1, 1, 1, 1, 0.3, 1])
    metres_ahead = 36 - (pixels_of(COLOURS[ICE], world, state)[:, 0] + 0.5) * 40 / 32
    assert metres_ahead.mean() == pytest.approx(30, abs=1.5)


def test_both_sensors_see_an_obstacle_where_the_car_hits_it():
    world = road(obstacles=(Obstacle(20, 2.0, offset_m=2),))
    state = moving(world, 0, 10, offset=2)
    assert ray_distances(world, state)[9] == pytest.approx(18, abs=0.1)
    row, column = pixels_of(COLOURS[OBSTACLE], world, state).mean(axis=0)
    assert (36 - (row + 0.5) * 1.25, column) == pytest.approx((20, 15.5), abs=0.8)
    run = steady_run(world, start=state)
    while not run.tick():
        pass
    assert run.last.state.progress == pytest.approx(18 - 1.9, abs=0.5)
    assert run.state.progress >= 22 + 1.9


def test_obstacles_are_placed_anew_by_lap_and_seed_and_stay_put_within_a_lap():
    def first(lap, seed, progress=30):
        state = SLALOM.at_rest(lap * SLALOM.track.length + progress, seed)
        return obstacles_near(SLALOM.track, state, 30)[0][-2:]

    assert first(0, 1) == first(0, 1, progress=20)
    assert len({first(0, 1), first(1, 1), first(0, 2)}) == 3


def test_storms_obstacle_moves():
    track = load_track("storm")
    state = replace(SLALOM.at_rest(0, 0), progress=track.spec.obstacles[0].at_m)
    offsets = [
        obstacles_near(track, replace(state, clock=c), 9)[0].offset for c in range(0, 420, 10)
    ]
    assert np.ptp(offsets) == pytest.approx(2 * track.spec.obstacles[0].swing_m, rel=0.02)


@given(st.floats(0, 1000), st.integers(0, 1000))
def test_a_respawn_is_at_a_clear_place(progress, seed):
    state = SLALOM.at_rest(progress, seed)
    assert 0 <= state.progress - progress + 1e-4 < 20
    assert all(
        math.dist((state.x, state.y), obstacle[-2:]) > obstacle.radius + 3
        for obstacle in obstacles_near(SLALOM.track, state, 50)
    )


@pytest.mark.parametrize("side", [-1, 1])
def test_the_teacher_goes_round_on_the_side_that_it_is_on(side):
    world = road(obstacles=(Obstacle(20, 1.5),))
    steering, _ = Controller(world).act(moving(world, 4, 12, 0.1 * side))
    assert steering * side > 0.4


def test_an_obstacle_that_blocks_the_road_or_lies_past_the_lap_is_a_flaw():
    assert "no way past" in flaw(ring(50, 8, obstacles=(Obstacle(20, 3),))).why
    assert "the lap is 314 m" in flaw(ring(50, 8, obstacles=(Obstacle(900, 1),))).why


def test_starts_are_one_state_or_varied_and_physics_varies_within_its_range(oval):
    fixed = {replace(Randomization("fixed").start(oval, seed, 50), seed=0) for seed in range(20)}
    varied = [Randomization("varied", 0.2, 0.1, 0.5).start(oval, seed) for seed in range(200)]
    assert fixed == {oval.at_rest(0, 0)}
    assert np.ptp([state.progress for state in varied]) > 0.9 * oval.track.length
    for name, by in (("grip", 0.2), ("mass", 0.1), ("gust", 0.5)):
        assert max(abs(getattr(state, name) - 1) for state in varied) == pytest.approx(by, rel=0.05)
