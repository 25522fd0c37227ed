"""A photograph of a drawing is read rightly, or it is refused."""

import cv2
import numpy as np
import PIL.Image
import pytest
import shapely

from corrigo.errors import UserError
from corrigo.tracks.importers.picture import read_picture
from tests.helpers import FIXTURES
from tests.tracks.photographs import WIDTH, centre_line, drawing, photograph

SIZE = 500


def read(folder, image, name="photo.png"):
    cv2.imwrite(str(folder / name), image)
    return read_picture(folder / name)


def assert_is_the_drawn_road(outline, size=SIZE, obstacles=0):
    drawn, width = centre_line(size).exterior, WIDTH * size
    assert shapely.distance(drawn, shapely.points(outline.line * (1, -1))).max() < 0.1 * width
    assert outline.length == pytest.approx(drawn.length, rel=0.02)
    assert outline.widths == pytest.approx(width, rel=0.15)
    assert len(outline.obstacles) == obstacles


# The faint drawing's lines are two pixels thinner, so the paper between them is two wider.
@pytest.mark.parametrize(("light", "widest"), [("even", 25), ("shaded", 25), ("faint", 27)])
def test_uneven_light_does_not_change_the_road(light, widest):
    outline = read_picture(FIXTURES / "tracks" / f"photo_{light}.png")
    assert outline.length == pytest.approx(1110, abs=2)
    assert outline.widths == pytest.approx(widest - 1, abs=1.5)


@pytest.mark.parametrize(
    ("pen", "light", "darkness", "paper", "noise"),
    [
        ("pencil", "gradient", 0.15, "plain", 2),
        ("pencil", "hard shadow", 0.5, "dark table", 4),
        ("pencil", "even", 0.5, "dark table", 0),
        ("pencil", "phone's shadow", 0.7, "squared", 2),
        ("felt pen", "hard shadow", 0.6, "white table", 2),
        ("felt pen", "arm's shadow", 0.7, "wooden table", 2),
        ("marker", "vignette", 0.7, "white table", 4),
    ],
)
def test_a_photograph_gives_the_road_that_was_drawn(tmp_path, pen, light, darkness, paper, noise):
    image = photograph(drawing(SIZE, pen), light, darkness, paper, noise)
    assert_is_the_drawn_road(read(tmp_path, image, "photo.jpg" if noise else "photo.png"))


def test_chalk_on_a_blackboard_is_read_and_a_blob_is_an_obstacle(tmp_path):
    spot = np.round(centre_line(SIZE).exterior.coords[30]).astype(int).tolist()
    cover = cv2.circle(drawing(SIZE, "pencil"), spot, 4, 1, -1)
    assert_is_the_drawn_road(read(tmp_path, 255 - photograph(cover, "gradient")), obstacles=1)


def test_a_large_photograph_is_read_the_way_up_that_it_was_taken(tmp_path):
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.Orientation] = 6
    image = cv2.resize(photograph(drawing(1000, "pencil"), "vignette"), (2000, 1500))
    PIL.Image.fromarray(np.rot90(image)).save(tmp_path / "phone.jpg", exif=exif)
    assert_is_the_drawn_road(read_picture(tmp_path / "phone.jpg"), 2000)


def with_a_gap(cover):
    cover[: SIZE * 3 // 8, 245:260] = 0
    return cover


def with_a_pale_inner_edge(cover):
    corners = np.array(centre_line(SIZE).exterior.coords, np.int32)
    return cover * (1 - 0.7 * cv2.fillPoly(np.zeros_like(cover), [corners], 1))


def cut_by_the_frame(cover):
    return cover[:, (cover > 0).any(axis=0).argmax() + 8 :]


@pytest.mark.parametrize(
    "spoil", [with_a_gap, with_a_pale_inner_edge, cut_by_the_frame, np.zeros_like]
)
def test_a_photograph_that_shows_no_whole_road_is_refused(tmp_path, spoil):
    with pytest.raises(UserError, match="no one closed road"):
        read(tmp_path, photograph(spoil(drawing(SIZE, "pencil")), "gradient"))


def test_two_thick_painted_edges_are_not_taken_for_a_brush_stroke(tmp_path):
    cover = cv2.dilate(drawing(SIZE, "felt pen"), np.ones((9, 9), np.uint8))
    outline = read(tmp_path, photograph(cover, noise=0))
    assert outline.length == pytest.approx(centre_line(SIZE).length, rel=0.02)


def test_a_painted_room_is_not_taken_for_a_sheet_on_a_table(tmp_path):
    room = cv2.imread(str(FIXTURES / "tracks" / "extra_key.png"))
    assert read(tmp_path, room).length == pytest.approx(648, rel=0.01)
