"""What a released Corrigo stored must open whole in every later one."""

import pytest

from corrigo.drivers.policy import load_policy
from corrigo.learn.labels import read_labels
from corrigo.run.replay import check
from corrigo.store.home import Home
from corrigo.store.recording import Recording
from corrigo.store.roster import find_round
from corrigo.store.settings import Key, settings_file
from corrigo.tracks.catalog import load_track
from tests.helpers import FIXTURES

FIRST = Home(FIXTURES / "format-1")


def test_format_1_recordings_keep_their_ticks_and_labels():
    labels = [read_labels(Recording(path)) for path in FIRST.recording_paths()]
    assert [(each.ticks, each.count) for each in labels] == [(30, 30), (30, 30), (54, 10)]
    assert False not in [check(Recording(path)).matches for path in FIRST.recording_paths()]


@pytest.mark.parametrize("name", ["car", "quad"])
def test_format_1_learners_still_do_what_they_were_taught(name):
    folder, round_ = find_round(FIRST, name)
    recording = Recording(folder.recording_paths()[0])
    driver = load_policy(folder, round_).on(recording.track)
    for tick in recording.ticks():
        assert driver.act(tick.state) == pytest.approx(tick.action, abs=0.25)


def test_a_format_1_track_keeps_every_feature():
    track = load_track(str(FIRST.root / "track.toml"))
    assert track.spec == Recording(FIRST.recording_paths()[0]).track.spec
    assert (track.open.sum(axis=1).tolist(), track.grip.min()) == ([20, 0], 0.5)
    assert track.spec.obstacles[0].period_s == 8


def test_format_1_settings_are_kept():
    settings = settings_file(FIRST).read()
    assert (settings.reaction_ms, settings.keys) == (320, {"left": Key(13, "J")})
