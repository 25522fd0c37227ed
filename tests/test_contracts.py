"""What must hold for every vehicle, sensor and track."""

import numpy as np
import pytest
from msgspec.structs import replace

from corrigo.drivers.teachers import teacher_for
from corrigo.names import SENSORS, VEHICLES
from corrigo.run.exam import alone, drive_laps
from corrigo.run.loop import recorded
from corrigo.run.replay import check
from corrigo.store.lines import Tick
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import BUILT_IN, load_track
from corrigo.tracks.check import flaw
from corrigo.tracks.terrain import CAVE, ROAD
from corrigo.tracks.track import Track
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.referee import score
from tests.helpers import advance, steady_run

TRACKS = [*((name, ROAD) for name in BUILT_IN), ("random:5", ROAD), ("random:5", CAVE)]


@pytest.fixture(scope="module", params=TRACKS, ids=lambda p: p[0])
def world(request):
    track = load_track(*request.param)
    return World(track, VEHICLES[track.spec.vehicle]())


@pytest.fixture(params=list(SENSORS))
def sensor(request, world):
    return SENSORS[request.param].on(world.vehicle)


def lap(world, teacher="expert", seed=0):
    run, lines = alone(teacher_for(teacher), world, world.at_rest(0, seed)), []
    run.listeners.append(lines.append)
    drive_laps(run, 1)
    return score([run.referee]), [line.state for line in lines if isinstance(line, Tick)]


@pytest.fixture(scope="module")
def states(world):
    return lap(world)[1][40::40]


def test_the_track_is_drivable_and_expert_laps_it_cleanly(world):
    assert flaw(world.track) is None
    assert lap(world)[0].failures == 0


def test_keys_laps_it_within_a_minute(world):
    result, _ = lap(world, "keys")
    assert result.failures <= 1
    assert result.mean_lap_s < 60


def test_the_same_seed_gives_the_same_run_in_a_fresh_world(world):
    assert lap(world, "keys", 3)[1] == lap(World(world.track, world.vehicle), "keys", 3)[1]


def test_doing_nothing_fails(world):
    assert advance(steady_run(world), 91)


def test_a_varied_run_with_failures_replays(world, tmp_path):
    run = steady_run(world, 0.5, 0.8, Randomization("varied", 0.2, 0.2, 0.5).start(world, 1))
    with recorded(run, tmp_path, run.header("record")) as path:
        assert advance(run, 300)
    found = check(Recording(path))
    assert (found.matches, found.score) == (True, score([run.referee]))


def test_expert_can_save_every_varied_start(world):
    starts = [Randomization("varied").start(world, seed) for seed in range(15)]
    assert not any(advance(alone(teacher_for("expert"), world, start), 60) for start in starts)


def test_observations_fit_their_shape_and_are_finite_and_not_constant(world, sensor, states):
    views, feels = map(
        np.array,
        zip(*(sensor.observe(world.track, world.vehicle, s) for s in states), strict=True),
    )
    assert views.shape[1:] == sensor.shape
    assert feels.shape[1] == len(sensor.feel_mirror(world.vehicle))
    assert np.isfinite(views).all()
    assert np.isfinite(feels).all()
    assert len({view.tobytes() for view in views}) == len(states)


def test_an_observation_holds_no_trace_of_the_last_action(world, sensor, states):
    a, b = (
        sensor.observe(world.track, world.vehicle, replace(states[3], actuators=x))
        for x in ((0, 0), (1, 1))
    )
    assert np.array_equal(a.view, b.view)
    assert np.array_equal(a.feel, b.feel)


def test_mirroring_an_observation_is_observing_the_mirrored_world(world, sensor, states):
    spec = replace(world.track.spec, obstacles=())
    track, vehicle = Track(spec), world.vehicle
    mirror = Track(replace(spec, points=tuple((-x, y, width) for x, y, width in spec.points)))
    for state in states[::4]:
        angle = np.pi - state.angle if vehicle.kind == "car" else -state.angle
        other = replace(state, x=-state.x, vx=-state.vx, angle=angle, spin=-state.spin)
        seen, mirrored = (
            sensor.observe(track, vehicle, state),
            sensor.observe(mirror, vehicle, other),
        )
        assert mirrored.feel == pytest.approx(seen.feel * sensor.feel_mirror(vehicle), abs=1e-4)
        difference = np.abs(mirrored.view.astype(float) - seen.view[..., ::-1]).mean()
        assert difference < (4 if sensor.is_picture else 1e-4)
