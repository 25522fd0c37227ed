import numpy as np
import pytest

from corrigo.errors import UserError
from corrigo.tracks.catalog import load_track

SQUARE = "points = [[0, 0, 8], [80, 0, 8], [80, 80, 8], [0, 80, 8]]\n"


def load(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_track(str(path))


def test_points_alone_make_a_track_named_after_its_file(tmp_path):
    track = load(tmp_path, SQUARE)
    assert (track.name, round(track.length)) == ("mine", 350)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + SQUARE,
        'Vehicle = "CAR"\n' + SQUARE.title(),
        "\n# Mine\n\n" + SQUARE.replace("], ", "],\r\n"),
        SQUARE.replace("]]", "], [0, 0, 8]]"),
        SQUARE.replace("[80, 0, 8]", "[80, 0, 8], [80.0, 0, 8]"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_track(tmp_path, content):
    assert np.array_equal(load(tmp_path, content).centre, load(tmp_path, SQUARE).centre)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("points = [[0, 0", "not a TOML track"),
        (SQUARE.encode("utf-16"), "UTF-8"),
        ("format = 99\n" + SQUARE, "newer"),
        ("gust = 3\n" + SQUARE, "no such key as 'gust'"),
        (SQUARE.replace("80, 0, 8", "80, 0, 0"), "entry 2: the width"),
        (SQUARE.replace("80, 0, 8", "nan, 0, 8"), "entry 2, entry 1"),
        (SQUARE.replace("80", "2"), "the lap is 8 m long"),
        (SQUARE.replace("80", "90000"), "the lap is 360,000 m long"),
        (
            "points = [[0, 0, 8], [50, 0, 8], [100, 0, 8], [150, 0, 8]]",
            "too tight|crosses itself",
        ),
        ("#" * 2_000_001, "at most"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_track_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=rf"mine\.toml.*({cause})"):
        load(tmp_path, content)


def test_track_names_are_read_in_any_letter_case():
    assert load_track("Oval") is load_track("oval")
    assert load_track("RANDOM:007").name == "random:7"


def test_an_unknown_track_lists_the_known_ones():
    with pytest.raises(UserError, match="oval, circuit"):
        load_track("monza")
