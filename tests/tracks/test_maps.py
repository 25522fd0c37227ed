"""A map's start, direction and obstacles are those in its file."""

import cmath

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st

from corrigo.errors import UserError
from corrigo.tracks.catalog import Catalog
from corrigo.world.obstacles import usual_places
from tests.helpers import FIXTURES
from tests.tracks.test_importers import ellipse, expert_failures

TRACKS = FIXTURES / "tracks"
CELL_M = 0.05
BOTTOM, TOP = (200, 250), (200, 50)
"""Cells on the centre line of `ring`, which is 44 cells wide."""


def ring(outlined=False):
    return ellipse(255, 0, (-23, 1), (23, 1)) if outlined else ellipse(0, 254, (0, 42))


def from_corner(column, row):
    return complex(column + 0.5, 299.5 - row) * CELL_M


def find_map(folder, image, robot=BOTTOM, yaw=0.0, applied=True):
    corner = -from_corner(*robot) * cmath.rect(1, yaw if applied else 0)
    cv2.imwrite(str(folder / "map.png"), image)
    origin = f"[{corner.real:.6f}, {corner.imag:.6f}, {yaw:.6f}]"
    (folder / "map.yaml").write_text(f"image: map.png\nresolution: {CELL_M}\norigin: {origin}")
    return Catalog().find(str(folder / "map.yaml"))


def discs_of(found):
    """The obstacles as x, y and radius in the file's metres, from left to right."""
    return np.array(sorted((o.x, o.y, o.radius) for o in usual_places(found.track))) / found.scale


def test_a_yaw_that_would_put_the_origin_off_the_road_is_ignored():
    turned, plain = (Catalog().find(str(TRACKS / f"{name}.yaml")) for name in ("yaw", "yaw_zero"))
    assert turned.track.spec.points == plain.track.spec.points


@settings(max_examples=8)
@given(st.floats(-3.14, 3.14).filter(lambda yaw: abs(np.cos(yaw)) > 0.1), st.booleans())
@example(3.14, True)
def test_a_yaw_that_applies_turns_the_map_and_its_obstacles(tmp_path_factory, yaw, outlined):
    image = cv2.circle(ring(outlined), TOP, 4, 0, -1)
    found = find_map(tmp_path_factory.mktemp("map"), image, yaw=yaw)
    x, y, heading = found.track.place(0)
    assert (x, y) == pytest.approx((0, 0), abs=0.6)
    assert np.cos(heading) == pytest.approx(abs(np.cos(yaw)), abs=0.07)
    top = 10j * cmath.rect(1, yaw)
    assert discs_of(found) == pytest.approx(np.array([[top.real, top.imag, 0.225]]), abs=0.02)


@pytest.mark.parametrize(("robot", "anticlockwise"), [(BOTTOM, True), (TOP, False)])
def test_an_ignored_yaw_keeps_the_start_and_the_direction(tmp_path, robot, anticlockwise):
    track = find_map(tmp_path, ring(outlined=True), robot, yaw=2.5, applied=False).track
    assert track.place(0) == pytest.approx((0, 0, 0), abs=0.6)
    assert shapely.LinearRing(track.centre).is_ccw == anticlockwise


def test_a_yaw_applies_when_the_robot_began_in_a_dead_end(tmp_path):
    """Without the yaw, this origin would lie on the road."""
    image = cv2.line(ring(), BOTTOM, (200, 290), 254, 14)
    found = find_map(tmp_path, image, (200, 288), yaw=-0.2)
    middle = 6.9j * cmath.rect(found.scale, -0.2)
    centroid = shapely.Polygon(found.track.centre).centroid
    assert (centroid.x, centroid.y) == pytest.approx((middle.real, middle.imag), abs=0.5)


def test_obstacles_survive_scaling_reversing_and_importing(cli):
    path = TRACKS / "obstacles.yaml"
    found = Catalog().find(str(path))
    assert 2 * discs_of(found)[:, 2] == pytest.approx([0.35, 0.35], abs=0.01)
    assert expert_failures(found.track) == 0
    other = Catalog(scale=5, reverse=True).find(str(path))
    assert discs_of(other) == pytest.approx(discs_of(found), abs=0.02)
    assert cli("track import", path).status == 0
    assert cli("track info obstacles --json").json["obstacles"] == 2


@settings(max_examples=10)
@given(st.integers(2, 11), st.floats(-1, 1), st.floats(0, 6.28), st.booleans())
def test_an_obstacle_is_where_the_map_has_it(tmp_path_factory, radius, side, turn, outlined):
    grow = side * (17 - radius)
    cell = round(200 + (150 + grow) * np.cos(turn)), round(150 + (100 + grow) * np.sin(turn))
    found = find_map(
        tmp_path_factory.mktemp("map"), cv2.circle(ring(outlined), cell, radius, 0, -1)
    )
    place = from_corner(*cell) - from_corner(*BOTTOM)
    disc = [place.real, place.imag, (radius + 0.5) * CELL_M]
    assert discs_of(found) == pytest.approx(np.array([disc]), abs=0.02)
    assert found.widths[0] > 2


def test_an_obstacle_in_a_recess_is_cut_back_to_the_fitted_wall(tmp_path):
    image = cv2.circle(cv2.circle(ring(), (200, 29), 11, 254, -1), (200, 29), 7, 0, -1)
    found = find_map(tmp_path, image)
    ((_, y, radius),) = discs_of(found)
    assert y - radius == pytest.approx((250 - 29 - 7.5) * CELL_M, abs=0.02)
    assert (radius < 0.3, expert_failures(found.track)) == (True, 0)


@pytest.mark.parametrize("thickness", [1, 5])
def test_a_plank_becomes_a_row_of_discs_that_the_expert_passes(tmp_path, thickness):
    image = ring()
    image[48 : 48 + thickness, 190:208] = 0
    discs = discs_of(found := find_map(tmp_path, image))
    cells = np.array([from_corner(x, y) for y, x in np.argwhere(image != ring())])
    apart = abs(cells[:, None] - from_corner(*BOTTOM) - discs[:, :2] @ (1, 1j))
    assert (apart - discs[:, 2]).min(axis=1).max() < 3 * CELL_M
    assert (discs[:, 2].max() < 0.25, expert_failures(found.track)) == (True, 0)


def test_speckle_and_unknown_patches_are_neither_obstacles_nor_walls(tmp_path):
    image = cv2.circle(ring(), TOP, 4, 205, -1)
    cells = np.argwhere(image == 254)
    for count, (row, column) in enumerate(np.random.default_rng(0).choice(cells, 80)):
        image[row : row + 1 + count % 2, column : column + 1 + count % 2] = 0
    found = find_map(tmp_path, image)
    assert (found.track.spec.obstacles, found.widths[0] > 1.7) == ((), True)


def test_a_wall_of_round_cones_is_a_wall(tmp_path):
    image = cv2.rectangle(np.zeros((300, 400), np.uint8), (20, 170), (380, 270), 254, -1)
    for column in range(70, 331, 20):
        cv2.circle(image, (column, 220), 3, 0, -1)
    found = find_map(tmp_path, image)
    assert (found.track.spec.obstacles, found.length) == ((), pytest.approx(34, rel=0.05))


def test_an_obstacle_that_blocks_the_road_at_the_asked_scale_is_refused(tmp_path):
    find_map(tmp_path, cv2.circle(ring(), TOP, 11, 0, -1))
    with pytest.raises(UserError, match=r"no way past.*larger --scale"):
        Catalog(scale=3.5).find(str(tmp_path / "map.yaml"))
