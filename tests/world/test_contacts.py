"""The compiled contact tests agree with pymunk, and no vehicle tunnels or blows up."""

from functools import cache

import msgspec
import numpy as np
import pymunk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import fields, replace

from corrigo.names import VEHICLES
from corrigo.tracks.catalog import load_track
from corrigo.tracks.spec import Obstacle
from corrigo.tracks.terrain import CAVE, ROAD
from corrigo.tracks.track import Track
from corrigo.world.atlas import WALL_RADIUS_M
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import World, world_of
from corrigo.world.state import NEUTRAL, State
from corrigo.world.vehicles.car import Car
from tests.helpers import advance, moving, ring, steady_run


@cache
def walled(name, terrain):
    """A world without open edges, and a pymunk space of its walls."""
    track = Track(replace(load_track(name, terrain).spec, open_edges=()))
    space = pymunk.Space()
    for edge in track.outside(WALL_RADIUS_M).tolist():
        for a, b in zip(edge, edge[1:] + edge[:1], strict=True):
            space.add(pymunk.Segment(space.static_body, a, b, WALL_RADIUS_M))
    return World(track, VEHICLES[terrain.key]()), space


def pymunk_finds_contact(world, space, state, grown_m):
    body = pymunk.Body(1, 1)
    body.position, body.angle = (state.x, state.y), state.angle
    shape = pymunk.Poly(body, world.vehicle.outline(), radius=grown_m)
    discs = [
        pymunk.Circle(space.static_body, each.radius, (each.x, each.y))
        for each in obstacles_near(world.track, state, 25)
    ]
    space.add(*discs)
    found = bool(space.shape_query(shape))
    space.remove(*discs)
    return found


@pytest.mark.parametrize("terrain", [ROAD, CAVE], ids=["roads", "caves"])
@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_a_vehicle_fails_where_pymunk_finds_a_contact_and_nowhere_else(terrain, seed):
    (world, space), rng = walled(f"wild:{seed % 3}:9", terrain), np.random.default_rng(seed)
    boulders, verdicts = [each.at_m for each in world.track.spec.obstacles], []
    for _ in range(200):
        near_boulder = boulders and rng.random() < 0.5
        along_m = rng.choice(boulders) + rng.normal(0, 2) if near_boulder else rng.uniform(0, 900)
        x, y, _ = world.track.place(
            along_m, rng.uniform(-1, 1) * world.track.half_width_at(along_m)
        )
        state = replace(
            world.at_rest(0, seed), x=x, y=y, angle=rng.uniform(-4, 4), progress=along_m
        )
        # From rest it moves a few millimetres in a tick, so anything as close as that is left out.
        touches = pymunk_finds_contact(world, space, state, 0)
        if touches == pymunk_finds_contact(world, space, state, 0.01):
            verdicts.append((touches, world.step(state, NEUTRAL)[1] is not None))
    assert set(verdicts) == {(True, True), (False, False)}


def test_an_obstacle_that_touches_a_wall_is_no_crash_of_the_cars():
    spec = replace(ring(60, 12).spec, obstacles=(Obstacle(at_m=20, radius_m=1, offset_m=5.5),))
    assert advance(steady_run(World(Track(spec), Car()), 0, 0.3), 30) == []


@given(st.floats(0, 1))
def test_a_tiny_fast_car_cannot_jump_over_a_pebble(share_of_a_step):
    track = Track(replace(ring(900, 12).spec, obstacles=(Obstacle(at_m=5, radius_m=0.2),)))
    world = World(track, Car(length_m=0.05, width_m=0.05, top_speed_mps=100))
    start = moving(world, share_of_a_step * 100 / 60, 100)
    assert advance(steady_run(world, 0, 1, start), 2) == ["crash"]


def extreme_vehicles(kind):
    """Vehicles with any of their numbers at the least or the most that a file may give."""
    ends = {}
    for field in fields(kind):
        if isinstance(field.default, float):
            limits = field.type.__metadata__[0]
            ends[field.name] = st.sampled_from([field.default] * 2 + [limits.ge, limits.le])
    return st.builds(kind, **ends | {"length_m": st.just(0.05), "width_m": st.just(0.05)})


@pytest.mark.parametrize("name", [*VEHICLES])
@given(st.data())
def test_no_vehicle_gets_outside_the_walls_or_into_a_state_that_cannot_be_recorded(name, data):
    vehicle = data.draw(extreme_vehicles(VEHICLES[name]))
    world = world_of(walled("wild:1:9", vehicle.terrain)[0].track, vehicle)
    state, track = replace(world.at_rest(0, 0), mass=0.1), world.track
    for action in data.draw(st.lists(st.tuples(st.floats(-1, 1), st.floats(-1, 1)), max_size=8)):
        for _ in range(40):
            state, failure = world.step(state, action)
            assert msgspec.json.decode(msgspec.json.encode(state), type=State) == state
            if failure:
                state = world.at_rest(state.progress, 0)
            progress, offset = track.locate(state.x, state.y, state.progress)
            assert abs(offset) < track.half_width_at(progress) + 1e-3


def test_a_vehicle_that_responds_too_fast_to_simulate_is_refused_with_its_keys(cli, tmp_path):
    (path := tmp_path / "twitchy.toml").write_text("gyration_m = 0.2")
    assert "wheelbase_m and gyration_m make it respond" in cli("eval expert --vehicle", path).err
