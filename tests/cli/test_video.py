import subprocess
import sys

import cv2
import pytest

from tests.helpers import MAIN, SAMPLE, bare_environment


def test_a_webm_is_written_without_a_display(tmp_path):
    path = tmp_path / "lap é.webm"
    command = [
        sys.executable,
        MAIN,
        "replay",
        SAMPLE,
        "--video",
        path,
        "--from-s",
        "5",
        "--to-s",
        "6",
    ]
    ran = subprocess.run(command, env=bare_environment(), check=True, capture_output=True)
    assert b"OpenCV" not in ran.stderr
    video = cv2.VideoCapture(str(path))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.read()[1].shape) == (30, (720, 1280, 3))


@pytest.mark.parametrize("suffix", [".gif", ".WEBP"])
def test_an_animation_lasts_as_long_as_its_stretch_and_is_never_overwritten(cli, tmp_path, suffix):
    path = tmp_path / f"lap{suffix}"
    assert [cli("replay --to-s 1", SAMPLE, "--video", path).status for _ in range(2)] == [0, 2]
    assert sum(cv2.imreadanimation(str(path))[1].durations) == pytest.approx(1000, abs=20)


def test_an_unknown_kind_of_video_names_the_known_ones(cli, tmp_path):
    assert ".webm, .gif, .webp" in cli("replay", SAMPLE, "--video", tmp_path / "a.mp4").err
