import math
import shutil

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.names import VEHICLES
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.tracks.catalog import Catalog, load_track
from corrigo.tracks.check import flaw
from corrigo.tracks.importers import faithful
from corrigo.tracks.importers.outline import steps_of
from corrigo.world.physics import World
from tests.helpers import FIXTURES, ROOT

SHARED = ROOT.parent / "shared" / "tracks"
TURNS = np.linspace(0, 2 * np.pi, 80, endpoint=False)
EGG = np.column_stack([90 * np.cos(TURNS), 50 * np.sin(TURNS) + 8 * np.cos(2 * TURNS)]).round(2)
ROWS = [f"{x},{y},3.5,5.5" for x, y in EGG]
HEADER = "# x_m,y_m,w_tr_right_m,w_tr_left_m"
CLEAN = "\n".join([HEADER, *ROWS])
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
MAP = "image: map.png\nresolution: 0.05\norigin: [-10, -2.5, 0]\nnegate: 0\nfree_thresh: 0.25\n"


def find(tmp_path, content, name="mine.csv", **how):
    path = tmp_path / name
    if isinstance(content, np.ndarray) and name.endswith(".npy"):
        np.save(path, content, allow_pickle=True)
    elif isinstance(content, np.ndarray):
        cv2.imwrite(str(path), content)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Catalog(**how).find(str(path))


def expert_failures(track):
    world = World(track, VEHICLES[track.spec.vehicle]())
    return examine(teacher_for("expert"), [world], 1, Stream.TEST, 0).score.failures


def ellipse(paper, ink, *rings):
    image = np.full((300, 400), paper, np.uint8)
    for grow, thickness in rings:
        cv2.ellipse(image, (200, 150), (150 + grow, 100 + grow), 0, 0, 360, ink, thickness)
    return image


SAVED = {
    "semicolons and decimal commas": GERMAN,
    "a true minus sign": CLEAN.replace("-", "−"),
    "tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": '"' + GERMAN.replace(";", '","').replace("\n", '"\n"') + '"',
    "spaces": CLEAN.replace(",", "  "),
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no header": "\n".join(ROWS),
    "a title": "Nürburgring, 2024;;;\n;;;\n".encode("cp1252") + GERMAN.encode(),
    "a title and no header": "My track\n" + "\n".join(ROWS),
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "other names": "\n".join(["Left (m),Y,X,Right", *(f"5.5,{y},{x},3.5" for x, y in EGG)]),
    "an index": "\n".join([",x,y,right,left", *(f"{i},{row}" for i, row in enumerate(ROWS))]),
    "centimetres": "\n".join(["x,y,right_cm,left_cm", *(f"{x},{y},350,550" for x, y in EGG)]),
    "numpy's header": "\n".join(["# y,x,left,right", *(f"{y} {x} 5.5 3.5" for x, y in EGG)]),
    "a row of units": "\n".join(
        ["x;y;right;left", "m;m;mm;mm", *(f"{x};{y};3500;5500" for x, y in EGG)]
    ),
    "notes": "\n".join(
        ["#,x,y,right,left,note", f"0,{ROWS[0]},start", *(f"1,{r}," for r in ROWS[1:])]
    ),
    "pandas' numbered columns": "\n".join(["0,1,2,3", *ROWS]),
    "repeated points": "\n".join([HEADER, *ROWS[:9], *ROWS[8:], ROWS[0]]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_csv_as_people_save_it_gives_the_same_track(tmp_path, how):
    assert find(tmp_path, SAVED[how]).track.spec == find(tmp_path, CLEAN).track.spec


def test_a_full_size_track_keeps_its_scale_and_its_edges(tmp_path):
    found = find(tmp_path, CLEAN)
    assert (found.scale, found.widths, found.length) == (1, (9, 9), steps_of(EGG).sum())
    for edge, metres in ((found.track.left, 5.5), (found.track.right, 3.5)):
        distances = shapely.distance(shapely.LinearRing(EGG), shapely.points(edge))
        assert distances == pytest.approx(metres, abs=0.45)


REFUSED = {
    "open, not a loop": "\n".join(ROWS[:50]),
    "rows missing": "\n".join(ROWS[:30] + ROWS[50:]),
    "north, east": "\n".join(["# north east left right", "# surveyed", *ROWS]),
    "'#N/A' is not a number": CLEAN.replace(ROWS[2], "#N/A,1,2,3"),
    "racing line": "\n".join(f"{x},{y}" for x, y in EGG),
    "widths are missing": "# s_m; x_m; y_m; psi_rad; kappa_radpm; vx_mps; ax_mps2\n0;1;2;3;4;5;6",
    "point 3 has a value that is NaN": CLEAN.replace(ROWS[2], "nan,1,2,3"),
    "point 3 has a width that is zero": CLEAN.replace(ROWS[2], "89,15,0,0"),
    "line 1: '9O' is not a number": "\n".join(["9O,8,3.5,5.5", *ROWS[1:]]),
    "line 81 has 3 values": CLEAN[:-4],
    "semicolon or a tab": CLEAN.replace(".", ","),
    "3 columns, and no header": "\n".join(f"{x},{y},9" for x, y in EGG),
    "columns are called": "\n".join(["lat,lon,right,left", *ROWS]),
    "UTF-8": CLEAN.encode("utf-16"),
    "out of place": CLEAN.replace(ROWS[20], "0,420,3.5,5.5"),
    "driving order|runs into itself|open": "\n".join(sorted(ROWS)),
    "more than one lap": "\n".join(ROWS * 2),
    "degrees": "\n".join(f"{x / 1e5},{y / 1e5},3.5,5.5" for x, y in EGG),
    "at most": "1,2,3,4\n" * 200_001,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_csv_is_refused_with_its_name_and_the_cause(tmp_path, cause):
    with pytest.raises(UserError, match=rf"mine\.csv: .*({cause})"):
        find(tmp_path, REFUSED[cause])


@pytest.mark.parametrize("clockwise", [False, True])
def test_a_deepracer_track_is_measured_to_its_border_lines(tmp_path, clockwise):
    box = shapely.box(0, 0, 8, 4)
    rings = [
        shapely.orient_polygons(box.buffer(by, join_style=2)).exterior for by in (0, -0.4, 0.4)
    ]
    centre = shapely.get_coordinates(rings[0].segmentize(0.25))
    borders = [
        shapely.get_coordinates(ring.interpolate(ring.project(shapely.points(centre)) + 0.3))
        for ring in rings[1:]
    ]
    rows = np.hstack([centre, *borders])[:: -1 if clockwise else 1]
    found = find(tmp_path, np.insert(rows, 20, rows[20], axis=0), "kite.npy")
    assert (found.length, found.widths[0]) == pytest.approx((24, 0.8), rel=0.08)
    assert found.widths[1] < 1.3
    assert shapely.LinearRing(found.track.centre).is_ccw != clockwise
    assert expert_failures(found.track) == 0


def test_a_npy_never_unpickles_and_a_straight_is_open(tmp_path):
    with pytest.raises(UserError, match="plain numbers"):
        find(tmp_path, np.array([{"a": print}]), "a.npy")
    with pytest.raises(UserError, match="open"):
        find(tmp_path, np.array([(x, 0, x, 0.3, x, -0.3) for x in range(9)], float), "a.npy")


@pytest.mark.parametrize(
    "image",
    [ellipse(205, 254, (0, 30)), ellipse(255, 0, (-16, 2), (16, 2))],
    ids=["filled, in the unknown", "outlined"],
)
def test_a_ros_map_gives_its_road_from_the_origin_on(tmp_path, image):
    image[52, 200:202] = 0
    cv2.imwrite(str(tmp_path / "map.png"), image)
    found = find(tmp_path, MAP, "map.yaml")
    assert (found.length, *found.widths) == pytest.approx((39.7, 1.5, 1.5), rel=0.1)
    assert found.track.place(0) == pytest.approx((0, 0, 0), abs=0.6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MAP.replace("map.png", "gone.pgm"), "gone.pgm, is missing"),
        (MAP.replace("resolution", "resolutoin"), "'resolution' is missing"),
        (MAP.replace("0.05", "!!python/object/apply:os.getcwd []"), "not a ROS map"),
        (MAP + "a: &a [1]\nb: *a", "aliases"),
        (MAP, "not a track"),
    ],
)
def test_a_bad_map_is_refused_with_the_cause(tmp_path, text, cause):
    cv2.imwrite(str(tmp_path / "map.png"), ellipse(0, 255, (0, -1)))
    with pytest.raises(UserError, match=cause):
        find(tmp_path, text, "map.yaml")


@pytest.mark.parametrize(
    "image",
    [
        ellipse(255, 0, (0, 24)),
        ellipse(255, 0, (0, 1)),
        cv2.circle(ellipse(255, 0, (0, 24)), (200, 150), 40, 0, -1),
        ellipse(30, 200, (-14, 1), (14, 1)),
        np.dstack([ellipse(0, 0)] * 3 + [ellipse(0, 255, (0, 12))]),
    ],
    ids=["brush", "pencil", "a pond", "two edges on dark paper", "black on transparent"],
)
def test_a_painted_loop_is_a_track(tmp_path, image):
    found = find(tmp_path, image, "loop.png")
    assert (found.length, found.unit) == (pytest.approx(793, rel=0.03), "pixels")
    assert 2 * np.median(found.track.half_width) == pytest.approx(10, abs=0.5)


@settings(max_examples=15)
@given(st.lists(st.floats(0.45, 1), min_size=7, max_size=11), st.floats(0.6, 3))
def test_any_star_of_sharp_corners_is_made_drivable(tmp_path_factory, radii, width):
    turns = np.arange(len(radii)) * math.tau / len(radii)
    points = np.column_stack([np.cos(turns), np.sin(turns)]) * np.array(radii)[:, None] * 12 * width
    text = "x,y,width\n" + "\n".join(f"{x},{y},{width}" for x, y in points)
    found = find(tmp_path_factory.mktemp("star"), text)
    assert found.track.length == pytest.approx(found.length * found.scale, rel=0.04)
    assert (flaw(found.track), expert_failures(found.track)) == (None, 0)


@pytest.mark.parametrize(
    ("name", "lap"),
    [
        ("hairpins.yaml", 106.6),
        ("thin_wall.png", 648),
        ("width_spikes.csv", 32.6),
        ("extra_key.yaml", 32.4),
        ("stray_patch.yaml", 32.4),
        ("wide_room.yaml", 23),
    ],
)
def test_the_road_that_is_driven_has_the_files_length(name, lap):
    found = Catalog().find(str(FIXTURES / "tracks" / name))
    assert found.track.length / found.scale == pytest.approx(lap, rel=0.04)
    assert expert_failures(found.track) == 0


def test_a_scale_at_which_the_bends_would_be_lost_is_refused():
    with pytest.raises(UserError, match=r"leaves its walls near .* larger --scale"):
        Catalog(scale=2).find(str(FIXTURES / "tracks" / "hairpins.yaml"))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda x, y, width: (0.9 * x, y, width), "leaves its walls"),
        (lambda x, y, width: (x, y, 2 * width), "leaves its walls"),
    ],
    ids=["a bend cut short", "too wide"],
)
def test_a_fitting_that_goes_wrong_is_caught(tmp_path, monkeypatch, spoil, cause):
    fit = faithful.fit
    monkeypatch.setattr(faithful, "fit", lambda *args: tuple(spoil(*p) for p in fit(*args)[::4]))
    with pytest.raises(UserError, match=cause):
        find(tmp_path, CLEAN, scale=1)


def broken_wall(pieces=((70, 230), (250, 295), (315, 350))):
    """A long room, with a thin wall down its middle that the scanner saw only in pieces."""
    image = cv2.rectangle(np.full((140, 420), 205, np.uint8), (20, 20), (400, 120), 254, -1)
    for first, last in pieces:
        image[70, first:last] = 0
    return image


FILLED, OUTLINED = ellipse(205, 254, (0, 30)), ellipse(255, 0, (-16, 2), (16, 2))
MAPS = {
    "a doubled wall": (ellipse(255, 0, (-16, 1), (16, 1), (22, 1)), MAP, 39.7),
    "walls doubled far apart": (ellipse(255, 0, (-28, 1), (-16, 1), (16, 1), (28, 1)), MAP, 39.7),
    "a broken wall": (broken_wall(), MAP, 36.3),
    "a dashed wall": (broken_wall([(x, x + 8) for x in range(70, 350, 10)]), MAP, 36.3),
    "cones": (broken_wall([(70, 200), *((x, x + 2) for x in range(216, 350, 19))]), MAP, 36.3),
    "from OpenCV": (FILLED, "%YAML:1.0\n" + MAP.replace("-2.5", "-.5"), 39.7),
    "no yaw": (FILLED, MAP.replace("2.5, 0]", "2.5, -nan]"), 39.7),
    "other keys": (OUTLINED, MAP + "mode: Trinary\nnotes: {floor: 2}\n", 39.7),
    "raw": (ellipse(255, 0, (0, 30)), MAP + "mode: RAW\n", 39.7),
    "negated": (255 - OUTLINED, MAP.replace("negate: 0", "negate: true"), 39.7),
}


@pytest.mark.parametrize("how", MAPS)
def test_a_map_as_robots_make_it_gives_its_road(tmp_path, how):
    image, text, lap_m = MAPS[how]
    cv2.imwrite(str(tmp_path / "map.png"), image)
    found = find(tmp_path, text, "map.yaml")
    assert (found.length, found.widths[0] > 1.2) == (pytest.approx(lap_m, rel=0.04), True)


CONE_LISTS = {
    "fsds.csv": ("cone_type,X,Y,Z,std_X,std_Y,std_Z,right,left\n", "{colour},{x},{y},0,0,0,0,0,1"),
    "eufs.csv": ("tag,x,y,direction,x_variance,y_variance\n", "{colour},{x},{y},0,0.01,0.01"),
    "colour last.csv": ("", "{x};{y};{colour}"),
    "colour first.txt": ("", "BIG_ORANGE {x} {y} 0"),
    "in pairs.csv": ("blue_x,blue_y,yellow_x,yellow_y\n", "{x},{y},{x},{y}"),
    "by side.csv": ("side,x,y\n", "left,{x},{y}"),
    "fssim.yaml": ("cones_left:\n", "- [{x}, {y}]"),
    "pacsim.yaml": ("track:\n left:\n", " - {{position: [{x}, {y}, 0], class: {colour}}}"),
}


@pytest.mark.parametrize("name", CONE_LISTS)
def test_a_list_of_cones_is_called_one_in_any_layout(tmp_path, name):
    header, row = CONE_LISTS[name]
    rows = [row.format(colour=colour, x=x, y=y) for colour in ("blue", "yellow") for x, y in EGG]
    with pytest.raises(UserError, match="list of cones"):
        find(tmp_path, header + "\n".join(rows), name)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("cones.csv", "cones"), ("cones_no_header.csv", "list of cones"), ("ring.geojson", "GeoJSON")],
)
def test_another_kind_of_file_is_named_beside_the_formats_that_are_read(name, kind):
    with pytest.raises(UserError, match=f"{kind}.*centre-line CSV.*ROS map"):
        load_track(str(FIXTURES / "tracks" / name))


def test_a_maps_picture_that_cannot_be_read_alone_points_to_its_yaml(tmp_path):
    (tmp_path / "map.yaml").write_text(MAP)
    with pytest.raises(UserError, match=r"Give map\.yaml instead"):
        find(tmp_path, ellipse(0, 255, (0, -1)), "map.png")


def test_a_limit_is_given_in_words(tmp_path):
    with pytest.raises(UserError, match="points, entry 1: the width must be from 3 to 60 m"):
        find(tmp_path, "points = [[0, 0, 1], [90, 0, 9], [90, 90, 9], [0, 90, 9]]", "a.toml")


def test_reversing_and_scaling_keep_every_hazard_in_its_place():
    for name in ("skyway", "glacier", "slalom"):
        track, other = load_track(name), Catalog(scale=1.5, reverse=True).find(name).track
        for progress in range(5, int(track.length), 23):
            there = other.index(other.length - 1.5 * progress)
            here = track.index(progress)
            assert other.centre[there] == pytest.approx(1.5 * track.centre[here], abs=3)
        assert other.open.mean(1) == pytest.approx(track.open.mean(1)[::-1], abs=0.01)
        assert other.grip.mean() == pytest.approx(track.grip.mean(), abs=0.01)
        for mine, theirs in zip(other.spec.obstacles, track.spec.obstacles, strict=True):
            place = np.multiply(track.place(theirs.at_m, theirs.offset_m)[:2], 1.5)
            assert other.place(mine.at_m, mine.offset_m)[:2] == pytest.approx(place, abs=0.1)


def test_an_imported_track_is_found_by_name_and_never_replaced(cli, tmp_path):
    (path := tmp_path / "Egg.csv").write_text(CLEAN)
    assert [cli("track import", path).status for _ in range(2)] == [0, 2]
    assert cli("eval expert --track egg --laps 1 --json").json["failures_per_lap"] == 0
    assert cli("eval expert --vehicle quad --laps 1 --json --track", path).json["crashes"] == 0
    facts = cli("track info --scale 2 --json", path).json
    assert (facts["scale"], facts["width_max_m"]) == (2, 9)


LAPS_M = {
    "tum/Norisring.csv": 2295.8,
    "tum/Shanghai.csv": 5445.2,
    "tum/Suzuka.csv": 5802.9,
    "f1tenth/YasMarina_centerline.csv": 398.0,
    "f1tenth/Montreal_centerline.csv": 285.0,
    "maps/Oschersleben_map.yaml": 260,
    "maps/berlin.yaml": 71,
    "maps/torino.yaml": 59,
    "maps/stata_basement.yaml": 157,
}


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public track files are not here")
class TestPublicFiles:
    @pytest.mark.parametrize("name", LAPS_M)
    def test_it_has_its_known_length_and_expert_laps_it(self, name):
        found = Catalog().find(str(SHARED / name))
        assert found.length == pytest.approx(LAPS_M[name], rel=0.01 if "csv" in name else 0.05)
        assert expert_failures(found.track) == 0

    @pytest.mark.parametrize(
        ("name", "cause"),
        [("porto", "map.pgm"), ("levinelobby", "not a track")],
    )
    def test_a_map_without_one_clear_lap_is_refused(self, name, cause):
        with pytest.raises(UserError, match=cause):
            load_track(str(SHARED / "maps" / f"{name}.yaml"))

    def test_porto_has_its_lap_once_its_picture_has_the_right_name(self, tmp_path):
        shutil.copy(SHARED / "maps" / "porto.pgm", tmp_path / "map.pgm")
        found = Catalog().find(shutil.copy(SHARED / "maps" / "porto.yaml", tmp_path))
        assert found.length == pytest.approx(31, rel=0.05)
