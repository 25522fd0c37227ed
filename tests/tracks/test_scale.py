"""A track's limits and its fitting follow the size of the vehicle."""

import math

import msgspec
import numpy as np
import pytest

from corrigo.errors import UserError
from corrigo.store.learners.recipe import track_key
from corrigo.tracks.catalog import Catalog, load_track
from corrigo.tracks.draft import Draft
from corrigo.tracks.spec import as_toml, read_spec
from corrigo.tracks.terrain import ROAD
from tests.helpers import FIXTURES, ROOT

SMALL = FIXTURES / "tracks" / "small.toml"
SMALL_CAR = FIXTURES / "small_car.toml"
SHARED = ROOT.parent / "shared" / "tracks"


def ring_file(folder, radius_m, width_m):
    turns = np.linspace(0, math.tau, 200, endpoint=False)
    rows = [f"{radius_m * math.cos(a)},{radius_m * math.sin(a)},{width_m}" for a in turns]
    (path := folder / "ring.csv").write_text("\n".join(["x,y,width", *rows]))
    return path


@pytest.mark.parametrize("options", ["", "--scale 1"])
def test_a_small_car_gets_a_narrow_track_at_true_scale(cli, tmp_path, options):
    path = ring_file(tmp_path, 5, 2)
    facts = cli(f"track info --json {options}", path, "--vehicle", SMALL_CAR).json
    assert (facts["scale"], facts["size"]) == (1, 0.167)
    assert facts["driven_length_m"] == pytest.approx(math.tau * 5, rel=0.01)
    assert cli("track info --json", path).json["scale"] >= 5


@pytest.mark.parametrize(("size", "width_m"), [(0.03, 3), (0.167, 12), (3, 12), (3, 40)])
def test_a_road_that_is_wide_enough_keeps_its_true_scale(tmp_path, size, width_m):
    found = Catalog().find(str(ring_file(tmp_path, 8 * width_m, width_m)), ROAD, size)
    assert found.scale == 1
    assert 2 * found.track.half_width == pytest.approx(width_m, rel=0.01)


def test_a_map_s_obstacles_keep_their_true_size():
    found = Catalog().find(str(FIXTURES / "tracks" / "obstacles.yaml"), ROAD, 0.167)
    across_m = [2 * each.radius_m for each in found.track.spec.obstacles]
    assert (found.scale, across_m) == (1, pytest.approx([0.35, 0.35], abs=0.08))


@pytest.mark.skipif(not SHARED.is_dir(), reason="The public tracks are not here.")
@pytest.mark.parametrize(
    ("name", "lap_m"), [("maps/Montreal_map.yaml", 284), ("f1tenth/YasMarina_centerline.csv", 398)]
)
def test_public_f1tenth_tracks_keep_their_true_length(name, lap_m):
    track = Catalog().find(str(SHARED / name), ROAD, 0.167).track
    assert track.length == pytest.approx(lap_m, rel=0.01)


def test_a_scaled_track_has_the_same_samples_and_bridges(tmp_path):
    turns = np.linspace(0, math.tau, 24, endpoint=False) + 1
    points = [[round(90 * math.sin(a)), round(40 * math.sin(2 * a)), 8] for a in turns]
    (path := tmp_path / "eight.toml").write_text(f"points = {points}")
    whole, small = (Catalog(scale=by).find(str(path), ROAD, 0.1).track for by in (1, 0.1))
    assert small.crossings == whole.crossings != []
    assert small.centre * 10 == pytest.approx(whole.centre, abs=0.01)


def test_a_size_is_saved_as_format_2_and_the_standard_size_leaves_no_trace(tmp_path):
    (path := tmp_path / "saved.toml").write_bytes(as_toml(read_spec(SMALL)))
    assert (read_spec(path).format, read_spec(path).size) == (2, 0.167)

    oval = load_track("oval").spec
    path.write_bytes(b"size = 1\n" + as_toml(oval).replace(b"format = 1", b"format = 2"))
    assert b'"size"' not in msgspec.json.encode(read_spec(path))
    assert track_key(read_spec(path)) == track_key(oval)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("size = 0.167", "", "width must be from 3 to 60 m, and is 2.*size"),
        ("size = 0.167", "size = 0", "size: there must be"),
        ("[0, 0, 2]", "[0, 0, 0.4]", "from 0.501 to 10.02 m"),
        ("radius_m = 0.15", "radius_m = 2", "radius_m must be from 0.0334 to 1.67 m"),
        ("radius_m = 0.15", "radius_m = 0.7", "no way past"),
    ],
)
def test_the_limits_of_a_track_are_multiples_of_its_size(tmp_path, old, new, cause):
    (path := tmp_path / "bad.toml").write_text(SMALL.read_text().replace(old, new))
    with pytest.raises(UserError, match=cause):
        load_track(str(path))


def test_the_editor_keeps_a_small_track_small():
    draft = Draft(read_spec(SMALL))
    draft.set_width(1, 1.2)
    draft.put_obstacle(1, draft.track.centre[200])
    assert (draft.flaw, draft.spec.size, draft.spec.points[1][2]) == (None, 0.167, 1.2)
    assert draft.spec.obstacles[1].radius_m == pytest.approx(0.2, abs=0.01)
