import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from corrigo.world.sensors.rays import Rays
from corrigo.world.vehicles.base import Fan
from corrigo.world.vehicles.car import Car
from tests.helpers import moving, ray_distances


def test_side_rays_measure_the_room_on_each_side_from_left_to_right(oval):
    distances = ray_distances(oval, moving(oval, 0, 0, offset=2))
    assert (distances[0], distances[-1]) == pytest.approx((4, 8), abs=0.05)


@pytest.mark.parametrize("fan", [None, Fan(2, 1, 60), Fan(2, 360, 60), Fan(108, 270, 10)])
@given(st.floats(0, 1200), st.floats(-0.9, 0.9), st.floats(-3.2, 3.2))
def test_rays_agree_with_shapely_on_the_whole_track(circuit, fan, progress, across, turned):
    track, rays = circuit.track, Rays.on(Car(rays=fan) if fan else Car())
    state = moving(circuit, progress, 0, across * min(track.half_width_at(progress), 3), turned)
    walls = shapely.MultiLineString([[*edge, edge[0]] for edge in (track.left, track.right)])
    origin = shapely.Point(state.x, state.y)
    expected = []
    angles = np.radians(rays.all_angles_deg)
    for reach in np.exp(1j * (angles + state.angle)) * rays.reach_m:
        ray = shapely.LineString([origin, (state.x + reach.real, state.y + reach.imag)])
        expected.append(np.nanmin([origin.distance(ray.intersection(walls)), rays.reach_m]))
    assert ray_distances(circuit, state, rays) == pytest.approx(expected, abs=1e-5)
