import numpy as np
import pytest

from corrigo.drivers.teachers import teacher_for
from corrigo.run.exam import alone, drive_laps
from corrigo.tracks.check import flaw
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.track import Track
from corrigo.world.physics import World
from corrigo.world.sensors.camera import COLOURS, ROAD, Camera
from corrigo.world.vehicles.car import Car
from tests.helpers import advance, moving, ray_distances, steady_run


def eight(size):
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    points = tuple((size * np.cos(a), size / 2 * np.sin(2 * a), 8.0) for a in turns)
    return World(Track(TrackSpec(name="eight", points=points)), Car())


@pytest.fixture(scope="module", params=[38, 120], ids=["small", "large"])
def world(request):
    return eight(request.param)


def levels(world):
    (crossing,) = world.track.crossings
    return crossing.under * world.track.spacing, crossing.over * world.track.spacing


def test_a_lap_of_an_eight_passes_both_levels_without_a_failure(world):
    run = alone(teacher_for("expert"), world, world.at_rest(0, 0))
    drive_laps(run, 2)
    assert (flaw(world.track), run.failures, len(run.referee.finished)) == (None, 0, 2)


def test_each_level_keeps_its_own_walls(world):
    for progress in levels(world):
        turning_off = moving(world, progress, 8, turned=np.pi / 2)
        assert advance(steady_run(world, start=turning_off), 15) == ["crash"]


def test_sensors_see_only_their_own_level(world):
    for progress in levels(world):
        on_it, before = moving(world, progress, 5), moving(world, progress - 9, 5)
        assert ray_distances(world, on_it)[[0, -1]] == pytest.approx(4, abs=0.2)
        assert ray_distances(world, before)[9] > 15
        row = Camera().picture(world, on_it)[28, :, 0]
        assert (row[16], row[8], row[24]) == (pytest.approx(COLOURS[ROAD][0], abs=2), 0, 0)
